// Marks a pile of hand-ins, one after another.

import { codeIn } from "../../formats/config.js";
import { isLessonFile, readFile, readLessonFile } from "../../formats/file.js";
import { inWords } from "../../ui/changes.js";
import { Marker } from "../../ui/state/marker.js";

/** @import { Verdict } from "../../ui/state/marker.js" */

/**
 * @typedef {object} Mark
 * @property {string} file
 * @property {string} [name]
 * @property {string} [answer]
 * @property {Verdict["result"] | "damaged"} result
 * @property {number} [score]
 * @property {string[]} [changed] What was changed, of what may be.
 * @property {string[]} [breaches] What was changed, of what may not be.
 * @property {string} [remark] Why there is no score.
 */

/** @typedef {{ title: string, score: import("../../api/types.js").Score, marks: Mark[], cancelled: boolean }} Marks */

/** While it works, the table is drawn again after this many milliseconds. */
const REPORT_GAP = 200;

/**
 * @param {Marker} marker
 * @param {File} file
 * @param {Parameters<Marker["verdictOn"]>[1]} how
 * @returns {Promise<Mark>}
 */
export async function markFile(marker, file, how) {
  /** @type {Omit<Mark, "result">} */
  const mark = { file: file.name };
  try {
    if (isLessonFile(file)) throw new Error("It is a lesson file, and not a hand-in.");
    const handIn = await readFile(file);
    Object.assign(mark, { name: handIn.response?.name, answer: handIn.response?.answer });
    const task = await marker.taskOf(handIn);
    const [changed, breaches] = [task.changed, task.breaches].map((all) =>
      all.map((one) => inWords(one, task.assigned)),
    );
    return { ...mark, changed, breaches, ...(await marker.verdictOn(task, how)) };
  } catch (error) {
    return { ...mark, result: "damaged", remark: /** @type {Error} */ (error).message };
  }
}

/**
 * @param {import("../../ui/app.js").App} app
 * @param {File} assignment
 * @param {File[]} files
 * @returns {import("../../ui/state/job.js").Work<Marks>}
 */
export const check = (app, assignment, files) => async (signal, report) => {
  const lesson = await readLessonFile(assignment);
  if (!lesson.homework) throw new Error(`${assignment.name} is a lesson with no homework.`);
  const marker = new Marker(lesson);
  signal.addEventListener("abort", () => (marker.close(), app.consent?.answer(undefined)));
  try {
    /** @type {Marks} */
    const soFar = { title: lesson.title, score: await marker.prepare(), marks: [], cancelled: false };
    // The files are read twice, so that a class's images are never all in memory at once.
    const code = new Set();
    for (const file of files)
      await readFile(file).then(
        ({ config }) => codeIn(config).forEach((one) => code.add(one)),
        () => {},
      );
    const mayRunCode = code.size > 0 && !signal.aborted && Boolean(await app.askConsent([...code]));
    let due = 0;
    for (const file of files) {
      const mark = await markFile(marker, file, { mayRunCode, signal });
      if (signal.aborted) break;
      soFar.marks.push(mark);
      if (performance.now() < due) continue;
      due = performance.now() + REPORT_GAP;
      report({ ...soFar });
    }
    return { ...soFar, cancelled: signal.aborted };
  } finally {
    marker.close();
  }
};
