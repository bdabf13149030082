// Each lesson's text makes claims. These are those claims, on the lesson's own seed and set-ups.

import assert from "node:assert/strict";
import { column, each, firstUnder, run, setUp, testClaims } from "../../support/lessons.js";

/** A set-up with other racers. */
const withRacers = ({ config, length }, ...optimizers) => ({ config: { ...config, optimizers }, length });

/** What each step multiplies the distance to the origin by, between two spans of 60 steps. */
function rate(race, settings) {
  const [{ params }] = run(withRacers(race, settings), 180).traces;
  const furthest = (from) => Math.max(...params.slice(from, from + 60).map((point) => Math.hypot(...point)));
  return params.length < 180 ? Infinity : (furthest(120) / furthest(60)) ** (1 / 60);
}

testClaims(["surface"], {
  "step-size"() {
    const { scores, traces } = run(setUp("step-size", "Exact gradients"));
    assert.ok(scores[0].value > 0.1 && scores[1].value < 1e-6 && scores[2].value > 100 * traces[2].value[0]);
    const late = ({ value }) => value.slice(-100).reduce((sum, height) => sum + height) / 100;
    const [constant, shrinking] = run(setUp("step-size", "Noise, and a schedule")).traces.map(late);
    assert.ok(constant > 0.02 && shrinking < constant / 10, `${constant} and ${shrinking}`);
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

    const [straight, turned] = ["Adagrad, straight", "Adagrad, turned"].map((label) =>
      run(setUp("valley", label)),
    );
    const arrivals = [straight, turned].map(({ traces }) => traces.map((trace) => firstUnder(trace, 0.01)));
    assert.equal(arrivals[0][0], arrivals[1][0]);
    assert.ok(arrivals[0][1] < arrivals[0][0] / 10 && arrivals[1][1] > 5 * arrivals[0][1], String(arrivals));
    assert.ok(column(turned.scores, "value")[1] > 1e6 * column(straight.scores, "value")[1]);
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
    assert.ok(Math.abs(rate(race, { kind: "momentum", stepSize: 2.67, momentum: 0.403 }) - 0.635) < 0.015);
    assert.ok(Math.abs(rate(race, { kind: "momentum", stepSize: 2 / 1.05, momentum: 0 }) - 0.905) < 0.005);
  },
});
