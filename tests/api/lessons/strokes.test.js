// The claims of the lesson on strokes. The places on the photograph were read off it, and are model-labelled.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { RaceHandle, initSync } from "#wasm";
import { setUp, testClaims } from "../../support/lessons.js";

initSync({ module: readFileSync(new URL("../../../build/wasm/descent_lab_bg.wasm", import.meta.url)) });

const PASS = 1500;
/** In thousandths of the width: the table, the saucer, the handle, the spoon and the rim. */
const PLACES = [
  [960, 100, 0],
  [150, 20, 0],
  [400, 600, 1],
  [370, 440, 1],
  [610, 470, 1],
  [480, 45, 2],
  [60, 400, 0],
];
const COFFEE = [480, 280];

function trained(problem, cost = 15 * PASS) {
  const race = new RaceHandle(setUp("strokes", "", problem).config);
  race.advanceTo(cost);
  const { photograph, strokes } = race.scene({});
  const [runs, scores] = [race.runs(), race.measure()];
  const labels = runs.map(({ params }) => race.segmentWith(params, photograph).labels);
  race.free();
  return { runs, scores, strokes, labels };
}

const at = (labels, [x, y]) => labels[Math.floor(0.384 * y) * 384 + Math.floor(0.384 * x)];

testClaims(["strokes"], {
  strokes() {
    assert.equal(at(trained({}, 0).labels[0], [60, 400]), 1);
    const early = trained({}, PASS / 2);
    assert.ok(early.scores[0].paintedError < 0.1 && early.runs[1].iteration === 0);

    const { scores, strokes, labels } = trained({});
    assert.ok(scores[1].loss < scores[0].loss);
    assert.ok(
      labels[0].filter((label, pixel) => label !== labels[1][pixel]).length < 0.02 * labels[0].length,
    );
    for (const place of PLACES) assert.equal(at(labels[0], place), place[2], `at ${place}`);

    const corrected = trained({ strokes: [...strokes, { label: 3, points: [420, 240, 540, 240] }] });
    assert.deepEqual([at(labels[0], COFFEE), at(corrected.labels[0], COFFEE)], [2, 3]);
  },
});
