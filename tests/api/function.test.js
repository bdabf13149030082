// Races on the caller's own function.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, study, tune } from "../../dist/index.js";
import { gap, raceOn } from "../support/races.js";

await init();

/** Least squares for the line y = 2x + 1 through x = 1…100: the mean of ½(error)² over some of the points. */
function line([slope, intercept], items = Array.from({ length: 100 }, (_, item) => item)) {
  const mean = (term) =>
    items.reduce((sum, item) => sum + term((slope - 2) * (item + 1) + intercept - 1, item + 1), 0) /
    items.length;
  return {
    value: mean((error) => error ** 2 / 2),
    gradient: [mean((error, x) => error * x), mean((error) => error)],
  };
}
const problemOf = (evaluate, more) => ({ kind: "function", start: [0, 0], evaluate, ...more });
const scaled = (factor) => (x) => {
  const { value, gradient } = line(x);
  return { value: factor * value, gradient: gradient.map((slope) => factor * slope) };
};

test("a score that is infinite or not a number says so", async () => {
  for (const value of [Infinity, -Infinity, NaN]) {
    const race = raceOn(
      problemOf(() => ({ value, gradient: [0, 0] })),
      "sgd",
    );
    assert.deepEqual([race.measure()[0].value, race.trace()[0].value[0]], [value, value]);
  }
  const problem = problemOf(() => ({ value: Infinity, gradient: [0, 0] }));
  const { racers } = await study({ problem, optimizers: [{ kind: "sgd" }] }, { realizations: 2, length: 5 });
  assert.equal(racers[0].finalScore.median, Infinity);
});

test("with items, a function gets the indices of each batch", () => {
  const batches = [];
  const evaluate = (x, items) => (batches.push(items), line(x, items));
  const race = raceOn(problemOf(evaluate, { items: 100 }), {
    kind: "sgd",
    batchSize: 30,
    sampling: "shuffled",
  });
  race.step(4);
  assert.deepEqual([new Set(batches.flat()).size, batches.flat().length, race.runs[0].cost], [100, 100, 100]);
  const exact = raceOn(problemOf(line, { items: 100 }), "hybrid", "newton", "lbfgs");
  exact.step(300);
  for (const { params, status } of exact.runs)
    assert.ok(status === "converged" && gap(params, [2, 1]) < 1e-8);
});

test("tuning finds a stable step, however far below the default", async () => {
  for (const factor of [200, 1e12]) {
    const config = { problem: problemOf(scaled(factor)), optimizers: [{ kind: "sgd" }] };
    const [{ outcome, stepSize, atEdge }] = (await tune(config, { realizations: 1, length: 200 })).racers;
    // SGD is stable under 2 over the largest curvature, which is 3384.25 before scaling.
    const limit = 2 / (3384.25 * factor);
    assert.ok(stepSize < limit && stepSize > limit / 4, `${stepSize} against ${limit}`);
    assert.deepEqual([outcome, atEdge], ["found", false]);
  }
});

test("tuning says when no step is stable, and keeps the given one", async () => {
  const config = {
    problem: problemOf(scaled(1e40)),
    optimizers: [{ kind: "sgd", stepSize: 0.5 }, { kind: "adam" }],
  };
  const { racers, config: tuned } = await tune(config, { realizations: 1, length: 50 });
  assert.equal(tuned.optimizers[0].stepSize, 0.5);
  assert.deepEqual(
    racers.map(({ outcome }) => outcome),
    ["noStableStep", "found"],
  );
});
