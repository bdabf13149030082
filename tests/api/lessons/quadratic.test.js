// The claims of the lessons on quadratics.

import assert from "node:assert/strict";
import { each, run, setUp, testClaims } from "../../support/lessons.js";

testClaims(["quadratic"], {
  spectrum() {
    const race = setUp("spectrum");
    assert.equal(run(race, 1).runs[0].params.at(-1), 0);
    assert.ok(Math.abs(run(race).runs[0].params[0] - 2 / 3) < 0.01);
    const long = { ...race, config: { ...race.config, optimizers: [{ kind: "sgd", stepSize: 2.1 }] } };
    assert.ok(Math.abs(run(long).runs[0].params.at(-1)) > 10);
    assert.ok(run(setUp("spectrum", "Three eigenvalues"), 3).scores[1].value < 1e-6);
  },

  rates() {
    const at = (time) => run(setUp("rates"), time).scores.map(({ value }) => value);
    const slopes = at(100).map((value, racer) => Math.log10(value / at(10)[racer]));
    each(slopes, (slope, racer) => Math.abs(slope + racer + 1) < 0.25);
    const [plain, restarted] = run(setUp("rates", "Strongly convex")).scores;
    assert.ok(restarted.value < 1e-6 * plain.value);
  },

  simplex() {
    const { traces, scores } = run(setUp("simplex"));
    const isFeasible = (point) =>
      Math.min(...point) >= 0 && Math.abs(point.reduce((a, b) => a + b) - 1) < 1e-12;
    each(traces, ({ params }) => params.every(isFeasible));
    // The least variance is 1 / Σ(1 / λ), and f is half of it.
    const best = 0.5 / Array.from({ length: 12 }, (_, i) => 20 ** (i / 11)).reduce((a, b) => a + b);
    const [projection, mirror, frankWolfe] = scores.map(({ value }) => value - best);
    assert.ok(Math.max(projection, mirror) < frankWolfe / 100 && frankWolfe <= scores[2].gap);
  },
});
