// An experiment: a config, and how it is shown. Links, files and snippets each carry one.

import { MOST_RACERS } from "#limits";
import { LONGEST_CODE, codeOfAssignment, studentsCopy } from "./assignment.js";
import { RUN_LENGTH, LONGEST_RUN, checkConfig, codeIn } from "./config.js";
import { CONTROLS, checkLesson, racesOf } from "./lesson.js";
import { OBJECT, checkMembers, isObject, listOf, oneOf, text, whole } from "./members.js";

/** @import { Config } from "../api/types.js" */
/** @import { Lesson } from "./lesson.js" */

/**
 * @typedef {object} Experiment
 * @property {Config} config
 * @property {string | Lesson} [lesson] The lesson that it began as: a built-in one's id, or an instructor's own.
 * @property {(string | Lesson)[]} [course] The lessons that Next and Previous go through, if not the built-in ones.
 * @property {number} [length] How long the run is, on the config's clock.
 * @property {number} [time] Where on the timeline it opens.
 * @property {"lesson" | "workbench"} [layout] It is the workbench if this is left out.
 * @property {string} [heading] Plain text.
 * @property {string} [text] Plain text, in place of the lesson's words.
 * @property {string[]} [panels] The parts of the page that show. All do if it is left out.
 * @property {string[]} [controls] The settings that show beside the racers, in place of the lesson's.
 * @property {Path[]} [paths] They are drawn over a map of the parameters, beside the racers' own.
 * @property {Response} [response] What the student has answered.
 */

/**
 * @typedef {object} Response
 * @property {number} [prediction]
 * @property {string} [name]
 * @property {string} [id] It decides their own numbers in an assignment.
 * @property {string} [answer] To a homework's question.
 * @property {(string | null)[]} [parts] To each part of an assignment. A choice is its number, from 1.
 */

/** @typedef {{ label: string, points: number[][] }} Path */

/** The version of the format of links and files. Each adds members to the one before, and changes none. */
export const VERSION = 3;

/** The parts of the page that can be left out, with their names. */
export const PANELS = {
  menu: "The course and the labs",
  share: "Share and Export",
  workbench: "A switch to the workbench",
  intro: "Title and text",
  pictures: "Pictures",
  curves: "Curves",
  study: "Many runs",
  tune: "Tuning",
  landscape: "Landscape",
  plot: "Plot",
  profile: "Profile",
  sweep: "Sweep",
  step: "Inside a step",
  numbers: "Numbers",
  racers: "Racers",
  edit: "Editing the racers",
  settings: "All settings",
  data: "Own data",
};

const isLesson = (/** @type {unknown} */ value) => text(5000)[0](value) || isObject(value);

const MOST_POINTS = 10_000;
const isPoint = (/** @type {any} */ point) =>
  Array.isArray(point) && point.length === 2 && point.every(Number.isFinite);
const isPath = (/** @type {any} */ path) =>
  text(200)[0](path?.label) &&
  Array.isArray(path.points) &&
  path.points.length <= MOST_POINTS &&
  path.points.every(isPoint);

/** @type {Record<string, import("./members.js").Rule>} */
const MEMBERS = {
  config: OBJECT,
  lesson: [isLesson, "a lesson, or the id of one"],
  course: listOf(isLesson, "a list of at most 100 lessons"),
  length: RUN_LENGTH,
  time: whole(0, LONGEST_RUN),
  layout: oneOf("lesson", "workbench"),
  heading: text(5000),
  text: text(5000),
  panels: listOf((name) => Object.hasOwn(PANELS, name), `some of: ${Object.keys(PANELS).join(", ")}`),
  controls: CONTROLS,
  paths: listOf(isPath, `a list of { label, points }, with at most ${MOST_POINTS} points [x, y] each`),
  response: OBJECT,
};
export const LONGEST_ANSWER = 20_000;
const RESPONSE = {
  prediction: whole(0, MOST_RACERS - 1),
  name: text(200),
  answer: text(LONGEST_ANSWER),
  id: text(200),
  parts: listOf((answer) => answer === null || text(LONGEST_CODE)[0](answer), "a list of answers"),
};

/**
 * The lessons that an experiment holds itself. A built-in one is only named.
 * @param {Experiment} experiment
 */
export function ownLessons({ lesson, course = [] }) {
  return [...new Set([lesson, ...course])].filter((lesson) => typeof lesson === "object");
}

/**
 * Every config that an experiment can lead to: its own, and those of its lessons and their set-ups.
 * @param {Experiment} experiment
 */
export function configsIn(experiment) {
  return [experiment, ...ownLessons(experiment).flatMap(racesOf)].map(({ config }) => config);
}

/**
 * Each piece of code that an experiment can run.
 * @param {Experiment} experiment
 */
export function allCode(experiment) {
  return [
    ...new Set([
      ...configsIn(experiment).flatMap(codeIn),
      ...ownLessons(experiment).flatMap(codeOfAssignment),
    ]),
  ];
}

/**
 * An experiment with each lesson that it holds replaced. The open one stays the same object as that of its sequence.
 * @param {Experiment} experiment
 * @param {(lesson: Lesson) => Lesson} replace
 * @returns {Experiment}
 */
export function withLessons(experiment, replace) {
  const replaced = new Map(ownLessons(experiment).map((lesson) => [lesson, replace(lesson)]));
  const of = (/** @type {string | Lesson} */ lesson) =>
    (typeof lesson === "object" && replaced.get(lesson)) || lesson;
  const { lesson, course } = experiment;
  return { ...experiment, ...(lesson && { lesson: of(lesson) }), ...(course && { course: course.map(of) }) };
}

/** An experiment with no solution of an assignment in it. @param {Experiment} experiment */
export const withoutSolutions = (experiment) => withLessons(experiment, studentsCopy);

/**
 * Checks all but the settings of the configs, which the engine checks.
 * @param {any} given
 * @returns {Experiment}
 */
export function checkExperiment(given) {
  if (!isObject(given) || given.config === undefined) throw new Error("it holds no config");
  checkMembers(given, MEMBERS, "its");
  checkMembers(given.response ?? {}, RESPONSE, "its response's");
  checkConfig(given.config);
  ownLessons(given).forEach(checkLesson);
  return given;
}

/** @param {unknown} version */
export function checkVersion(version) {
  if (!Number.isInteger(version) || Number(version) < 1)
    throw new Error("its format version is missing, or is not a whole number");
  if (Number(version) > VERSION) {
    throw new Error(
      `it was made by a newer Descent Lab (format ${version}; this one reads up to ${VERSION})`,
    );
  }
}
