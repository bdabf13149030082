// The claims of the lessons on inference and decoding. The exact answers are tested against brute force elsewhere.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { RaceHandle, initSync } from "#wasm";
import { column, each, lowest, run, setUp, testClaims } from "../../support/lessons.js";

initSync({ module: readFileSync(new URL("../../../build/wasm/descent_lab_bg.wasm", import.meta.url)) });

const scores = (id, label, problem, time) =>
  run(setUp(id, label, problem), time, { withTraces: false }).scores;
const EXACT = 1e-9;

/** How much surer than the exact marginals each racer's are at the end, read off the red of their pictures. */
function overconfidence(id, label) {
  const { config, length } = setUp(id, label);
  const race = new RaceHandle(config);
  race.step(length);
  const [{ exact, image }, { answers }] = [race.scene({}), race.view({})];
  race.free();
  const unsure = (image.colours[0][0] + image.colours[1][0]) / 2;
  const sureness = ({ data }) =>
    data.reduce((sum, red, at) => sum + (at % 4 ? 0 : Math.abs(red - unsure)), 0);
  return answers.map(({ marginals }) => sureness(marginals) / sureness(exact));
}

testClaims(["inference", "decoding"], {
  messages() {
    const error = (label, problem, time) => scores("messages", label, problem, time)[0].marginalError;
    const fixed = [0, 255, 255, 255, 1];
    assert.ok(error("A chain", {}, 3) > 1e-4);
    for (const problem of [{}, { fixed }, { coupling: 3 }]) assert.ok(error("A chain", problem, 4) < EXACT);

    const grid = "A grid, with loops";
    const [[late], [earlier]] = [40, 39].map((time) => scores("messages", grid, {}, time));
    assert.ok(late.marginalError > 0.1 && Math.abs(late.marginalError - earlier.marginalError) < 1e-4);
    assert.ok(overconfidence("messages", grid)[0] > 1.2);
    assert.ok(error(grid, { coupling: 0 }) < EXACT);
    assert.ok(error(grid, { fixed: [255, 0, 255, 255, 1, 255, 255, 0, 255] }) < EXACT);
  },

  inference() {
    for (let coupling = 0; coupling <= 3; coupling += 0.5) {
      const [lbp, meanField, trbp, gibbs] = scores("inference", "", { coupling });
      if (coupling === 0) each([lbp, meanField, trbp], ({ logZError }) => Math.abs(logZError) < EXACT);
      else assert.ok(meanField.logZError < 0 && trbp.logZError > 0, `at ${coupling}`);
      assert.ok(gibbs.marginalError > 1e-3);
    }
    const [, meanField, trbp] = overconfidence("inference");
    assert.ok(meanField > 1.1 && trbp < 0.95, `${meanField} and ${trbp}`);
    const moderate = scores("inference");
    assert.equal(lowest(column(moderate, "marginalError")), 0);
    assert.equal(lowest(column(moderate, "logZError").map(Math.abs)), 0);
  },

  decoding() {
    const { scores: two, runs } = run(setUp("decoding", "Two labels"));
    const [icm, maxProduct, graphCut, expansion] = column(two, "energy");
    assert.ok(runs[2].iteration === 1 && graphCut <= maxProduct + EXACT && graphCut < icm - 10);
    assert.ok(Math.abs(expansion - graphCut) < EXACT);
    // Since the lowest energy has wrong pixels, the truth's is higher.
    assert.ok(two[2].pixelError > 0);

    const four = column(scores("decoding", "Four labels"), "energy");
    assert.ok(four[2] < 0.97 * Math.min(four[0], four[1]));
    const strong = column(scores("decoding", "Two labels", { coupling: 3 }), "pixelError");
    assert.ok(lowest(strong) === 0 && strong[2] > 0.25);
  },
});
