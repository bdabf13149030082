// Each lesson's text makes claims. These are those claims, on the lesson's own seed and set-ups.

import assert from "node:assert/strict";
import { column, each, near, run, setUp, testClaims } from "../../support/lessons.js";

const withRacers = ({ config, length }, optimizers) => ({ config: { ...config, optimizers }, length });

testClaims(["fit"], {
  lasso() {
    const runs = ["Gradient methods", "Coordinates and ADMM"].flatMap(
      (label) => run(setUp("lasso", label)).runs,
    );
    const [subgradient] = runs.splice(2, 1);
    for (const { params } of runs)
      assert.ok(
        params.filter((weight) => weight === 0).length > 10 && !params.slice(0, 4).includes(0),
        String(params),
      );
    assert.ok(!subgradient.params.includes(0));
  },

  margin() {
    const length = (l2) => Math.hypot(...run(setUp("margin", undefined, { l2 })).runs[0].params.slice(0, 2));
    assert.ok(length(0.5) < length(0.02) / 2);
    assert.ok(run(setUp("margin", "Radial features")).scores[0].error < 0.04);
  },

  "line-fit"() {
    const batches = setUp("line-fit", "Batch sizes");
    const [{ loss: best }] = run(withRacers(batches, [{ kind: "newton" }])).scores;
    const rowsUntilNear = ({ cost, loss }) => cost[loss.findIndex((value) => value < 1.1 * best)] ?? Infinity;
    const lateExcess = ({ loss }) =>
      loss.slice(loss.length >> 1).reduce((sum, value, _, all) => sum + (value - best) / all.length, 0);
    const [mini, one, all] = run(batches).traces;
    each([mini, one], (trace) => rowsUntilNear(trace) < 50);
    assert.ok(all.cost[1] === 100 && all.loss[1] - best < 1e-12);
    assert.ok(lateExcess(one) > 2 * lateExcess(mini) && lateExcess(mini) > 0.01 * best);

    const [inOrder, shuffled] = run(setUp("line-fit", "Shuffled or not")).traces.map(rowsUntilNear);
    assert.ok(inOrder > 3 * shuffled, `${inOrder} and ${shuffled}`);

    // The baseline is fair: no other step gets there much sooner.
    const unscaled = setUp("line-fit", "Not scaled");
    const others = Array.from({ length: 30 }, (_, k) => ({
      kind: "sgd",
      batchSize: 100,
      stepSize: 0.03 + k / 1000,
    }));
    const [given, ...rest] = run(withRacers(unscaled, [...unscaled.config.optimizers, ...others])).traces.map(
      rowsUntilNear,
    );
    assert.ok(given > 7000 && given < 13_000 && Math.min(...rest) > 0.5 * given, `${given} and ${rest}`);
  },

  svrg() {
    const race = setUp("svrg");
    const [{ loss: best }] = run(withRacers(race, [{ kind: "newton" }])).scores;
    const { scores, runs, traces } = run(race);
    const [constant, shrinking, svrg] = scores.map(({ loss }) => loss - best);
    near(constant, 0.02);
    near(shrinking, 0.00004);
    assert.ok(svrg < 1e-7);
    assert.deepEqual(column(runs, "iteration"), [600, 600, 240]);
    assert.ok(traces[2].cost[1] >= 100);
  },

  logistic() {
    const sizes = (label, time) =>
      run(setUp("logistic", label), time).runs.map(({ params }) => Math.hypot(...params));
    each(sizes("Separable", 30_000), (size, racer) => size > 1.2 * sizes("Separable")[racer]);
    for (const label of ["Overlapping", "With a penalty"]) near(...sizes(label), 0.01);
    for (const { error } of run(setUp("logistic", "Circles")).scores) near(error, 0.5, 0.1);
  },

  network() {
    const [spirals] = run(setUp("network", "Two spirals")).scores;
    assert.ok(spirals.error === 0 && spirals.heldOutError < 0.05);
    const [{ params }] = run(setUp("network", "Start at zero"), 5000).runs;
    assert.deepEqual([params.length, params.findIndex((weight) => weight !== 0)], [337, 336]);

    const {
      scores: [decayed, free],
      traces,
    } = run(setUp("network", "Weight decay"));
    assert.ok(free.error === 0 && free.heldOutLoss > 2 * Math.min(...traces[1].heldOutLoss));
    assert.ok(
      decayed.loss > 5 * free.loss && decayed.heldOutLoss < 0.5 * free.heldOutLoss,
      JSON.stringify([decayed, free]),
    );
    assert.deepEqual([free.heldOutError, decayed.heldOutError], [0.19, 0.145]);
  },
});
