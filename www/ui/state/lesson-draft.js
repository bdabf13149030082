// The lesson that an instructor is writing. It is kept in the document, under the key "builder".

import { withOwnData } from "../../api/own-data.js";
import { PANELS } from "../../formats/experiment.js";
import { raceOf } from "../../formats/lesson.js";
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
 * @property {string[]} [panels]
 * @property {string} [layout]
 * @property {string} [folder] Where the snippets load from, as it was typed.
 */

/** What students see unless the instructor chooses otherwise. */
const USUAL_PANELS = ["intro", "pictures", "curves", "racers", "edit"];

/** @type {(members: Draft) => Action} */
export const editDraft = (members) => keep("builder", members);

/** @type {(members: Partial<Lesson>) => Action} */
export const editLesson = (members) => (document) =>
  editDraft({ lesson: { ...document.kept.builder?.lesson, ...members } })(document);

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
  };
  const [setUp] = written.setups ?? [];
  if (!setUp || !first) return lesson;
  return { ...lesson, ...raceOf({ ...lesson, config: first, length: firstLength ?? length }, setUp) };
}

/**
 * What students will open. Until something is written, a built-in lesson keeps its own words.
 * @param {App} app
 * @returns {Experiment}
 */
export function experimentOfDraft(app) {
  const { finished = [], lesson: written = {}, panels: ticked, layout = "lesson" } = draftOf(app);
  const isWritten = Object.entries(written).some(([key, value]) => key !== "controls" && value !== undefined);
  const course = isWritten || finished.length === 0 ? [...finished, lessonOfDraft(app)] : finished;
  const needed = course.flatMap(({ panel }) => (panel && panel in PANELS ? panel : []));
  const panels = ticked ?? app.experiment.panels ?? [...new Set([...USUAL_PANELS, ...needed])];
  const shown = { panels, layout: /** @type {Experiment["layout"]} */ (layout) };
  if (!isWritten && finished.length === 0)
    return { ...app.whole, course: undefined, response: undefined, controls: course[0].controls, ...shown };
  return { ...app.course.experimentOf(course[0]), course: course.length > 1 ? course : undefined, ...shown };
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
 * Takes over a lesson's words, and its set-ups with every default written out. If it is a homework, the open race
 * is unlocked, so that it can be edited.
 * @param {App} app
 * @param {Lesson} lesson
 * @returns {Action}
 */
export const copyLesson = (app, lesson) => async (document) => {
  /** @type {Partial<Lesson>} */
  const copy = { ...lesson, id: undefined, config: undefined, length: undefined, setups: undefined };
  for (const setUp of lesson.setups ?? []) {
    const { config, length } = raceOf(lesson, setUp);
    const { full, info } = await app.runner.call((session) => session.describe(config));
    const race = { config: withOwnData(full, config), length: length ?? info.usualLength };
    copy.config ??= race.config;
    copy.setups = [...(copy.setups ?? []), setUpFrom(setUp.label, race, copy.config)];
  }
  const unlock = setExperiment({ lesson: { ...lesson, homework: undefined } });
  return editDraft({ lesson: copy })(lesson.homework ? unlock(document) : document);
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
