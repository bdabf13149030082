// `warp`. Bilinear sampling is exact on a plane, so the expected values come from its formula.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, warp } from "../../dist/index.js";
import { apply, draw, similarity } from "../support/pictures.js";

await init();
const shift = (x, y) => [
  [1, 0, x],
  [0, 1, y],
  [0, 0, 1],
];
const row = (data, more) => ({ width: data.length / (more?.channels ?? 1), height: 1, data, ...more });

test("samples the source where the matrix says, across blocks and past a horizon", () => {
  const plane = (x, y) => 2 * x - 3 * y;
  const source = draw({ width: 700, height: 500 }, plane);
  const size = { width: 520, height: 410 };
  const tilted = [
    [1, 0.2, -100],
    [0.1, 1, 3],
    [-1 / 256, 0, 1],
  ];
  for (const matrix of [
    similarity(size, { degrees: 33, scale: 1.4 }),
    similarity(size, { scale: 40 }),
    tilted,
  ]) {
    const result = warp(source, matrix, size);
    assert.deepEqual([result.width, result.height], [520, 410]);
    result.data.forEach((value, k) => {
      const [x, y] = apply(matrix, k % 520, Math.floor(k / 520));
      if (x >= 0 && x <= 699 && y >= 0 && y <= 499) assert.ok(Math.abs(value - plane(x, y)) < 1e-3);
      else if (!(x > -0.5 && x < 699.5 && y > -0.5 && y < 499.5)) assert.ok(Number.isNaN(value));
    });
  }
});

test("a whole shift copies exactly, and no data does not spread", () => {
  assert.deepEqual([...warp(row([1, 2, NaN, 4]), shift(1, 0)).data], [2, NaN, 4, NaN]);
  assert.deepEqual([...warp(row([1, 2, NaN, 4]), shift(1, 0), { fill: -1 }).data], [2, -1, 4, -1]);
});

test("keeps the channels, and a transparent pixel lends no colour", () => {
  const result = warp(row([10, 20, 30, 200, 99, 99, 99, 0], { channels: 4 }), shift(0.25, 0), { width: 1 });
  assert.deepEqual([result.channels, ...result.data], [4, 10, 20, 30, 150]);
});

test("keepType rounds into the input's type, with alpha for no data", () => {
  for (const [Type, opaque] of [
    [Uint8Array, 255],
    [Uint16Array, 65535],
    [Int16Array, 32767],
  ]) {
    const { channels, data } = warp(row(Type.of(10, 21)), shift(0.7, 0), { keepType: true });
    assert.deepEqual([channels, data], [2, Type.of(18, opaque, 0, 0)]);
  }
  assert.deepEqual(
    warp(row(Uint8Array.of(10, 21)), shift(1, 0), { keepType: true, fill: 7 }).data,
    Uint8Array.of(21, 7),
  );
  assert.deepEqual([...warp(row(Float64Array.of(10, 21)), shift(1, 0), { keepType: true }).data], [21, NaN]);
});

test("names what is wrong with its input", () => {
  const image = row(Uint8Array.of(1, 2));
  assert.throws(() => warp(image, null), /matrix is null, but must be three rows/);
  assert.throws(() => warp(image, shift(NaN, 0)), /matrix is .*three rows of three numbers/);
  assert.throws(() => warp(image, similarity(image, { scale: 0 })), /matrix is singular/);
  assert.throws(() => warp(image, shift(0, 0), { width: 0 }), /options\.width is 0/);
  assert.throws(() => warp(image, shift(0, 0), { width: 6e4, height: 6e4 }), /60000 × 60000 pixels.*limit/);
  assert.throws(() => warp(image, shift(0, 0), { fil: 0 }), /options\.fil .*not a setting/);
  assert.throws(
    () => warp(image, shift(0, 0), { fill: 300, keepType: true }),
    /options\.fill is 300.*0 to 255/,
  );
});
