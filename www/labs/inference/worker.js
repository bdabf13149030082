// What the inference lab runs in the race's worker.

import { MOST_TABLE_BYTES } from "#limits";
import { graphBytes } from "../../api/graph.js";
import { bindings } from "../../api/init.js";
import { createRace } from "../../api/race.js";

/**
 * How far each racer's log Z is from the exact one, after some sweeps of another race.
 * @param {unknown} _race
 * @param {import("../../api/types.js").Config} config
 * @param {number} sweeps
 */
export function logZErrors(_race, config, sweeps) {
  const race = createRace(config);
  try {
    race.step(sweeps);
    return race.measure().map(({ logZError }) => logZError);
  } finally {
    race.free();
  }
}

/**
 * A problem's `graph` and `evidence` after an edit.
 * @param {unknown} _race
 * @param {object} problem
 * @param {import("#wasm").Edit} edit
 */
export const edited = (_race, problem, edit) => bindings().editGraph(problem, edit);

/** The model in a file, with a place for each node. @type {(race: unknown, file: File) => Promise<import("#config").GraphSpec>} */
export const graphIn = async (_race, file) => bindings().readGraphFile(await graphBytes(file), true);

/** The text of a file of samples. @type {(race: unknown, file: File) => Promise<string>} */
export const samplesIn = async (_race, file) =>
  bindings().samplesText(new Uint8Array(await file.slice(0, MOST_TABLE_BYTES + 1).arrayBuffer()));
