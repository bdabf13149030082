// The claims of the lessons on graphical models. The exact answers are tested against brute force in the crate.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { median } from "d3-array";
import { createGraph } from "../../../dist/index.js";
import { near, run, setUp, testClaims } from "../../support/lessons.js";

const example = (name) =>
  createGraph(
    JSON.parse(readFileSync(new URL(`../../../crates/graphs/samples/${name}.json`, import.meta.url))),
  );
const SEEDS = Array.from({ length: 21 }, (_, index) => index + 1);

/** Each racer's median score at the end, over some seeds. */
function typical(id, key, problem) {
  const { config, length } = setUp(id, "", problem);
  const ends = SEEDS.map(
    (seed) => run({ config: { ...config, seed }, length }, length, { withTraces: false }).scores,
  );
  return config.optimizers.map((_, racer) => median(ends, (scores) => scores[racer][key]));
}

testClaims(["graph", "learning"], {
  "explaining-away"() {
    const overslept = (evidence) =>
      Math.round(100 * example("late").infer({ evidence }).marginals.Overslept[1]);
    const [late, radio, quiz] = [{ Late: "yes" }, { "On the radio": "yes" }, { "Missed quiz": "yes" }];
    assert.deepEqual([{}, late, { ...late, ...radio }, radio].map(overslept), [10, 57, 12, 10]);
    assert.ok(overslept({ ...quiz, ...radio }) < overslept(quiz) - 20);
    assert.ok(run(setUp("explaining-away")).scores[0].marginalError < 1e-9);
  },

  elimination() {
    const cells = (label) => run(setUp("elimination", label), 7).scores[0].cells;
    assert.deepEqual([cells("The leaves first"), cells("The hub first")], [6 * 9 + 3, (3 ** 8 - 3) / 2]);
    near((3 ** 22 - 3) / 2, 16e9, 0.03);
    assert.ok(run(setUp("elimination", "The hub first")).scores[0].marginalError < 1e-12);
  },

  "junction-tree"() {
    const { scores, runs } = run(setUp("junction-tree"));
    assert.deepEqual([runs[0].iteration, scores[0].cells], [8, 2 * 4 * 8]);
    assert.ok(scores[0].marginalError < 1e-12);
    near(scores[1].marginalError, 0.02);
    near(run(setUp("junction-tree"), 200).scores[1].marginalError, 0.02);
  },

  sampling() {
    const [graph, { evidence }] = [example("greenhouse"), setUp("sampling").config.problem];
    near(Math.exp(-graph.infer({ evidence }).logZ), 120, 0.05);
    const worth = (method) =>
      median(SEEDS, (seed) => graph.infer({ evidence, method, seed, sweeps: 2000 }).effectiveSamples);
    near(worth("rejection"), 16);
    near(worth("importance"), 40);
    const [, importance, gibbs] = typical("sampling", "marginalError");
    near(gibbs / importance, 1 / 4, 0.3);
    const [rejection, weighted] = run(setUp("sampling", "", { evidence: {} })).scores;
    assert.equal(rejection.marginalError, weighted.marginalError);
  },

  mixing() {
    const [gibbs, , blocks, exact] = typical("mixing", "marginalError");
    assert.ok(gibbs > 10 * exact);
    near(blocks / gibbs, 1 / 2, 0.3);
  },

  learning() {
    const [free, tied] = [false, true].map((tied) =>
      ["loss", "divergence"].map((key) => typical("learning", key, { tied })[0]),
    );
    assert.ok(free[0] < tied[0]);
    near(free[1] / tied[1], 3, 0.35);
  },
});
