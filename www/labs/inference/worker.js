// What the inference lab runs in the race's worker.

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
