// The edits that the controls make to a config. Each returns a new config.

/** @import { Config } from "../../api/types.js" */
/** @import { Lab } from "./lab.js" */
/** @typedef {Record<string, any>} Settings A value of undefined puts a setting back to its default. */

/** Settings that decide how long the lists `start` and `truth` are, or what they mean. */
const RESHAPING = ["model", "shape", "data", "edgeFeatures", "labelCount"];
/** @type {Record<string, number[]>} */
const NO_MOTION = {
  translation: [0, 0],
  rigid: [0, 0, 0],
  similarity: [0, 0, 0, 1],
  affine: [0, 0, 0, 1, 0, 0],
  projective: [0, 0, 0, 1, 0, 0, 0, 0],
};

/**
 * @param {Config} config
 * @param {Settings} set
 * @returns {Config}
 */
export function setProblem(config, set) {
  /** @type {Settings} */
  const problem = { ...config.problem };
  const { images, start } = problem;
  const leavesOwnPair = "images" in set && images instanceof Object;
  if (leavesOwnPair || RESHAPING.some((key) => key in set))
    for (const key of ["start", "truth"]) delete problem[key];
  // The user's own pair may be far apart, so its start is kept under any motion.
  if (images instanceof Object && start && set.model in NO_MOTION)
    problem.start = NO_MOTION[set.model].map((none, index) => start[index] ?? none);
  if ("data" in set) delete problem.labelCount;
  return { ...config, problem: /** @type {Config["problem"]} */ ({ ...problem, ...set }) };
}

/**
 * Sets a racer's settings for its whole run, in place of any mid-run changes to them.
 * @param {Config} config
 * @param {number} racer
 * @param {Settings} set
 * @returns {Config}
 */
export function setRacer(config, racer, set) {
  const changes = config.changes?.flatMap((change) => {
    const rest = Object.entries(change.set).filter(([key]) => change.racer !== racer || !(key in set));
    return rest.length > 0 ? [{ ...change, set: Object.fromEntries(rest) }] : [];
  });
  return {
    ...config,
    optimizers: config.optimizers.with(racer, { ...config.optimizers[racer], ...set }),
    changes,
  };
}

/**
 * Adds a racer, under a name that no other has.
 * @param {Config} config
 * @param {import("#config").Optimizer} racer
 * @param {string} name
 * @param {string[]} taken
 * @returns {Config}
 */
export function addRacer(config, racer, name, taken) {
  let label = name;
  for (let copy = 2; taken.includes(label); copy++)
    label = `${name.replace(/ \d+$/, "").slice(0, 190)} ${copy}`;
  return { ...config, optimizers: [...config.optimizers, { ...racer, label }] };
}

/**
 * Edits a racer: from here on while it is under way, and otherwise for its whole run.
 * @param {Lab} lab
 * @param {number} racer
 * @param {Settings} set
 */
export function editRacer(lab, racer, set) {
  if ("code" in set) lab.endless.forgive(set.code);
  const run = lab.player.frame?.runs[racer];
  const isUnderWay = run?.status === "running" && run.iteration > 0 && !lab.player.isFinished;
  if (isUnderWay && !("label" in set) && !("code" in set)) return lab.changeMidRun(racer, set);
  return lab.edit((config) => setRacer(config, racer, set), { keepsTime: true });
}
