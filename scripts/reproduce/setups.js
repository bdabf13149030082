// One set-up of the registration problem: tuned with an equal budget, then run on many seeds.

import { say } from "../lib/shell.js";
import { createRace, study, tune } from "./engine.js";
import { deviation, median, upTo } from "./numbers.js";

/** @import { Config, RacerSummary } from "../../www/api/types.js" */

/** The paper averages over this many runs. */
export const BLOCK = 50;
const BLOCKS = 10;
/** @type {Config["optimizers"]} */
export const SIX = /** @type {const} */ (["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"]).map(
  (kind) => ({ kind }),
);

/**
 * @param {object} settings Of the problem.
 * @returns {Config}
 */
export const configOf = (settings, optimizers = SIX) => ({
  seed: 1,
  problem: { kind: "registration", ...settings },
  optimizers,
});

/**
 * @param {string} name
 * @param {Config} config
 * @param {{ isTuned?: boolean, blocks?: number }} [options]
 */
export async function runSetup(name, config, { isTuned = true, blocks = BLOCKS } = {}) {
  say(`Registration: ${name}`);
  const tuning = isTuned ? await tune(config) : undefined;
  const result = await study(tuning?.config ?? config, { realizations: blocks * BLOCK });
  return { name, ...result, tuned: tuning?.racers ?? [] };
}

/** @typedef {Awaited<ReturnType<typeof runSetup>>} Setup */

/** The iterations to converge of each run. @param {RacerSummary} racer */
export const timesOf = ({ runs }) => runs.map(({ iterations }) => iterations ?? Infinity);

/** The median iterations to converge in each block of runs. @param {RacerSummary} racer */
export function blockMedians(racer) {
  const times = timesOf(racer);
  return upTo(times.length / BLOCK).map((block) => median(times.slice((block - 1) * BLOCK, block * BLOCK)));
}

/**
 * For each racer, in each of one block of runs: the standard deviation of the mismatch over the last 500
 * iterations, and the mean size of its change from one iteration to the next.
 * @param {Config} config
 */
export function jitter(config) {
  const runs = upTo(BLOCK).map((seed) => {
    const race = createRace({ ...config, seed });
    race.step(2000);
    const curves = race.trace().map(({ mismatch = [] }) => mismatch.slice(-500));
    race.free();
    return curves;
  });
  const roughness = (/** @type {number[]} */ curve) =>
    curve.slice(1).reduce((sum, value, at) => sum + Math.abs(value - curve[at]), 0) / (curve.length - 1);
  return config.optimizers.map((_, racer) => ({
    swings: runs.map((curves) => deviation(curves[racer])),
    changes: runs.map((curves) => roughness(curves[racer])),
  }));
}
