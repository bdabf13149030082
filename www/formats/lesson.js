// A lesson, as data. The built-in lessons and an instructor's have this one format.

import { MOST_RACERS } from "#limits";
import { checkAssignment } from "./assignment.js";
import { RUN_LENGTH, checkConfig, toJson } from "./config.js";
import { OBJECT, checkMembers, isObject, listOf, oneOf, text, whole } from "./members.js";

/** @import { Config } from "../api/types.js" */

/**
 * @typedef {object} SetUp A variation to try. It holds only what differs from its lesson's config.
 * @property {string} label
 * @property {Record<string, unknown>} [problem] Settings that are added to the lesson's.
 * @property {Config["optimizers"]} [optimizers]
 * @property {Config["changes"]} [changes] The mid-run changes of those optimizers.
 * @property {Config["clock"]} [clock]
 * @property {number} [length]
 */

/**
 * @typedef {object} Prediction The student names a racer before Play, and the race marks the answer.
 * @property {string} question
 * @property {"first" | "lowest"} [winner] The first to reach the goal, or by default the lowest score at the end.
 */

/**
 * @typedef {object} Homework The lesson's `length` is the budget, and only its `controls` may change.
 * @property {number} goal The score must be at most this when the budget is spent.
 * @property {string} [score] The key of that score, if it is not the problem's main one.
 * @property {number} [racer] The racer that is judged, counting from 1. It is the first by default.
 * @property {string} [question] What the student answers in words.
 */

/**
 * @typedef {object} Lesson All its words but the title and the labels are Markdown, with TeX between dollars.
 * @property {string} title
 * @property {Config} config
 * @property {string} [id] Only a built-in lesson has one.
 * @property {string} [question] It stands in large type above the picture.
 * @property {string} [try] What to do first.
 * @property {string} [text] The explanation under the picture.
 * @property {string} [answer] It is hidden until the student asks for it.
 * @property {string[]} [controls] Keys of settings. `stepSize` is every racer's, `stepSize@2` is the second's,
 *   and `stepSize@2:0..3` also gives the ends of its slider.
 * @property {SetUp[]} [setups]
 * @property {Prediction} [prediction]
 * @property {Homework} [homework]
 * @property {import("./assignment.js").Assignment} [assignment] Parts with points, in place of a homework.
 * @property {number} [length] How long the run is, if not the usual.
 * @property {"start" | "end"} [opens] Where on the timeline it opens.
 * @property {number} [speed] How many times faster than usual it plays.
 * @property {string} [panel] What stands beside the picture, if not the curves.
 * @property {Record<string, unknown>} [view] What the lab's picture shows, if not the usual.
 * @property {number} [realizations] How many runs its study has, if not the usual.
 */

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 16];
export const CONTROLS = listOf(text(100)[0], "a list of names");
const [NAME, WORDS] = [text(200), text(5000)];
const LONGEST_PROSE = 50_000;
export const LONGEST_WITH_FIGURES = 2_000_000;
/** @type {import("./members.js").Rule} */
const EXPLANATION = [
  (value) =>
    text(LONGEST_WITH_FIGURES)[0](value) &&
    value.replace(/data:image\/[\w+]+;base64,[\w+/=]+/g, "").length <= LONGEST_PROSE,
  `${text(LONGEST_PROSE)[1]}, or ${LONGEST_WITH_FIGURES} with its figures`,
];

/** @type {Record<string, import("./members.js").Rule>} */
const MEMBERS = {
  id: NAME,
  title: NAME,
  question: WORDS,
  try: WORDS,
  text: EXPLANATION,
  answer: WORDS,
  config: OBJECT,
  controls: CONTROLS,
  setups: listOf(isObject, "a list of set-ups"),
  prediction: OBJECT,
  homework: OBJECT,
  assignment: OBJECT,
  length: RUN_LENGTH,
  opens: oneOf("start", "end"),
  speed: [(value) => SPEEDS.includes(value), `one of: ${SPEEDS.join(", ")}`],
  panel: NAME,
  view: OBJECT,
  realizations: whole(1, 10_000),
};
/** @type {typeof MEMBERS} */
const SET_UP = {
  label: NAME,
  problem: OBJECT,
  optimizers: listOf(isObject, "a list of racers"),
  changes: [Array.isArray, "a list of changes"],
  clock: NAME,
  length: RUN_LENGTH,
};
const PREDICTION = { question: WORDS, winner: oneOf("first", "lowest") };
/** @type {typeof MEMBERS} */
const HOMEWORK = {
  goal: [Number.isFinite, "a number"],
  score: NAME,
  racer: whole(1, MOST_RACERS),
  question: WORDS,
};

/**
 * @param {any} given
 * @returns {Lesson}
 */
export function checkLesson(given) {
  checkMembers(given, MEMBERS, "the lesson's", ["title", "config"]);
  const { config, setups = [], prediction, homework, assignment } = given;
  for (const setUp of setups) checkMembers(setUp, SET_UP, "a set-up's", ["label"]);
  for (const part of [config, ...setups]) checkConfig(part);
  if (setups.some((/** @type {SetUp} */ { changes, optimizers }) => changes && !optimizers))
    throw new Error("a set-up with changes must list its optimizers");
  if (prediction) checkMembers(prediction, PREDICTION, "the prediction's", ["question"]);
  if (homework && assignment) throw new Error("a lesson has a homework or an assignment, and not both");
  if (homework) checkMembers(homework, HOMEWORK, "the homework's", ["goal"]);
  if (assignment) checkAssignment(assignment);
  for (const { racer = 1 } of homework ? [homework] : (assignment?.parts.filter(isGoal) ?? [])) {
    if (config.seed === undefined || given.length === undefined)
      throw new Error("a homework needs a length, and a seed in its config, so that it can be replayed");
    if (racer > config.optimizers?.length)
      throw new Error(`the homework's racer must be at most ${config.optimizers.length}`);
  }
  return given;
}

const isGoal = (/** @type {{ kind: string }} */ { kind }) => kind === "goal";

/** Whether students hand a lesson in. @param {Lesson | undefined} lesson */
export const isCoursework = (lesson) => Boolean(lesson?.homework || lesson?.assignment);

/**
 * Whether two lessons, or ids of lessons, are one. After a link or a reload, one lesson may be two equal objects.
 * @param {string | Lesson | undefined} a
 * @param {string | Lesson | undefined} b
 */
export function isSameLesson(a, b) {
  if (a === b) return true;
  return typeof a === "object" && typeof b === "object" && a.title === b.title && toJson(a) === toJson(b);
}

/**
 * The config and the length of a lesson's set-up, or of the lesson itself.
 * @param {Lesson} lesson
 * @param {Partial<SetUp>} [setUp]
 * @returns {{ config: Config, length?: number }}
 */
export function raceOf({ config, length: usual }, setUp = {}) {
  const { problem, optimizers, changes, clock, length = usual } = setUp;
  return {
    config: {
      ...config,
      problem: { ...config.problem, ...problem },
      ...(optimizers && { optimizers, changes }),
      ...(clock && { clock }),
    },
    length,
  };
}

/** The lesson's own race, and then those of its set-ups. @param {Lesson} lesson */
export const racesOf = (lesson) =>
  [undefined, ...(lesson.setups ?? [])].map((setUp) => raceOf(lesson, setUp));

/**
 * A control's key, the index of the one racer that it is for if it names one, and the ends of its slider or NaN.
 * @param {string} control As in `stepSize`, `stepSize@2` or `stepSize@2:0..3`.
 */
export function parseControl(control) {
  const [, key = control, number, from, to] = control.match(/^(\w+)(?:@(\d+))?(?::(.+?)\.\.(.+))?$/) ?? [];
  return {
    key,
    racer: number === undefined ? undefined : Number(number) - 1,
    from: Number(from),
    to: Number(to),
  };
}

/**
 * Whether some controls let a setting change.
 * @param {string[]} controls
 * @param {string} key
 * @param {number} [racer] The index of the racer whose setting it is.
 */
export function allows(controls, key, racer) {
  return controls
    .map(parseControl)
    .some((control) => control.key === key && (control.racer ?? racer) === racer);
}

/**
 * A lesson whose controls and goals name the same racers as before, once one has been removed. Throws if a goal
 * judges that one.
 * @param {Partial<Lesson>} lesson
 * @param {number} removed The racer's index.
 * @returns {Partial<Lesson>}
 */
export function renumbered(lesson, removed) {
  /** @param {string} control */
  const ofControl = (control) => {
    const { racer = -1 } = parseControl(control);
    return racer === removed ? [] : [racer > removed ? control.replace(/@\d+/, `@${racer}`) : control];
  };
  /** @type {<Goal extends { racer?: number, solution?: object }>(goal: Goal) => Goal} */
  const ofGoal = (goal) => {
    const { racer = 1, solution } = goal;
    if (racer === removed + 1)
      throw new Error("The homework that you are writing judges this racer. Have it judge another first.");
    const settings = Object.entries(solution ?? {}).flatMap(([key, value]) =>
      ofControl(key).map((key) => [key, value]),
    );
    return {
      ...goal,
      racer: racer - Number(racer > removed),
      ...(solution && { solution: Object.fromEntries(settings) }),
    };
  };
  const { controls, homework, assignment } = lesson;
  const parts = assignment?.parts.map((part) => (isGoal(part) ? ofGoal(part) : part));
  return {
    ...lesson,
    ...(controls && { controls: controls.flatMap(ofControl) }),
    ...(homework && { homework: ofGoal(homework) }),
    ...(parts && { assignment: { ...assignment, parts } }),
  };
}
