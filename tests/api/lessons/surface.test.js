// Each lesson's text makes claims. These are those claims, on the lesson's own seed and set-ups.

import assert from "node:assert/strict";
import { mean } from "d3-array";
import { column, each, firstUnder, lowest, near, run, setUp, testClaims } from "../../support/lessons.js";

/** A set-up with other racers. */
const withRacers = ({ config, length }, ...optimizers) => ({ config: { ...config, optimizers }, length });

/** What each step multiplies the distance to the origin by, between two spans of 60 steps. */
function rate(race, settings) {
  const [{ params }] = run(withRacers(race, settings), 180).traces;
  const furthest = (from) => Math.max(...params.slice(from, from + 60).map((point) => Math.hypot(...point)));
  return params.length < 180 ? Infinity : (furthest(120) / furthest(60)) ** (1 / 60);
}

const arrivalsIn = (race) => run(race).traces.map((trace) => firstUnder(trace, 0.01));
const heights = (race) => column(run(race).scores, "value");
const distances = (race) => run(race).runs.map(({ params }) => Math.hypot(...params));
/** Each racer's mean height over the second half of a run. */
const floors = (race, length) =>
  run(race, length).traces.map(({ iteration, value }) =>
    mean(value.filter((_, at) => iteration[at] > length / 2)),
  );

testClaims(["surface"], {
  constraints() {
    // On x + y = 1 the minimum is at (1/3, 2/3), where the gradient is −(10/3, 10/3).
    const gaps = ["Projection", "Log barrier", "Frank-Wolfe"].map(
      (label) => run(setUp("constraints", label)).scores[0].value - 25 / 6,
    );
    assert.ok(Math.max(gaps[0], gaps[1]) < 1e-6 && gaps[2] > 1e-5, String(gaps));
    const [x, y] = run(setUp("constraints", "Projection", { parameters: { a: 5 } })).runs[0].params;
    assert.ok(Math.abs(x + y - 1) < 1e-9 && Math.abs(x * x + y * y - 1.5) < 1e-9);
  },

  "step-size"() {
    const { scores, traces } = run(setUp("step-size", "Three steps"));
    assert.ok(scores[0].value > 0.1 && scores[1].value < 1e-6 && scores[2].value > 100 * traces[2].value[0]);
    for (const condition of [4, 50]) {
      const [one, two] = run(setUp("step-size", "At the edge", { condition })).traces;
      assert.deepEqual([one.params[1][1], two.params[60][1]], [0, two.params[0][1]]);
    }
  },

  valley() {
    const race = setUp("valley", "Momentum and Nesterov");
    const [sgd, ...others] = run(race).traces.map((trace) => firstUnder(trace, 0.01));
    each(others, (arrival) => arrival < sgd);
    const [slow, ...quick] = run(race).traces.map(({ value }) => Math.log(value[100] / value[200]));
    each(quick, (fall) => fall > 3 * slow);
    // The baseline is fair: of all steps, none ends more than a little lower, or arrives more than a little sooner.
    const steps = Array.from({ length: 60 }, (_, k) => ({ kind: "sgd", stepSize: 1.5 + k / 100 }));
    const { scores, traces } = run(withRacers(race, race.config.optimizers[0], ...steps));
    each(scores, ({ value }) => value > scores[0].value / 2);
    each(traces, (trace) => !(firstUnder(trace, 0.01) < 0.85 * sgd));
    each(
      heights(setUp("valley", "Turned")),
      (value, racer) => Math.abs(value / heights(race)[racer] - 1) < 0.01,
    );
  },

  nesterov() {
    const race = setUp("nesterov");
    const [sgd, momentum, nesterov] = heights(race);
    assert.ok(momentum > sgd && sgd > 50 * nesterov);
    const [, swinging, braked] = run(race).traces.map(({ params }) => params);
    assert.ok(swinging.slice(-5).some(([, y]) => y < -0.1) && swinging.slice(-5).some(([, y]) => y > 0.1));
    assert.ok(braked.slice(1).every(([, y]) => Math.abs(y) < 1e-12) && braked.some(([x]) => x > 0.5));
    const damped = run(withRacers(race, { kind: "nesterov", stepSize: 1, momentum: 0.82 }));
    assert.ok(damped.traces[0].params.every(([x]) => x < 0) && damped.scores[0].value < nesterov / 1e4);
  },

  "line-search"() {
    const all = ["As it is", "Times 100", "Over 100"].map((label) => setUp("line-search", label));
    const [suited, , flat] = all.map(distances);
    assert.ok(suited[0] < 1e-3 && flat[0] > 0.8 * Math.hypot(4, 2));
    assert.equal(run(all[1]).runs[0].status, "diverged");
    each(all, (race) => distances(race)[1] < 1e-6);
    for (const race of all) near(run(race).runs[1].cost / 40, 2, 0.1);
  },

  "local-minima"() {
    const race = setUp("local-minima");
    const end = (momentum) =>
      run(withRacers(race, { kind: "momentum", stepSize: 0.1, momentum })).runs[0].params[0].toFixed(1);
    assert.deepEqual([0, 0.7, 0.85, 0.9].map(end).map(Number).map(Math.abs), [4.4, 3, 0, 1.5]);
    assert.ok(end(0.9) > 0 && distances(setUp("local-minima", "", { start: [-0.6] }))[0] < 1e-9);
  },

  saddle() {
    assert.deepEqual(heights(setUp("saddle")), [0.25, 0.25, 0]);
    for (const [label, steps] of [
      ["A thousandth off", 79],
      ["A millionth off", 152],
    ]) {
      const [sgd, momentum] = arrivalsIn(setUp("saddle", label));
      assert.ok(sgd === steps && momentum < sgd / 2, label);
    }
    each(heights(setUp("saddle", "With noise")), (value) => value < 0.01);
  },

  "noise-floor"() {
    assert.deepEqual(
      ["200 steps", "3000 steps"].map((label) => lowest(heights(setUp("noise-floor", label)))),
      [1, 2],
    );
    const [usual, doubled] = [0.5, 1].map((gradientNoise) =>
      floors(setUp("noise-floor", "", { gradientNoise }), 40_000),
    );
    near(usual[0], 0.083, 0.1);
    near(usual[1], 0.0064, 0.15);
    for (const racer of [0, 1, 2]) near(doubled[racer] / usual[racer], 4, 0.01);
  },

  schedules() {
    const race = setUp("schedules");
    const [[constant, early, late], [floor]] = [heights(race), floors(race, 1000)];
    assert.ok(late < Math.min(constant, floor / 10) && early > Math.max(constant, floor));
    near(1 + run(race).runs[1].params[0] / 4, 1 / 3, 0.05);
    each(heights(setUp("schedules", "Other shapes")).slice(1), (value) => value < floor / 5);
  },

  adagrad() {
    const [straight, turned] = ["Straight", "Turned"].map((label) => arrivalsIn(setUp("adagrad", label)));
    assert.equal(straight[0], turned[0]);
    assert.ok(straight[1] < straight[0] / 10 && turned[1] > 5 * straight[1], `${straight} and ${turned}`);
  },

  rmsprop() {
    const long = setUp("rmsprop", "1000 steps");
    assert.deepEqual(arrivalsIn(long), [740, 39, 790]);
    const [before, after] = [999, 1000].map((time) => run(long, time).runs[1].params);
    for (const at of [0, 1]) near(before[at] * after[at], -(0.05 ** 2), 0.01);
  },

  adam() {
    const [usual, steep, flat] = ["As it is", "Times 1000", "Over 1000"].map((label) =>
      run(setUp("adam", label)),
    );
    assert.equal(lowest(column(usual.scores, "value")), 0);
    assert.ok(steep.runs[0].status === "diverged" && flat.runs[0].params[0] < -3.8);
    for (const { runs } of [steep, flat])
      for (const racer of [1, 2, 3]) near(runs[racer].params[0], usual.runs[racer].params[0], 0.02);
    const [, rmsprop, ...settled] = distances(setUp("adam"));
    assert.ok(rmsprop > 0.05 && Math.max(...settled) < 1e-6);
  },

  curvature() {
    const arrivals = (label) => run(setUp("curvature", label)).traces.map((trace) => firstUnder(trace, 0.01));
    const [descent, conjugate, , newton] = arrivals("A quadratic");
    assert.deepEqual([descent > 24, conjugate, newton], [true, 2, 1]);
    const { traces, scores } = run(setUp("curvature", "A banana"));
    assert.ok(scores[0].value > 1 && Math.abs(firstUnder(traces[3], 1e-8) - 20) <= 3);
    const costs = run(setUp("curvature", "The banana, by cost")).traces.map(
      ({ cost, value }) => cost[value.findIndex((height) => height < 1e-8)] ?? Infinity,
    );
    assert.equal(costs.indexOf(Math.min(...costs)), 2);
  },

  stability() {
    const race = setUp("stability", "Momentum");
    // The edges are those of Polyak (1964), and of the same analysis for Nesterov's rule.
    const edges = {
      momentum: (beta) => 2 * (1 + beta),
      nesterov: (beta) => (2 * (1 + beta)) / (1 + 2 * beta),
    };
    for (const [kind, edge] of Object.entries(edges)) {
      for (const momentum of [0, 0.2, 0.4, 0.6, 0.8]) {
        const [inside, outside] = [0.99, 1.01].map((share) =>
          rate(race, { kind, momentum, stepSize: share * edge(momentum) }),
        );
        assert.ok(inside < 1 && outside > 1, `${kind} at ${momentum}: ${inside} and ${outside}`);
      }
    }
    for (const [stepSize, momentum, claimed] of [
      [2.6, 0.41, 0.64],
      [2.7, 0.4, 0.8],
      [1.9, 0, 0.905],
    ])
      near(rate(race, { kind: "momentum", stepSize, momentum }), claimed, 0.015);
  },
});
