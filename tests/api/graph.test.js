// Graphical models through the package. The crate's own tests check the methods against brute force.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createGraph, createRace, init, readGraph } from "../../dist/index.js";

await init();

const close = (actual, expected, tolerance = 1e-12) =>
  assert.ok(Math.abs(actual - expected) < tolerance, `${actual} is not ${expected}`);
/** Its four joint states weigh 2, 1, 3 and 6. */
const PAIR = {
  nodes: ["a", "__proto__"].map((name) => ({ name, states: ["no", "yes"] })),
  factors: [
    { nodes: ["a"], table: [1, 3] },
    { nodes: ["a", "__proto__"], table: new Float64Array([2, 1, 1, 2]) },
  ],
};

function ended(problem, racer, length) {
  const race = createRace({ seed: 1, problem, optimizers: [racer] });
  race.step(length);
  const result = { ...race.runs[0], ...race.measure()[0] };
  race.free();
  return result;
}

test("a graph answers by its nodes' names, whatever they are", () => {
  const graph = createGraph(PAIR);
  const { logZ, marginals } = graph.infer();
  close(logZ, Math.log(12));
  close(new Map(Object.entries(marginals)).get("__proto__")[1], 7 / 12);
  assert.deepEqual(graph.infer({ evidence: { a: "yes" } }).marginals.a, [0, 1]);
  const { states, score } = graph.decode({ evidence: { a: "no" } });
  assert.deepEqual(Object.values(states), ["no", "no"]);
  close(score, Math.log(2));
  const samples = graph.sample({ count: 4000, seed: 1 });
  close(samples.filter(({ a }) => a === "yes").length / 4000, 0.75, 0.03);
  assert.throws(() => graph.infer({ method: "magic" }), /one of "exact"/);
  graph.free();
  assert.throws(() => graph.infer(), /freed/);
});

test("files are read from bytes and blobs, and tables are learned from a CSV", async () => {
  const bif =
    "network n {} variable rain { type discrete [2] { no, yes }; } probability (rain) { table 0.5, 0.5; }";
  const spec = await readGraph(new Blob([bif]));
  assert.deepEqual(await readGraph(new TextEncoder().encode(bif)), spec);
  const { table } = createGraph(spec).learn("\ufeffid;rain\r\n1;yes\r\n2;no\r\n3;Yes\r\n4;yes\r\n")
    .factors[0];
  close(table[1], 0.75);
  await assert.rejects(readGraph(new Blob([bif.replace("0.5, 0.5", "1")])), /line 1: the table of "rain"/);
  await assert.rejects(readGraph("rain.bif"), TypeError);
});

test("a race keeps the user's graph and evidence in its config", () => {
  const problem = { kind: "graph", graph: PAIR, evidence: { a: "no" } };
  const race = createRace({ problem, optimizers: [{ kind: "lbp" }] });
  assert.deepEqual(race.config.problem, { ...problem, task: "infer" });
  race.free();
});

test("a student's sampler and decoder race on graphs and on grids", () => {
  assert.ok(ended({ kind: "graph", graph: PAIR }, { kind: "custom" }, 20_000).marginalError < 0.02);
  const grid = { kind: "decoding", width: 12, height: 12 };
  close(ended(grid, { kind: "custom" }, 10).energy, ended(grid, { kind: "icm" }, 10).energy, 1e-9);
  for (const [code, message] of [
    [
      "function step({ states }) { return { states: states.map(() => 2) }; }",
      /states\[0\] is 2, but must be/,
    ],
    ["function step({ scoresOf, states }) {\n scoresOf(9, states); }", /line 2: scoresOf: the node is 9/],
    ["function step() {}", /must return \{ states, state \}/],
  ]) {
    const { reason, error } = ended({ kind: "graph", graph: PAIR }, { kind: "custom", code }, 1);
    assert.equal(reason, "codeFailed");
    assert.match(error, message);
  }
});

test("on a grid with two labels, swaps and the LP reach the graph cut's energy, with fixed pixels too", () => {
  const fixed = Array.from({ length: 144 }, (_, pixel) => (pixel % 29 ? 255 : pixel % 2));
  const grid = { kind: "decoding", data: "noisyX", width: 12, height: 12, labelCount: 2, fixed };
  const least = ended(grid, { kind: "graphCut" }, 1).energy;
  for (const kind of ["swap", "lp"]) close(ended(grid, { kind }, 500).energy, least, 1e-6);
  for (const kind of ["restarts", "annealing", "blockIcm", "greedy"])
    assert.ok(ended(grid, { kind }, 200).energy >= least - 1e-9);
});

test("every optimizer learns by its default step", () => {
  for (const problem of [{ graph: "greenhouse" }, { graph: "friends" }, { graph: "weather", tied: true }]) {
    const loss = (kind, cost) => {
      const race = createRace({ seed: 1, problem: { kind: "learning", ...problem }, optimizers: [{ kind }] });
      race.advanceTo(cost);
      const [{ loss }] = race.measure();
      race.free();
      return loss;
    };
    const [first, least] = [loss("sgd", 0), loss("lbfgs", 20_000)];
    for (const kind of ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "sag", "svrg", "hybrid"])
      assert.ok(loss(kind, 4000) < least + 0.15 * (first - least), `${kind} on ${problem.graph}`);
  }
});
