// An experiment: a config, and how it is shown. Links, files and snippets each carry one.

/** @import { Config } from "../api/types.js" */

/**
 * @typedef {object} Experiment
 * @property {Config} config
 * @property {string} [lesson] The lesson that it began as, which supplies its words and controls.
 * @property {number} [length] How long the run is, on the config's clock.
 * @property {string} [heading]
 * @property {string} [text]
 * @property {string[]} [panels] The parts of the page that show. All do if it is left out.
 * @property {string[]} [controls] The keys of the problem's settings that show beside the racers.
 */

/** The version of the format of links and files. A reader takes every version up to its own. */
export const VERSION = 1;
export const LONGEST_RUN = 1e9;

/** The parts of the page that can be left out, with their names. */
export const PANELS = {
  menu: "Labs and lessons",
  share: "Share and Export",
  intro: "Title and text",
  pictures: "Pictures",
  curves: "Curves",
  study: "Many runs",
  tune: "Tuning",
  landscape: "Landscape",
  step: "Inside a step",
  numbers: "Numbers",
  racers: "Racers",
  edit: "Editing the racers",
  settings: "All settings",
  data: "Own CRF data",
};

const isText = (/** @type {unknown} */ value) => typeof value === "string" && value.length <= 5000;
const isTexts = (/** @type {unknown} */ value) =>
  Array.isArray(value) && value.length <= 100 && value.every(isText);
const isObject = (/** @type {unknown} */ value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {Record<string, [(value: any) => boolean, string]>} The test of each member, and what it allows. */
const MEMBERS = {
  config: [isObject, "an object"],
  lesson: [isText, "text"],
  length: [
    (value) => Number.isInteger(value) && value >= 1 && value <= LONGEST_RUN,
    `a whole number from 1 to ${LONGEST_RUN}`,
  ],
  heading: [isText, "text of at most 5000 characters"],
  text: [isText, "text of at most 5000 characters"],
  panels: [
    (value) => isTexts(value) && value.every((/** @type {string} */ name) => Object.hasOwn(PANELS, name)),
    `some of: ${Object.keys(PANELS).join(", ")}`,
  ],
  controls: [isTexts, "a list of names"],
};

/**
 * Checks all but the settings of the config, which the engine checks. JSON has no NaN, so pixels with no data
 * come as null, and are put back.
 * @param {any} given
 * @returns {Experiment}
 */
export function checkExperiment(given) {
  if (!isObject(given) || given.config === undefined) throw new Error("it holds no config");
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(MEMBERS, key)) throw new Error(`it has an unknown member, "${key.slice(0, 40)}"`);
    const [test, allowed] = MEMBERS[key];
    if (value !== undefined && !test(value)) throw new Error(`its ${key} must be ${allowed}`);
  }
  for (const key of ["optimizers", "changes"]) {
    const list = given.config[key];
    if (list !== undefined && !(Array.isArray(list) && list.every(isObject)))
      throw new Error(`its ${key} must be a list of objects`);
  }
  const { fixed, moving } = given.config.problem?.images ?? {};
  for (const image of [fixed, moving].filter(
    (image) => Array.isArray(image?.data) && image.data.includes(null),
  )) {
    image.data = image.data.map((/** @type {unknown} */ pixel) => pixel ?? NaN);
  }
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

/**
 * Every piece of code that a config would run. The config need not have been checked.
 * @param {any} config
 * @returns {unknown[]}
 */
export function codeIn(config) {
  const list = (/** @type {any} */ value) => (Array.isArray(value) ? value : []);
  const holders = [...list(config?.optimizers), ...list(config?.changes).map((change) => change?.set)];
  return holders.map((holder) => holder?.code).filter((code) => code !== undefined);
}

/** @param {unknown} config */
export function hasCode(config) {
  return codeIn(config).length > 0;
}

/**
 * The config without some racers, or their changes.
 * @param {Config} config
 * @param {(racer: import("#config").Optimizer, index: number) => boolean} isDropped
 * @returns {Config}
 */
export function withoutRacers(config, isDropped) {
  const kept = [...config.optimizers.keys()].filter((index) => !isDropped(config.optimizers[index], index));
  const changes = config.changes?.map((change) => ({ ...change, racer: kept.indexOf(change.racer) }));
  return {
    ...config,
    optimizers: kept.map((index) => config.optimizers[index]),
    changes: changes?.filter(({ racer }) => racer >= 0),
  };
}

/**
 * Whether the problem has images of the user's own. A painted shape is not one.
 * @param {Config} config
 */
export function hasOwnImages({ problem }) {
  if (problem.kind === "registration") return typeof problem.images === "object";
  return problem.kind === "crf" && typeof problem.data === "object" && "observed" in problem.data;
}

/**
 * JSON in which typed arrays are plain lists. A pixel with no data becomes null.
 * @param {unknown} value
 */
export function toJson(value) {
  return JSON.stringify(value, (_, part) =>
    ArrayBuffer.isView(part) ? Array.from(/** @type {Float64Array} */ (part)) : part,
  );
}
