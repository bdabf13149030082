// What the formats need to know of a config. The engine checks its settings.

import { isObject, whole } from "./members.js";

/** @import { Config } from "../api/types.js" */

export const LONGEST_RUN = 1e9;
export const RUN_LENGTH = whole(1, LONGEST_RUN);

/**
 * Checks the lists of a config. JSON has no NaN, so pixels with no data come as null, and are put back.
 * @param {any} config
 */
export function checkConfig(config) {
  for (const key of ["optimizers", "changes"]) {
    const list = config[key];
    if (list !== undefined && !(Array.isArray(list) && list.every(isObject)))
      throw new Error(`its ${key} must be a list of objects`);
  }
  const parts = (/** @type {any} */ value) => (isObject(value) ? Object.values(value).filter(isObject) : []);
  for (const image of parts(config.problem).flatMap((setting) => [setting, ...parts(setting)])) {
    if (Array.isArray(image.data) && image.data.includes(null))
      image.data = image.data.map((/** @type {unknown} */ pixel) => pixel ?? NaN);
  }
}

/**
 * Every piece of code that a config would run.
 * @param {Partial<Config>} config
 * @returns {unknown[]}
 */
export function codeIn({ optimizers = [], changes = [] }) {
  const holders = /** @type {any[]} */ ([...optimizers, ...changes.map((change) => change.set)]);
  return holders.map((holder) => holder?.code).filter((code) => code !== undefined);
}

/**
 * The config with each piece of its code replaced.
 * @template {Config} Given
 * @param {Given} config
 * @param {(code: string) => string} replace
 * @returns {Given}
 */
export function withCode(config, replace) {
  const edit = (/** @type {any} */ holder) =>
    holder?.code === undefined ? holder : { ...holder, code: replace(holder.code) };
  const changes = config.changes?.map((change) => ({ ...change, set: edit(change.set) }));
  return { ...config, optimizers: config.optimizers?.map(edit), changes };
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
 * The config with a new problem, in which some settings were chosen. A racer may have its own value of such a
 * setting, such as a CRF's `loss`. That is dropped, so that the choice holds for every racer.
 * @param {Config} config
 * @param {Config["problem"]} problem
 * @param {string[]} keys Those of the chosen settings.
 * @returns {Config}
 */
export function withProblem(config, problem, keys) {
  const isChosen = (/** @type {string} */ key) => key !== "kind" && keys.includes(key);
  /** @type {(settings: any) => any} */
  const rest = (settings) => Object.fromEntries(Object.entries(settings).filter(([key]) => !isChosen(key)));
  const changes = config.changes
    ?.map((change) => ({ ...change, set: rest(change.set) }))
    .filter(({ set }) => Object.keys(set).length > 0);
  return { ...config, problem, optimizers: config.optimizers.map(rest), ...(changes && { changes }) };
}

/**
 * Whether the page wrote a config, with all its defaults. In one that a person wrote, every setting is a choice.
 * @param {Config} config
 */
export function isWrittenOut({ clock, changes, optimizers }) {
  return clock !== undefined && changes !== undefined && optimizers.every(({ label }) => label !== undefined);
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
