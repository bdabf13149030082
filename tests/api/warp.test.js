// `warp`. The images are drawn from formulas, which also give the expected values.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, warp } from "../../dist/index.js";
import { apply, draw, landscape, randoms, shift, similarity } from "../support/pictures.js";

await init();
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
    const result = warp(source, matrix, { ...size, interpolation: "linear" });
    assert.deepEqual([result.width, result.height], [520, 410]);
    result.data.forEach((value, k) => {
      const [x, y] = apply(matrix, k % 520, Math.floor(k / 520));
      if (x >= 0 && x <= 699 && y >= 0 && y <= 499) assert.ok(Math.abs(value - plane(x, y)) < 1e-3);
      else if (!(x > -0.5 && x < 699.5 && y > -0.5 && y < 499.5)) assert.ok(Number.isNaN(value));
    });
  }
});

test("cubic interpolation is exact on a quadratic, in every band", () => {
  const bowl = (x, y, band) => 0.01 * (x - 90) ** 2 + 0.02 * x * y - band * y;
  const size = { width: 300, height: 200 };
  const matrix = similarity(size, { degrees: 20, scale: 0.4 });
  for (const channels of [1, 3, 6]) {
    const bands = (shade) =>
      draw({ width: 300 * channels, height: 200 }, (x, y) => shade(Math.floor(x / channels), y, x % channels))
        .data;
    const truth = bands((x, y, band) => bowl(...apply(matrix, x, y), band));
    const { data } = warp({ ...size, channels, data: bands(bowl) }, matrix);
    assert.ok(data.every((value, at) => Math.abs(value - truth[at]) < 1e-3));
  }
});

test("fine stripes stay sharp under a shift, and go flat when they shrink", () => {
  const size = { width: 120, height: 120 };
  const stripes = (period) => draw(size, (x) => Math.round(128 + 100 * Math.cos((2 * Math.PI * x) / period)));
  // Halfway between pixels, Keys's weights are (−1, 9, 9, −1) / 16.
  assert.equal(warp(stripes(4), shift(0.5, 0)).data[60 * 120 + 60], 128 + 1000 / 16);
  for (const period of [2, 3]) {
    const small = warp(
      stripes(period),
      [
        [3, 0, 1],
        [0, 3, 1],
        [0, 0, 1],
      ],
      { width: 40, height: 40 },
    );
    assert.ok(small.data.slice(20 * 40 + 2, 21 * 40 - 2).every((value) => Math.abs(value - 128) < 2));
  }
});

test("a mask keeps its labels, and a picture is blended even on a flat background", () => {
  const size = { width: 200, height: 160 };
  const random = randoms(3);
  const seeds = Array.from({ length: 300 }, () => [200 * random(), 160 * random()]);
  const cell = (x, y) => {
    const distances = seeds.map((seed) => (seed[0] - x) ** 2 + (seed[1] - y) ** 2);
    return 1 + distances.indexOf(Math.min(...distances));
  };
  const cells = draw(size, cell).data;
  const [radius, scene] = [(x, y) => Math.hypot(x - 100, y - 80), landscape(1)];
  const masks = {
    few: (x, y) => [0, 3, 7][Math.floor(radius(x, y) / 9) % 3],
    "a thin border class": (x, y) => Math.max(0, Math.min(2, Math.floor(radius(x, y) - 50))),
    hundreds: (x, y) => cells[200 * y + x],
    "hundreds, with lines between": (x, y) =>
      cells[200 * y + x + 1] === cells[200 * y + x] ? cells[200 * y + x] : 0,
  };
  const pictures = {
    scan: (x, y) => (radius(x, y) < 30 ? Math.round(scene(x, y)) : 0),
    "smoothed drawing": (x, y) => Math.round(255 * Math.max(0, Math.min(1, radius(x, y) - 50))),
  };
  for (const [name, shade] of Object.entries({ ...masks, ...pictures })) {
    const source = draw(size, shade);
    const known = new Set([...source.data, NaN]);
    for (const scale of [1, 2.5]) {
      const { data } = warp(source, similarity(size, { degrees: 17, scale }));
      assert.equal(
        data.every((value) => known.has(value)),
        name in masks,
        name,
      );
    }
  }
});

test("labels that a 32-bit float cannot hold stay exact", () => {
  const labels = row(Uint32Array.of(2 ** 32 - 1, 2 ** 24 + 1, 0));
  const options = { interpolation: "nearest" };
  assert.deepEqual([...warp(labels, shift(0.8, 0), options).data], [2 ** 24 + 1, 0, NaN]);
  const kept = warp(labels, shift(-1, 0), { ...options, keepType: true, fill: 5 });
  assert.deepEqual(kept.data, Uint32Array.of(5, 2 ** 32 - 1, 2 ** 24 + 1));
});

test("overshoot at an edge stays within the file's range", () => {
  const edge = {
    width: 8,
    height: 8,
    data: Uint8Array.from({ length: 64 }, (_, at) => (at % 8 < 4 ? 0 : 255)),
  };
  const { data } = warp(edge, shift(0.5, 0), { interpolation: "cubic" });
  assert.deepEqual([...data.slice(32, 39)], [0, 0, 0, 127.5, 255, 255, 255]);
});

test("no band leaves the range that it had, in any number type", () => {
  // A 12-bit edge, beside a band with a smaller one.
  const shade = (at) => (Math.floor(at / 3) % 8 < 4 ? [7, 100, 0] : [4094, 200, 1])[at % 3];
  for (const Type of [Uint16Array, Int16Array, Uint32Array, Int32Array, Float32Array, Float64Array]) {
    const edge = { width: 8, height: 8, channels: 3, data: Type.from({ length: 192 }, (_, at) => shade(at)) };
    const { data } = warp(edge, shift(0.5, 0), { interpolation: "cubic", keepType: true, fill: 0 });
    const pixel = (x) => [...data.slice(3 * (32 + x), 3 * (33 + x))];
    assert.deepEqual(
      [pixel(2), pixel(4)],
      [
        [7, 100, 0],
        [4094, 200, 1],
      ],
      Type.name,
    );
  }
});

test("a frame that does not move keeps the numbers that a 32-bit float would round", () => {
  const frame = draw({ width: 30, height: 20 }, landscape(1));
  const data = Float64Array.from(frame.data, (value) => value / 3);
  assert.deepEqual(warp({ ...frame, data }, shift(0, 0), { keepType: true }).data, data);
});

test("dim frames of photon counts are shifted by a fraction, and thin labels are not blended", () => {
  const [size, random] = [{ width: 128, height: 128 }, randoms(5)];
  const poisson = (mean) => {
    let count = 0;
    for (let product = random(); product > Math.exp(-mean); product *= random()) count++;
    return count;
  };
  const isBlended = (shade) => warp(draw(size, shade), shift(0.4, 0)).data.some((value) => value % 1 > 0);
  const isInCell = (x, y) => Math.hypot((x % 32) - 16, (y % 32) - 16) < 8;
  for (const mean of [0.05, 0.3, 1, 3]) {
    assert.ok(
      isBlended(() => poisson(mean)),
      `an even ${mean}`,
    );
    assert.ok(
      isBlended(() => 100 + 16 * poisson(mean)),
      `${mean}, with an offset and a gain`,
    );
    assert.ok(
      isBlended((x, y) => poisson(isInCell(x, y) ? 2 * mean : 0)),
      `cells of ${2 * mean}`,
    );
  }
  const labels = {
    "arteries, veins and crossings": (x, y) => Number(x % 16 < 2) + 2 * Number(y % 20 < 2),
    "a skeleton with its junctions": (x, y) => Number((x + y) % 16 === 0) + Number((x - y) % 32 === 0),
    "numbered points": (x, y) => (x % 32 === 5 && y % 32 === 5 ? 1 + (x >> 5) + 3 * (y >> 5) : 0),
    "a noisy classification": () => Math.floor(5 * random()),
  };
  for (const [name, shade] of Object.entries(labels)) assert.ok(!isBlended(shade), name);
});

test("with no calibration in the fixed image, the moving one's is kept, and is scaled with it", () => {
  const calibrated = (resolution, unit) => row([1, 2, 3], { metadata: { placement: { resolution, unit } } });
  const [moving, double] = [calibrated([2, 4], "micron"), similarity(row([1, 2, 3]), { scale: 2 })];
  for (const [onto, resolution, unit] of [
    [row([0, 0, 0]), [1, 2], "micron"],
    [calibrated([72, 72], "inch"), [1, 2], "micron"],
    [calibrated([5, 5], "nm"), [5, 5], "nm"],
  ]) {
    assert.deepEqual(warp(moving, double, { onto }).metadata.placement, { resolution, unit });
  }
});

test("expand makes the canvas hold both images", () => {
  const { width, height, origin, data } = warp(row([10, 20, 30]), shift(2, -1), {
    width: 2,
    height: 1,
    expand: true,
  });
  assert.deepEqual([width, height, origin], [4, 2, [-2, 0]]);
  assert.deepEqual([...data], [NaN, NaN, NaN, NaN, 10, 20, 30, NaN]);
  const toHorizon = [
    [1, 0, 0],
    [0, 1, 0],
    [1, 0, 1],
  ];
  assert.throws(() => warp(row([10, 20, 30]), toHorizon, { expand: true }), /reaches the horizon/);
});

test("a whole shift copies exactly, and no data does not spread", () => {
  assert.deepEqual([...warp(row([1, 2, NaN, 4]), shift(1, 0)).data], [2, NaN, 4, NaN]);
  assert.deepEqual([...warp(row([1, 2, NaN, 4]), shift(1, 0), { fill: -1 }).data], [2, -1, 4, -1]);
});

test("keeps the channels, and a transparent pixel lends no colour", () => {
  const result = warp(row([10, 20, 30, 200, 99, 99, 99, 0], { channels: 4 }), shift(0.25, 0), {
    width: 1,
    interpolation: "cubic",
  });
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
  assert.throws(
    () => warp(image, shift(0, 0), { interpolation: "sinc" }),
    /interpolation is "sinc".*"cubic"/,
  );
  assert.throws(() => warp(image, shift(0, 0), { fil: 0 }), /options\.fil .*not a setting/);
  assert.throws(
    () => warp(image, shift(0, 0), { fill: 300, keepType: true }),
    /options\.fill is 300.*0 to 255/,
  );
});
