// Each lesson's text makes claims. These are those claims, on the lesson's own seed and set-ups.

import assert from "node:assert/strict";
import { closeUpOf } from "../../../www/ui/draw/axes.js";
import {
  column,
  each,
  lowest,
  near,
  run as runWithTraces,
  setUp,
  testClaims,
} from "../../support/lessons.js";

const run = (race, time) => runWithTraces(race, time, { withTraces: false });

testClaims(["crf"], {
  "noisy-x"() {
    const { scores, runs, traces } = runWithTraces(setUp("noisy-x"), 300);
    assert.deepEqual([runs[0].iteration, new Set(traces[1].nll).size - 1], [300, 2]);
    assert.ok(scores[0].nll < scores[1].nll && scores[0].pixelError < 0.05 && scores[1].pixelError > 0.1);
    for (const [count, pass] of [
      [10, 3],
      [100, 9],
      [300, 14],
    ]) {
      const curves = runWithTraces(setUp("noisy-x", `${count} images`)).traces.map(({ cost, nll }) => ({
        x: cost,
        y: nll,
      }));
      const [sgd, lbfgs] = curves;
      const crossing = lbfgs.x.findIndex(
        (cost, at) => lbfgs.y[at] < sgd.y[sgd.x.findLastIndex((one) => one <= cost)],
      );
      assert.equal(lbfgs.x[crossing], count * pass);
      const [low, high] = closeUpOf(curves);
      each(lbfgs.y.slice(crossing - 1, crossing + 1), (nll) => nll > low && nll < high);
      assert.ok(lbfgs.y.at(-1) < sgd.y.at(-1));
    }
  },

  "batch-size"() {
    const [same, longer] = ["Same step", "Longer steps for larger batches"].map((preset) =>
      column(run(setUp("batch-size", preset)).scores, "nll"),
    );
    for (const [one, ten, all] of [same, longer]) assert.ok(one < ten && ten < all);
    assert.ok(longer[1] < same[1] && longer[2] < same[2]);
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
    const [{ nll: first }] = run(setUp("objectives"), 0).scores;
    for (const { nll } of plain.scores) near(nll / first, 0.1, 0.15);
    const nlls = column(plain.scores, "nll");
    assert.deepEqual(
      [lowest(nlls), nlls.indexOf(Math.max(...nlls)), lowest(column(plain.scores, "pixelError"))],
      [0, 2, 2],
    );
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
