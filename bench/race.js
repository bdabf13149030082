// Times studies, rewinding, and how time and memory grow, in the built WebAssembly.
//
//   node bench/race.js [FOLDER]
//
// FOLDER holds reference/plain-crf.mjs, whose 300 SGD steps are the yardstick of this machine's speed.

import assert from "node:assert/strict";
import { createRace, init, study } from "../dist/index.js";
import { benchGrowth } from "./growth.js";
import { beside, cpuClock, median, plainYardstick, repeat, runAlone, timed } from "./timing.js";

/** @import { Row } from "./timing.js" */

const ROUNDS = 3;
const SIX = ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"];
/** The paper's figure 3a. */
const FIGURE = { seed: 1, problem: { kind: "registration" }, optimizers: SIX.map((kind) => ({ kind })) };

/** A study, with its wall time and its CPU time. Starting the workers counts. */
async function timedStudy(realizations, workers) {
  const [began, used] = [performance.now(), cpuClock()];
  const result = await study(FIGURE, { realizations, workers });
  return { ms: workers > 0 ? performance.now() - began : used(), result };
}

/** @returns {Promise<Row>} */
async function figure(folder) {
  const yardstick = folder && (await plainYardstick(folder));
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    if (yardstick) theirs.push(timed(() => yardstick.plain.sgd()));
    for (let run = 0; run < 3; run++) ours.push(await timedStudy(50, 0));
  }
  const converged = Math.min(...ours[0].result.racers.map(({ failed }) => 50 - failed));
  assert.ok(converged >= 38, `one rule converged in only ${converged} of 50 runs`);
  const row = {
    work: "The paper's figure: 50 seeds × 6 racers × 2000 iterations, one thread",
    ms: median(ours),
    check: `each rule converged in at least ${converged} runs`,
  };
  return yardstick ? beside(row, "the plain CRF", median(theirs)) : row;
}

/** @returns {Promise<Row>} */
async function twoWorkers(realizations) {
  const [one, two] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    one.push(await timedStudy(realizations, 1));
    two.push(await timedStudy(realizations, 2));
  }
  assert.deepEqual(two[0].result, one[0].result);
  const work = `A study of ${realizations} seeds on two workers`;
  return beside({ work, ms: median(two), check: "the same numbers" }, "one worker", median(one));
}

/** @returns {Row} */
function seek() {
  const race = createRace(FIGURE);
  // The spacing of snapshots is a power of two, so these are as far from one as can be.
  const targets = [98_303, 32_767, 65_535, 16_383, 81_919];
  const expected = new Map();
  for (const target of targets.toSorted((a, b) => a - b)) {
    race.seek(target);
    expected.set(target, race.runs);
  }
  race.seek(100_000);
  const runs = repeat(ROUNDS, () => targets)
    .flat()
    .map((target) => {
      const run = timed(() => race.seek(target));
      assert.deepEqual(race.runs, expected.get(target));
      return run;
    });
  race.free();
  return {
    work: "The longest seek in 100,000 iterations, 6 racers",
    ms: median(runs),
    check: "the same bits",
  };
}

/**
 * Throws if an answer is wrong.
 * @param {string} [folder]
 * @returns {Promise<Row[]>}
 */
export async function benchRace(folder) {
  await init();
  await timedStudy(50, 0);
  return [
    await figure(folder),
    seek(),
    await twoWorkers(50),
    await twoWorkers(1000),
    ...(await benchGrowth()),
  ];
}

await runAlone(import.meta.url, benchRace);
