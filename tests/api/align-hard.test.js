// `align` and `register` with no settings on the generated hard pairs, whose true motions are known exactly.

import assert from "node:assert/strict";
import { test } from "node:test";
import { align, init, mapPoints, register } from "../../dist/index.js";
import { HARD_KINDS, hardPair } from "../support/hard-pairs.js";
import { draw, errorOf, landscape, normals, shift } from "../support/pictures.js";
import { missesOf, quantile } from "../support/scoring.js";

await init();

// Each kind gets one seed, and the seeds take turns over the pictures. `bench/register.js` runs more.
for (const [seed, kind] of HARD_KINDS.entries()) {
  test(`hard pair: ${kind}`, () => {
    const { fixed, moving, points, isBent } = hardPair(kind, seed);
    const [plain, swapped] = [register(fixed, moving), register(moving, fixed)];
    assert.deepEqual([swapped.reason, swapped.confidence], [plain.reason, plain.confidence]);
    if (points.length === 0) return assert.equal(plain.status, "no-match");
    const found = align(fixed, moving);
    assert.equal(found.status, "aligned", found.reason);
    assert.equal(found.model === "deformable", isBent);
    if (!isBent) assert.deepEqual(found, plain);
    const misses = missesOf(found, points);
    assert.ok(quantile(misses, 0.5) < (kind === "noise" ? 1 : 0.3), `${quantile(misses, 0.5)} px off`);
    assert.ok(quantile(misses, 0.9) < 1.5, `the worst tenth is ${quantile(misses, 0.9)} px off`);
  });
}

test("a true start holds against a fixed pattern, and a start at no motion chooses the pattern", () => {
  for (const kind of ["hot pixels", "dust", "no data"]) {
    const { fixed, moving, points } = hardPair(kind, 4);
    const found = register(fixed, moving, { start: register(fixed, moving).matrix });
    assert.ok(quantile(missesOf(found, points), 0.5) < 0.3, kind);
  }
  const { fixed, moving } = hardPair("dust", 4);
  const { motion } = register(fixed, moving, { start: register(fixed, fixed).matrix });
  assert.ok(Math.hypot(motion.shiftX, motion.shiftY) < 0.3);
});

test("a faint scene behind a strong pattern is never taken for a still one, and a still one is", () => {
  const size = { width: 160, height: 160 };
  const [scene, pattern, noise] = [landscape(5, 3), landscape(21, 2), normals(1)];
  // The pattern has ten times the contrast of the scene, which has about twice that of the noise.
  const view = (dx, dy, gain = 1) =>
    draw(size, (x, y) => gain * (0.5 * pattern(x, y) + 0.05 * scene(x - dx, y - dy)) + noise());
  const fixed = view(0, 0);
  for (const [dx, dy] of [
    [9.4, 7.3],
    [-3.3, 2.4],
  ]) {
    const { status, reason, best } = register(fixed, view(dx, dy));
    assert.ok(status === "aligned" || reason === "ambiguous", reason);
    // A refusal offers the scene's motion first, to within the tolerance.
    assert.ok(errorOf(best, shift(dx, dy), size) < (reason ? 2 : 0.5), `${dx}: ${best}`);
  }
  assert.ok(errorOf(register(fixed, view(0, 0, 1.3)).matrix, shift(0, 0), size) < 0.05);
});

test("where half stays and half moves, both motions are offered, and a start or a mask chooses", () => {
  const { fixed: scene } = hardPair("relit", 1);
  const { width } = scene;
  const isLeft = (x) => x < width / 2;
  const moving = draw(scene, (x, y) => scene.data[(isLeft(x) ? y : Math.max(0, y - 14)) * width + x]);
  const shiftOf = (options) => Math.round(register(scene, moving, options).motion.shiftY) + 0;
  const { reason, candidates, advice, bendable } = register(scene, moving);
  assert.deepEqual([reason, bendable], ["ambiguous", false]);
  assert.match(advice, /start.*mask/);
  assert.deepEqual(candidates.map((start) => shiftOf({ start })).toSorted(), [0, 14]);
  assert.equal(shiftOf({ mask: draw(scene, (x) => (isLeft(x) ? 1 : 0)) }), 0);
  assert.equal(shiftOf({ mask: draw(scene, (x) => (isLeft(x) ? 0 : 255)) }), 14);
  assert.equal(register(scene, moving, { mask: draw(scene, () => 0) }).reason, "blank");
});

test("a bent scene that shows twice is ambiguous, and no bend hides that", () => {
  const [scene, size] = [landscape(5), { width: 200, height: 200 }];
  const fixed = draw(size, (x, y) => scene(x + 2.5 * Math.sin(y / 22), y + 2.5 * Math.sin(x / 25)));
  const moving = draw({ width: 440, height: 200 }, (x, y) => scene(x % 230, y));
  const { reason, bendable } = register(fixed, moving);
  assert.deepEqual([reason, bendable], ["ambiguous", false]);
  assert.equal(register(fixed, moving, { model: "deformable" }).reason, "ambiguous");
});

test("under noise, a scene that repeats a few times is ambiguous", () => {
  const size = { width: 400, height: 360 };
  for (let seed = 0; seed < 12; seed += 2) {
    const [scene, normal, period] = [landscape(seed, 3 + (seed % 5)), normals(seed), 100 + 6 * seed];
    const noise = seed % 4 ? 12 : 28;
    const view = (dx, dy) => draw(size, (x, y) => scene((x + dx) % period, y + dy) + noise * normal());
    assert.equal(register(view(0, 0), view(23, 5)).reason, "ambiguous", `a period of ${period}`);
  }
});

test("a matrix is refused for a bent scene, and the bend neither folds nor loses a point", () => {
  const { fixed, moving, points } = hardPair("bend", 1);
  const refusal = register(fixed, moving);
  assert.deepEqual([refusal.reason, refusal.bendable], ["model", true]);
  assert.match(refusal.advice, /deformable/);
  const bent = JSON.parse(JSON.stringify(register(fixed, moving, { model: "deformable" })));
  assert.ok(quantile(missesOf(bent, points), 0.5) < 0.1 && bent.residual < refusal.residual / 4);
  assert.ok(bent.motion.bend > 3);

  const grid = Array.from({ length: 3600 }, (_, k) => [5 * (k % 60) - 30, 5 * Math.floor(k / 60) - 30]);
  const places = mapPoints(bent, grid);
  for (const [k, [x, y]] of mapPoints(bent, places, { inverse: true }).entries()) {
    assert.ok(Math.hypot(x - grid[k][0], y - grid[k][1]) < 1e-6);
    if (k % 60 === 59 || k >= 3540) continue;
    const [across, down] = [k + 1, k + 60].map((next) =>
      places[next].map((at, axis) => at - places[k][axis]),
    );
    assert.ok(across[0] * down[1] - across[1] * down[0] > 0);
  }
});

test("align keeps a model that was asked for, and its progress rises once through both passes", () => {
  const { fixed, moving } = hardPair("bend", 1);
  assert.equal(align(fixed, moving, { model: "affine" }).reason, "model");
  const progress = [];
  assert.equal(align(fixed, moving, { onProgress: (done) => progress.push(done) }).model, "deformable");
  assert.deepEqual(
    progress,
    progress.toSorted((a, b) => a - b),
  );
  assert.equal(progress.indexOf(1), progress.length - 1);
  assert.throws(() => align(fixed, moving, { modle: "rigid" }), /modle/);
});

test("a bend makes no match of unrelated images, and stays small where a matrix is right", () => {
  const unrelated = hardPair("unrelated", 1);
  assert.equal(register(unrelated.fixed, unrelated.moving, { model: "deformable" }).reason, "unrelated");
  const { fixed, moving, points } = hardPair("perspective", 1);
  assert.ok(quantile(missesOf(register(fixed, moving, { model: "deformable" }), points), 0.9) < 0.2);
});
