// The lesson that an instructor is writing. It is kept in the document, under the key "builder".

import { withOwnData } from "../../api/own-data.js";
import { PANELS } from "../../formats/experiment.js";
import { isCoursework, raceOf } from "../../formats/lesson.js";
import { isObject } from "../../formats/members.js";
import { keep, setExperiment } from "./document.js";

/** @import { Config } from "../../api/types.js" */
/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { App } from "../app.js" */
/** @import { Action } from "./document.js" */

/**
 * @typedef {object} Draft
 * @property {Partial<Lesson>} [lesson] What has been written. The rest comes from the open race.
 * @property {Lesson[]} [finished] The lessons that come before it in a sequence.
 * @property {Lesson[]} [later] Those that come after it.
 * @property {string[]} [panels]
 * @property {string} [layout]
 * @property {boolean} [isText] Whether the lesson is edited as the text of its file.
 * @property {{ text: string, reason: string }} [mistyped] Text that was typed there, and is no lesson.
 * @property {string} [folder] Where the snippets load from, as it was typed.
 */

/** What students see unless the instructor chooses otherwise. */
const USUAL_PANELS = ["intro", "pictures", "curves", "racers", "edit"];

/** @type {(members: Draft) => Action} */
export const editDraft = (members) => keep("builder", members);

/** @type {(members: Partial<Lesson>) => Action} */
export const editLesson = (members) => (document) =>
  editDraft({ lesson: { ...document.kept.builder?.lesson, ...members } })(document);

/** Puts a whole lesson in the builder, and opens its race. @type {(lesson: Lesson) => (document: import("./document.js").Document) => ReturnType<Action>} */
export const replaceLesson = (lesson) => (document) => {
  const race = setExperiment({ ...raceOf(lesson, lesson.setups?.[0]), lesson: undefined, course: undefined });
  return editDraft({ lesson, mistyped: undefined })(race(document));
};

/** @type {(app: App) => Draft} */
const draftOf = (app) => app.document.kept.builder ?? {};

/**
 * The lesson as it stands. Its config is that of its first set-up, or else the open race's.
 * @param {App} app
 * @returns {Lesson}
 */
export function lessonOfDraft(app) {
  const {
    config: first,
    length: firstLength,
    title = "Untitled lesson",
    ...written
  } = draftOf(app).lesson ?? {};
  const { config, length } = app.whole;
  const { panel, view, speed, realizations } = app.lesson ?? {};
  const lesson = {
    title,
    controls: app.controls,
    panel,
    view,
    speed,
    realizations,
    config,
    length,
    ...written,
    // A race that has ended would give its prediction away.
    ...(written.prediction && { opens: undefined }),
  };
  const [setUp] = written.setups ?? [];
  if (!setUp || !first) return lesson;
  return { ...lesson, ...raceOf({ ...lesson, config: first, length: firstLength ?? length }, setUp) };
}

/** Whether a draft holds anything but the choice of controls. @param {Draft} draft */
const isWritten = ({ lesson = {} }) =>
  Object.entries(lesson).some(([key, value]) => key !== "controls" && value !== undefined);

/**
 * What stands for each lesson that has been written, and has not been saved or copied since.
 * @param {import("./document.js").Document} document
 * @param {Set<object>} givenOut
 * @returns {Partial<Lesson>[]}
 */
export function unsavedLessons(document, givenOut = new Set()) {
  /** @type {Draft} */
  const draft = document.kept.builder ?? {};
  const all = [...(draft.finished ?? []), ...(draft.lesson && isWritten(draft) ? [draft.lesson] : [])];
  return all.filter((lesson) => !givenOut.has(lesson));
}

/**
 * The lessons that have been written, in their order.
 * @param {App} app
 */
function writtenLessons(app) {
  const draft = draftOf(app);
  return [
    ...(draft.finished ?? []),
    ...(isWritten(draft) ? [lessonOfDraft(app)] : []),
    ...(draft.later ?? []),
  ];
}

/**
 * What students will open. Until something is written, that is the open lesson with its own words, or its sequence.
 * @param {App} app
 * @returns {Experiment}
 */
export function experimentOfDraft(app) {
  const { panels: ticked, layout = "lesson" } = draftOf(app);
  const { lesson: open, course: sequence } = app.experiment;
  const written = writtenLessons(app);
  // A homework is given out as it was set, and not as the instructor has solved it.
  const course =
    written.length > 0 ? written : (sequence ?? (open && isCoursework(app.lesson) ? [open] : []));
  const shown = course.length > 0 ? course.map((lesson) => app.course.find(lesson)) : [app.lesson];
  const needed = shown.flatMap((lesson) => (lesson?.panel && lesson.panel in PANELS ? lesson.panel : []));
  const panels = ticked ?? app.experiment.panels ?? [...new Set([...USUAL_PANELS, ...needed])];
  const looks = { panels, layout: /** @type {Experiment["layout"]} */ (layout) };
  if (course.length === 0)
    return { ...app.whole, response: undefined, controls: lessonOfDraft(app).controls, ...looks };
  return { ...app.course.experimentOf(course[0]), course: course.length > 1 ? course : undefined, ...looks };
}

/**
 * The lesson that "Save lesson file" saves: the one being written, or else the last that was, or else the open one.
 * @param {App} app
 * @returns {Promise<{ lesson: Lesson, source?: object }>} `source` is what it was made from in the draft.
 */
export async function lessonToSave(app) {
  const draft = draftOf(app);
  const [last, open] = [draft.finished?.at(-1), app.course.find(app.experiment.lesson)];
  if (isWritten(draft)) return { lesson: lessonOfDraft(app), source: draft.lesson };
  if (last) return { lesson: last, source: last };
  if (!open || isCoursework(open) || app.experiment.course) return { lesson: open ?? lessonOfDraft(app) };
  const { config, length, controls } = lessonOfDraft(app);
  return {
    lesson: { ...open, setups: (await writtenOut(app, open, config)).setups, config, length, controls },
  };
}

/**
 * A set-up names every setting, so that it holds if the first is removed. Only the user's data is not repeated.
 * @param {string} label
 * @param {{ config: Config, length?: number }} race
 * @param {Config} base
 */
function setUpFrom(label, { config, length }, base) {
  const isShared = (/** @type {[string, unknown]} */ [key, value]) =>
    isObject(value) && value === Reflect.get(base.problem, key);
  const problem = Object.fromEntries(Object.entries(config.problem).filter((entry) => !isShared(entry)));
  return {
    label,
    problem,
    optimizers: config.optimizers,
    changes: config.changes,
    clock: config.clock,
    length,
  };
}

/**
 * A lesson's set-ups with every default written out, and the config that they build on.
 * @param {App} app
 * @param {Lesson} lesson
 * @param {Config} [base] It is that of the first set-up by default.
 */
async function writtenOut(app, lesson, base) {
  const setups = [];
  for (const setUp of lesson.setups ?? []) {
    const { config, length } = raceOf(lesson, setUp);
    const { full, info } = await app.runner.call((session) => session.describe(config));
    const race = { config: withOwnData(full, config), length: length ?? info.usualLength };
    setups.push(setUpFrom(setUp.label, race, (base ??= race.config)));
  }
  return { config: base, setups: lesson.setups && setups };
}

/**
 * Takes over the open lesson's words and set-ups, and the rest of its sequence unless another is being written.
 * If it is a homework, the open race is unlocked, so that it can be edited.
 * @param {App} app
 * @param {Lesson} lesson
 * @returns {Action}
 */
export const copyLesson = (app, lesson) => async (document) => {
  const copy = { ...lesson, id: undefined, length: undefined, ...(await writtenOut(app, lesson)) };
  const { index } = app.course.sequence(document.experiment);
  const others = document.experiment.course?.flatMap((entry) => app.course.find(entry) ?? []);
  const { finished = [], later = [] } = draftOf(app);
  const isFree = others && index >= 0 && finished.length + later.length === 0;
  const around = isFree ? { finished: others.slice(0, index), later: others.slice(index + 1) } : {};
  const unlocked = { ...lesson, homework: undefined, assignment: undefined };
  const course = document.experiment.course?.map((entry, at) => (at === index ? unlocked : entry));
  const unlock = setExperiment({ lesson: unlocked, course });
  return editDraft({ lesson: copy, ...around })(isCoursework(lesson) ? unlock(document) : document);
};

/** @type {(app: App) => Action} */
export const addSetUp = (app) => (document) => {
  const { config, length } = app.whole;
  const { setups = [], config: first = config } = draftOf(app).lesson ?? {};
  const base = setups.length > 0 ? first : config;
  if (base.problem.kind !== config.problem.kind) throw new Error("All set-ups of a lesson are in one lab.");
  const setUp = setUpFrom(`Set-up ${setups.length + 1}`, { config, length }, base);
  return editLesson({ config: base, setups: [...setups, setUp] })(document);
};

/** @type {(app: App) => Action} */
export const finishLesson = (app) => (document) =>
  editDraft({ finished: [...(draftOf(app).finished ?? []), lessonOfDraft(app)], lesson: {} })(document);
