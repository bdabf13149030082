// What students are given of the lessons in the builder, and the trial that those must pass first.

import { canBeMarked, forStudent, studentsCopy } from "../../formats/assignment.js";
import { toJson } from "../../formats/config.js";
import { checkExperiment, ownLessons, withLessons } from "../../formats/experiment.js";
import { isCoursework, parseControl, racesOf } from "../../formats/lesson.js";
import { withRacerSettings } from "./document.js";
import { Grader } from "./grader.js";

/** @import { Part } from "../../formats/assignment.js" */
/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { App } from "../app.js" */

/** An assignment is tried with the numbers of these students. */
const TRIAL_IDS = ["1", "2", "3"];

/**
 * Does some work with a grader of a lesson. A homework is tried as an assignment with one goal.
 * @template Result
 * @param {Lesson} lesson
 * @param {(grader: Grader, lesson: Lesson) => Promise<Result>} work
 */
function withGrader({ homework, ...rest }, work) {
  const lesson = homework
    ? { ...rest, assignment: { parts: [{ ...homework, kind: /** @type {const} */ ("goal") }] } }
    : rest;
  const grader = new Grader(lesson);
  return work(grader, lesson).finally(() => grader.close());
}

/**
 * The race of a lesson with some of its controls set.
 * @param {Lesson} lesson
 * @param {Record<string, unknown>} settings By the names of the controls.
 * @param {App} app
 */
async function raceWith({ config: first, length }, settings, app) {
  const { info } = await app.runner.call((session) => session.describe(first));
  let config = first;
  for (const [control, value] of Object.entries(settings)) {
    const { key, racer: only } = parseControl(control);
    const racers = [...config.optimizers.keys()].filter((racer) => (only ?? racer) === racer);
    if (key === "length") length = Number(value);
    else if (key === "seed") config = { ...config, seed: Number(value) };
    else if (only === undefined && info.problemSheet.some((entry) => entry.key === key))
      config = { ...config, problem: { ...config.problem, [key]: value } };
    else
      config = racers.reduce((edited, racer) => withRacerSettings(edited, racer, { [key]: value }), config);
  }
  return { config, length };
}

/**
 * Throws unless a part's own solution earns its points, and what students start from does not.
 * @param {App} app
 * @param {Grader} grader
 * @param {Lesson} lesson As the student with this id has it.
 * @param {{ id: string, index: number }} which
 */
async function tryPart(app, grader, lesson, { id, index }) {
  const part = /** @type {Part} */ (lesson.assignment?.parts[index]);
  const { kind, solution, starter, answer } = part;
  if (!canBeMarked(part)) throw new Error(`part ${index + 1} has no solution to mark by`);
  const mark = (/** @type {unknown} */ given, race = { config: lesson.config, length: lesson.length }) =>
    grader.mark(
      index,
      { ...race, response: { id, parts: Array(index + 1).fill(String(given ?? "")) } },
      { mayRunCode: true },
    );
  const own =
    kind === "goal"
      ? solution && (await mark("", await raceWith(lesson, solution, app)))
      : (solution ?? answer) !== undefined && (await mark(solution ?? answer));
  if (own && !own.correct)
    throw new Error(
      `your own solution of part ${index + 1} earns no points. ${own.message.replace(/\.$/, "")}`,
    );
  const untouched = await mark(starter);
  if (untouched.correct)
    throw new Error(
      kind === "goal"
        ? "the goal is met with nothing changed, so set a harder one"
        : `the starter of part ${index + 1} is right already`,
    );
}

/** @type {(app: App, lesson: Lesson) => Promise<void>} */
async function tryLesson(app, lesson) {
  if (lesson.prediction && !lesson.prediction.question.trim())
    throw new Error("the prediction has no question");
  for (const { config } of racesOf(lesson)) await app.runner.call((session) => session.describe(config));
  if (!isCoursework(lesson)) return;
  await withGrader(lesson, async (grader, tried) => {
    const { parts = [], variables } = tried.assignment ?? {};
    if (parts.length === 0) throw new Error("the assignment has no parts");
    for (const id of variables ? TRIAL_IDS : [""])
      for (const index of parts.keys()) await tryPart(app, grader, forStudent(tried, id), { id, index });
  });
}

/**
 * Throws, with the reason, unless students could open an experiment and do its work.
 * @param {App} app
 * @param {Experiment} experiment
 */
export async function tryOut(app, experiment) {
  try {
    await app.runner.call((session) => session.describe(checkExperiment(experiment).config));
    for (const lesson of ownLessons(experiment)) await tryLesson(app, lesson);
  } catch (cause) {
    throw new Error(
      `Students could not use this yet: ${/** @type {Error} */ (cause).message.replace(/\.$/, "")}.`,
      { cause },
    );
  }
}

/**
 * A lesson as students get it: with no solution or answer, and with examples for each function.
 * @param {Lesson} lesson
 * @returns {Promise<Lesson>}
 */
export async function lessonForStudents(lesson) {
  const { assignment, homework } = lesson;
  if (!assignment) return homework ? { ...lesson, answer: undefined } : lesson;
  const parts = await withGrader(lesson, async (grader) => {
    const all = [];
    for (const [index, part] of assignment.parts.entries()) {
      // One set of examples cannot suit code that has each student's own numbers in it. One that fails has none.
      const own = forStudent(lesson).assignment?.parts[index];
      const hasExamples =
        part.kind === "function" &&
        part.check !== "samples" &&
        own?.solution === part.solution &&
        own?.inputs === part.inputs;
      const examples = hasExamples ? await grader.examples(part).catch(() => undefined) : undefined;
      all.push(
        examples && !toJson(examples).includes("null")
          ? { ...part, examples: JSON.parse(toJson(examples)) }
          : part,
      );
    }
    return all;
  });
  return studentsCopy({ ...lesson, assignment: { ...assignment, parts } });
}

/** @type {(experiment: Experiment) => Promise<Experiment>} */
export async function experimentForStudents(experiment) {
  const copies = new Map();
  for (const lesson of ownLessons(experiment)) copies.set(lesson, await lessonForStudents(lesson));
  return withLessons(experiment, (lesson) => copies.get(lesson));
}
