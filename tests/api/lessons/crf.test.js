// Each lesson's text makes claims. These are those claims, on the lesson's own seed and set-ups.

import assert from "node:assert/strict";
import { column, each, lowest, run as runWithTraces, setUp, testClaims } from "../../support/lessons.js";

const run = (race, time) => runWithTraces(race, time, { withTraces: false });

testClaims(["crf"], {
  "noisy-x"() {
    const { scores, runs } = run(setUp("noisy-x"), 300);
    assert.deepEqual(column(runs, "iteration"), [300, 3]);
    assert.ok(scores[0].nll < scores[1].nll && scores[0].pixelError < 0.05 && scores[1].pixelError > 0.1);
    assert.equal(lowest(column(run(setUp("noisy-x")).scores, "nll")), 1);
  },

  "batch-size"() {
    const [same, longer] = ["Same step", "Longer steps for larger batches"].map((preset) =>
      column(run(setUp("batch-size", preset)).scores, "nll"),
    );
    for (const [one, ten, all] of [same, longer]) assert.ok(one < ten && ten < all);
    assert.ok(longer[1] < same[1] && longer[2] < same[2]);
  },

  "data-size"() {
    const leader = (count, passes) =>
      lowest(column(run(setUp("data-size", `${count} images`), count * passes).scores, "nll"));
    const [sgd, lbfgs] = [0, 1];
    assert.deepEqual(
      [leader(10, 5), leader(100, 8), leader(100, 11), leader(300, 12), leader(300, 24)],
      [lbfgs, sgd, lbfgs, sgd, lbfgs],
    );
  },

  hybrid() {
    const [sgd, lbfgs, ...others] = column(run(setUp("hybrid"), 400).scores, "nll");
    each(others, (nll) => nll < Math.min(sgd, lbfgs));
  },

  objectives() {
    const [plain, penalized, chessboard] = ["Four losses", "With L2", "Projection, on a chessboard"].map(
      (preset) => run(setUp("objectives", preset)),
    );
    each(plain.scores, ({ pixelError, heldOutPixelError }) => Math.max(pixelError, heldOutPixelError) < 0.06);
    each(
      penalized.runs,
      ({ params }, racer) => Math.hypot(...params) < Math.hypot(...plain.runs[racer].params),
    );
    const [free, kept] = column(chessboard.scores, "pixelError");
    assert.ok(free < 0.02 && kept > 0.1, `${free} and ${kept}`);
    const [{ pixelError }] = run({
      config: { ...setUp("objectives", "", { project: true }).config, optimizers: [{ kind: "sgd" }] },
    }).scores;
    assert.ok(Math.abs(pixelError - plain.scores[0].pixelError) < 0.002);
  },
});
