// Fits: the default network on two spirals, and how time grows with the rows of a table.

import assert from "node:assert/strict";
import { createRace, init, readTable } from "../dist/index.js";
import { timePeer } from "./python.js";
import { beside, cpuClock, median, repeat, runAlone, timed } from "./timing.js";

/** @import { Row } from "./timing.js" */

const COLUMNS = 100;

/** @returns {Row} */
function spirals() {
  const learn = (/** @type {number} */ seed) => {
    const race = createRace({
      seed,
      problem: { kind: "fit", model: "network" },
      optimizers: [{ kind: "adam" }],
    });
    race.advanceTo(100_000);
    assert.equal(race.measure()[0].error, 0);
    race.free();
  };
  const runs = repeat(5, () => 0).map((_, seed) => timed(() => learn(seed)));
  return {
    work: "The default network on two spirals, 500 passes",
    ms: median(runs),
    check: "no point wrong",
  };
}

/**
 * A table whose target is the sum of its features, read from text and fitted.
 * @param {number} rows
 * @returns {Promise<Row[]>}
 */
async function table(rows) {
  const row = (/** @type {unknown} */ _, /** @type {number} */ at) => {
    const cells = Array.from({ length: COLUMNS }, (_, column) =>
      Math.round(1e3 * ((Math.abs(Math.sin(at * COLUMNS + column)) * 1e4) % 1)),
    );
    return [...cells, cells.reduce((sum, cell) => sum + cell)].map((cell) => cell / 100).join();
  };
  const text = Array.from({ length: rows }, row).join("\n");
  const [bytes, reads] = [Buffer.from(text), []];
  let cells = [];
  while (reads.length < 3) {
    const elapsed = cpuClock();
    cells = (await readTable(bytes)).rows;
    reads.push({ ms: elapsed() });
  }
  const data = { features: cells.map((row) => row.slice(0, -1)), targets: cells.map((row) => row[COLUMNS]) };
  const { ms } = timed(() => {
    const race = createRace({ seed: 1, problem: { kind: "fit", data }, optimizers: [{ kind: "lbfgs" }] });
    race.step(20);
    assert.ok(race.measure()[0].loss < 1e-12);
    race.free();
  });
  const size = `${rows} rows of ${COLUMNS} features`;
  const [reading, fitting] = [
    `def work():\n    pandas.read_csv("table.csv", header=None)`,
    `from sklearn.linear_model import LinearRegression
cells = pandas.read_csv("table.csv", header=None).to_numpy()
def work():
    LinearRegression().fit(cells[:, :-1], cells[:, -1])`,
  ].map((code) => timePeer(`import pandas\n${code}`, { "table.csv": bytes }).ms);
  return [
    beside({ work: `Reading ${size}`, ms: median(reads), check: "by the fit" }, "pandas", reading),
    beside(
      { work: `Least squares on ${size}, 20 passes of L-BFGS`, ms, check: "no error left" },
      "scikit-learn",
      fitting,
    ),
  ];
}

/** Throws if an answer is wrong. */
export async function benchFit() {
  await init();
  return [spirals(), ...(await table(1000)), ...(await table(10_000)), ...(await table(100_000))];
}

await runAlone(import.meta.url, benchFit);
