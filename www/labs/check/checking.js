// Marks hand-ins, one after another.

import { group } from "d3-array";
import { canBeMarked, codeOfAssignment, isPersonal, plainId } from "../../formats/assignment.js";
import { codeIn } from "../../formats/config.js";
import { isLessonFile, readFile, readLessonFile } from "../../formats/file.js";
import { isCoursework } from "../../formats/lesson.js";
import { inWords } from "../../ui/changes.js";
import { BrokenPart, Grader } from "../../ui/state/grader.js";
import { Marker } from "../../ui/state/marker.js";
import { studentOf } from "./gradebook.js";

/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { How, PartMark } from "../../ui/state/grader.js" */
/** @import { Verdict } from "../../ui/state/marker.js" */

/**
 * @typedef {object} Mark
 * @property {string} file
 * @property {string} [name]
 * @property {string} [answer]
 * @property {import("./gradebook.js").Student} [student] Whose it is, by its course platform.
 * @property {string} [id] The id that the student typed.
 * @property {Verdict["result"] | "damaged" | "other assignment" | "marked"} result
 * @property {string} [title] That of the assignment, as the student had it.
 * @property {(string | null)[]} [answers] To each part of an assignment.
 * @property {PartMark[]} [parts]
 * @property {number} [score]
 * @property {string[]} [changed] What was changed, of what may be.
 * @property {string[]} [breaches] What was changed, of what may not be.
 * @property {string} [remark] Why there is no score.
 */

/** @typedef {{ lesson: Lesson, score?: import("../../api/types.js").Score, marks: Mark[], cancelled: boolean }} Marks */

/** While it works, the table is drawn again after this many milliseconds. */
const REPORT_GAP = 1000;

/** @type {(lesson: Lesson) => string} */
const outlineOf = ({ assignment }) =>
  JSON.stringify(assignment?.parts.map(({ kind, question }) => [kind, question]));

/**
 * Marks one file by `markWork`, unless it is no hand-in.
 * @param {File} file
 * @param {(handIn: Experiment) => Promise<Omit<Mark, "file">>} markWork
 * @returns {Promise<Mark>}
 */
async function markWith(file, markWork) {
  /** @type {Omit<Mark, "result">} */
  const mark = { file: file.name, student: studentOf(file.name) };
  try {
    if (isLessonFile(file)) throw new Error("It is a lesson file, and not a hand-in.");
    if (file.size === 0) throw new Error(`${file.name} is empty, or is no hand-in.`);
    const handIn = await readFile(file);
    Object.assign(mark, {
      name: handIn.response?.name,
      answer: handIn.response?.answer,
      id: handIn.response?.id,
    });
    return { ...mark, ...(await markWork(handIn)) };
  } catch (error) {
    if (error instanceof BrokenPart) throw error;
    return { ...mark, result: "damaged", remark: /** @type {Error} */ (error).message };
  }
}

/** @type {(handIn: Experiment) => Omit<Mark, "file">} */
const ofAnother = ({ lesson }) => ({
  result: "other assignment",
  remark: `It is for “${Object(lesson).title ?? lesson ?? "no lesson"}”.`,
});

/**
 * Marks the hand-in of a homework.
 * @param {Marker} marker
 * @param {File} file
 * @param {How} how
 */
export const markFile = (marker, file, how) =>
  markWith(file, async (handIn) => {
    const task = await marker.taskOf(handIn);
    const { lesson } = handIn;
    const isAnother = typeof lesson === "object" && lesson.homework && lesson.title !== marker.title;
    if (isAnother && task.breaches.length > 0) return ofAnother(handIn);
    const [changed, breaches] = [task.changed, task.breaches].map((all) =>
      all.map((one) => inWords(one, task.assigned)),
    );
    return { changed, breaches, ...(await marker.verdictOn(task, how)) };
  });

/**
 * Marks the hand-in of an assignment. Throws if the assignment's own code or answer fails.
 * @param {{ grader: Grader, lesson: Lesson, find: (named: Experiment["lesson"]) => Lesson | undefined }} by
 * @param {File} file
 * @param {How} how
 */
export const gradeFile = ({ grader, lesson, find }, file, how) =>
  markWith(file, async (handIn) => {
    // The copy in the hand-in says only what it was meant for. Its title or its questions may have been mended since.
    const own = find(handIn.lesson);
    if (!own?.assignment || (own.title !== lesson.title && outlineOf(own) !== outlineOf(lesson)))
      return ofAnother(handIn);
    if (isPersonal(lesson) && !plainId(handIn.response?.id)) throw new Error("It has no student id.");
    const parts = [];
    for (const index of lesson.assignment?.parts.keys() ?? [])
      parts.push(await grader.mark(index, handIn, how));
    return { result: "marked", title: own.title, answers: handIn.response?.parts, parts };
  });

/**
 * All the code that marking some files would run. They are read twice, so that a class's images are never all in
 * memory at once.
 * @param {Lesson} lesson
 * @param {File[]} files
 * @param {AbortSignal} signal
 */
async function codeToRun({ assignment }, files, signal) {
  const isCode = (/** @type {unknown} */ answer, /** @type {number} */ index) =>
    answer && ["rule", "function"].includes(assignment?.parts[index]?.kind ?? "");
  const code = new Set();
  for (const file of files) {
    const { config, response } = await readFile(file).catch(() => /** @type {Partial<Experiment>} */ ({}));
    for (const one of [...codeIn(config ?? {}), ...(response?.parts?.filter(isCode) ?? [])]) code.add(one);
    if (signal.aborted) return [];
  }
  return [...code];
}

/** Says of each hand-in whose id is also another student's that it is, since they then had the same numbers. @param {Mark[]} marks */
function noteSharedIds(marks) {
  const owner = (/** @type {Mark} */ { student, name }) => student?.id ?? name;
  for (const same of group(
    marks.filter(({ id }) => id),
    ({ id }) => plainId(id),
  ).values())
    if (new Set(same.map(owner)).size > 1)
      for (const mark of same) mark.remark ??= "Another hand-in has the same student id.";
}

/**
 * @param {import("../../ui/app.js").App} app
 * @param {File} assignment
 * @param {File[]} files
 * @returns {import("../../ui/state/job.js").Work<Marks>}
 */
export const check = (app, assignment, files) => async (signal, report) => {
  const lesson = await readLessonFile(assignment);
  if (!isCoursework(lesson)) throw new Error(`${assignment.name} is a lesson with no homework.`);
  const lacking = lesson.assignment?.parts.findIndex((part) => !canBeMarked(part)) ?? -1;
  if (lacking >= 0)
    throw new Error(
      `Part ${lacking + 1} of ${assignment.name} has no solution. Pick your own file, and not the students'.`,
    );
  const [marker, grader] = [new Marker(lesson), new Grader(lesson)];
  const close = () => (marker.close(), grader.close());
  signal.addEventListener("abort", () => (close(), app.consent?.answer(undefined)));
  try {
    /** @type {Marks} */
    const soFar = { lesson, score: lesson.homework && (await marker.prepare()), marks: [], cancelled: false };
    const code = await codeToRun(lesson, files, signal);
    const mayRunCode =
      code.length > 0 && Boolean(await app.askConsent([...codeOfAssignment(lesson), ...code]));
    const [by, how] = [
      { grader, lesson, find: app.course.find.bind(app.course) },
      { mayRunCode, signal },
    ];
    let due = 0;
    for (const file of files) {
      const mark = await (lesson.homework ? markFile(marker, file, how) : gradeFile(by, file, how));
      if (signal.aborted) break;
      soFar.marks.push(mark);
      if (performance.now() < due) continue;
      due = performance.now() + REPORT_GAP;
      report({ ...soFar });
    }
    noteSharedIds(soFar.marks);
    return { ...soFar, cancelled: signal.aborted };
  } finally {
    close();
  }
};
