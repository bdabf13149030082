// `register`, on pictures drawn from formulas under known motions.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { init, mapPoints, readImage, register, warp } from "../../dist/index.js";
import { draw, errorOf, landscape, pairOf, randoms, similarity } from "../support/pictures.js";

await init();
const size = { width: 200, height: 150 };
const scene = landscape(1);
const truth = similarity(size, { degrees: 17, scale: 0.9, shift: [20, -15] });
const [fixed, moving] = pairOf(scene, size, truth);
const changed = (image, shade) => draw(image, (x, y) => shade(image.data[y * image.width + x], x, y));
const blob = (x, y, radius) => Math.exp(-(x * x + y * y) / (2 * radius * radius));

function assertAligns([a, b], matrix, tolerance, options) {
  const found = register(a, b, options);
  assert.equal(found.status, "aligned", `${found.reason}, for ${JSON.stringify(matrix)}`);
  assert.ok(found.confidence >= 0.5 && found.confidence <= 1);
  const error = errorOf(found.matrix, matrix, a);
  assert.ok(error < tolerance, `${error} px off`);
  return found;
}

function assertNoMatch([a, b], reason, options) {
  const found = register(a, b, options);
  assert.deepEqual([found.status, found.matrix, found.motion], ["no-match", null, null]);
  assert.ok(found.confidence >= 0 && found.confidence < 0.5);
  if (reason) assert.equal(found.reason, reason);
}

test("finds the paper's motion, in plain terms too, and the same every time", () => {
  const found = assertAligns([fixed, moving], truth, 0.02);
  for (const [key, value] of Object.entries({ shiftX: 20, shiftY: -15, degreesClockwise: 17, scale: 0.9 })) {
    assert.ok(Math.abs(found.motion[key] - value) < 0.01, key);
  }
  assert.deepEqual(register(fixed, moving), found);
});

test("chooses the simplest model that fits, and describes all of the motion", () => {
  const about = (rows) => {
    const [x, y] = [99.5, 74.5];
    const [top, middle, bottom] = rows.map(([a, b, c]) => [a, b, c - a * x - b * y]);
    return [
      top.map((entry, k) => entry + x * bottom[k]),
      middle.map((entry, k) => entry + y * bottom[k]),
      bottom,
    ];
  };
  // prettier-ignore
  const cases = [
    ["translation", [[1, 0, 4.3], [0, 1, -7], [0, 0, 1]], { shiftX: 4.3, stretch: 1, perspective: 1, bend: 0 }],
    ["rigid", [[0.6, -0.8, 0], [0.8, 0.6, 0], [0, 0, 1]], { degreesClockwise: 53.13, scale: 1, mirrored: 0 }],
    ["similarity", [[-0.9, 0, 0], [0, 0.9, 0], [0, 0, 1]], { degreesClockwise: 0, scale: 0.9, mirrored: 1 }],
    ["affine", [[1.1, 0.1, 0], [0.1, 1.1, 0], [0, 0, 1]], { stretch: 1.2, stretchDegrees: 45 }],
    // The y axis leans by atan 0.2.
    ["affine", [[1, 0.2, 0], [0, 1, 0], [0, 0, 1]], { shearDegrees: 11.31, shiftX: 0 }],
    // The scale of a perspective goes as its divisor to the power of −3/2.
    ["projective", [[1, 0, 0], [0, 1, 0], [1e-3, 0, 1]], { perspective: (1.0995 / 0.9005) ** 1.5 }],
  ];
  for (const [model, rows, terms] of cases) {
    const found = assertAligns(pairOf(scene, size, about(rows)), about(rows), 0.05);
    assert.deepEqual([found.model, found.motion.from, found.bendable], [model, [99.5, 74.5], false]);
    assert.ok(found.residual < 0.3);
    for (const [key, value] of Object.entries(terms)) {
      assert.ok(
        Math.abs(found.motion[key] - value) < 0.01 * (1 + value / 4),
        `${key} is ${found.motion[key]}`,
      );
    }
  }
});

test("mapPoints takes a result or a matrix, both ways, and names what is wrong", () => {
  const found = register(fixed, moving);
  const [[x, y]] = mapPoints(found, [[99.5, 74.5]]);
  assert.ok(Math.hypot(x - 119.5, y - 59.5) < 0.02);
  const [[u, v]] = mapPoints(truth, [[119.5, 59.5]], { inverse: true });
  assert.ok(Math.hypot(u - 99.5, v - 74.5) < 1e-9);
  assert.deepEqual(mapPoints(found, []), []);
  assert.throws(() => mapPoints(found, [1, 2]), /points\[0\] must be two numbers/);
  assert.throws(() => mapPoints(found, [], { invert: true }), /options\.invert/);
  assert.throws(() => mapPoints({ ...found, matrix: null }, []), /no match/);
  assert.throws(() => mapPoints({ ...found, bend: { columns: 2 } }, []), /result\.bend/);
});

test("warping by the matrix lands on the fixed image", () => {
  const { data } = warp(moving, register(fixed, moving).matrix, size);
  const misses = data.map((value, k) => Math.abs(value - fixed.data[k])).filter((miss) => miss >= 0);
  assert.ok(misses.length > 0.7 * data.length);
  assert.ok(misses.reduce((sum, miss) => sum + miss) / misses.length < 1);
});

test("finds any turn, and scales from a half to two", () => {
  const random = randoms(2);
  for (const scale of [0.5, 0.6, 0.8, 1, 1.3, 1.7, 2]) {
    const matrix = similarity(size, {
      degrees: 360 * random(),
      scale,
      shift: [20 * random(), -20 * random()],
    });
    assertAligns(pairOf(landscape(scale * 10, 6), size, matrix), matrix, 0.1);
  }
});

test("an image against itself, or a start at the truth, stays put", () => {
  for (const model of ["translation", "rigid", "similarity", "affine", "projective"]) {
    assertAligns([fixed, fixed], similarity(size, {}), 1e-3, { model });
  }
  assertAligns([fixed, moving], truth, 0.02, { start: truth });
});

test("refines a rough placement, and refuses a wrong one", () => {
  assertAligns([fixed, moving], truth, 0.02, { start: similarity(size, { degrees: 9, shift: [8, -4] }) });
  assertNoMatch([fixed, moving], null, { start: similarity(size, { degrees: 150 }) });
  assertNoMatch([fixed, moving], null, { start: similarity(size, { shift: [5000, 0] }) });
});

test("aligns smooth blobs with no corners", () => {
  const blobs = (x, y) =>
    blob(x - 60, y - 50, 14) + 0.7 * blob(x - 130, y - 70, 20) + 0.5 * blob(x - 90, y - 110, 11);
  const shift = similarity(size, { shift: [7.3, -4.6] });
  assertAligns(pairOf(blobs, size, shift), shift, 0.1);
  assertAligns(pairOf(blobs, size, truth), truth, 0.3);
  const round = pairOf((x, y) => blob(x - 100, y - 70, 18), size, shift);
  assertAligns(round, shift, 0.05, { model: "translation" });
  assertNoMatch(round, "ambiguous"); // it could have turned by any angle
});

test("finds a quarter turn of an image that is not square", () => {
  const turn = [
    [0, -1, 149],
    [1, 0, 0],
    [0, 0, 1],
  ];
  assertAligns(pairOf(scene, size, turn, { width: 150, height: 200 }), turn, 0.01);
});

test("finds a crop in a larger image, a tiny image and a strip", () => {
  const [small, large] = [
    { width: 80, height: 60 },
    { width: 640, height: 480 },
  ];
  const crop = similarity(small, { degrees: -40, shift: [420, 130] });
  assertAligns(pairOf(scene, small, crop, large), crop, 0.05);
  for (const shape of [
    { width: 32, height: 32 },
    { width: 900, height: 24 },
  ]) {
    const shift = similarity(shape, { shift: [2.5, -1.25] });
    assertAligns(pairOf(scene, shape, shift), shift, 0.1);
  }
});

test("ranges, contrast, hot pixels, frames, clouds and holes do not spoil the answer", () => {
  const cloud = landscape(9, 5);
  const framed = (value, x, y) => (Math.min(x, y, 199 - x, 149 - y) < 18 ? 0 : value);
  const spoilers = [
    (value) => value * 1e4,
    (value) => 3e-20 - value * 1e-22,
    (value) => Math.cos(value / 25),
    (value, x, y) => (x === 90 && y === 70 ? 1e30 : x === 30 && y === 30 ? Infinity : value),
    (value, x, y) => (cloud(x, y) > 140 ? 255 : value),
    (value, x, y) => (cloud(x, y) > 150 || (x * 7 + y * 13) % 31 === 0 ? NaN : value),
  ];
  for (const spoil of spoilers) assertAligns([fixed, changed(moving, spoil)], truth, 0.1);
  assertAligns([changed(fixed, framed), changed(moving, framed)], truth, 0.05);
});

test("recovers affine and projective motions, and refuses a model that cannot fit", () => {
  const affine = [
    [1.1, 0.25, -20],
    [-0.1, 0.85, 18],
    [0, 0, 1],
  ];
  const projective = [
    [1.1, 0.1, -6],
    [0.05, 1.05, -4],
    [9e-4, -6e-4, 1],
  ];
  assertAligns(pairOf(scene, size, affine), affine, 0.05, { model: "affine" });
  assertAligns(pairOf(scene, size, projective), projective, 0.05, { model: "projective" });
  assertNoMatch(pairOf(scene, size, affine), "model", { model: "similarity" });
  assertNoMatch([fixed, moving], "model", { model: "translation" });
  assertNoMatch([fixed, moving], "model", { model: "rigid" });
});

test("blank, unrelated, bent and barely overlapping images are no match", () => {
  for (const shade of [0, 7, NaN]) assertNoMatch([fixed, draw(size, () => shade)], "blank");
  assertNoMatch([fixed, draw(size, landscape(5))], "unrelated");
  assertNoMatch(pairOf(scene, size, similarity(size, { shift: [194, 0] })));
  assertNoMatch([fixed, draw(size, (x, y) => scene(x + 7 * Math.sin(y / 18), y + 7 * Math.sin(x / 22)))]);
});

test("a shared round mask, a shared caption or a near symmetry does not make a match", () => {
  const other = draw(size, landscape(5));
  const masked = (value, x, y) => (Math.hypot(x - 99.5, y - 74.5) < 70 ? value : 0);
  assertNoMatch([changed(fixed, masked), changed(other, masked)]);
  const lettering = landscape(7, 2);
  const captioned = (value, x, y) => (y < 128 ? value : lettering(x, y) > 128 ? 255 : 0);
  assertNoMatch([changed(fixed, captioned), changed(other, captioned)]);
  assertAligns([changed(fixed, captioned), changed(moving, captioned)], truth, 0.05);
  // Like a face, it is nearly symmetric, and so much like its mirror image.
  const blemishes = landscape(6);
  const folded = (x, y) => scene(Math.abs(x - 99.5), y) + 0.8 * blemishes(x, y);
  const faces = [draw(size, folded), draw(size, (x, y) => folded(199 - x, y))];
  assertNoMatch(faces, "model", { model: "similarity" });
  assert.equal(register(...faces).motion.mirrored, true);
});

test("a shared watermark makes no match, and hides none", () => {
  const large = { width: 320, height: 320 };
  const lettering = landscape(7, 2);
  const marked = (image) =>
    changed(image, (value, x, y) => (Math.abs(y - 160) < 40 && lettering(x, y) > 128 ? 255 : value));
  assertNoMatch([landscape(8, 5), landscape(9, 7)].map((scene) => marked(draw(large, scene))));
  const turn = similarity(large, { degrees: 30 });
  assertAligns(pairOf(scene, large, turn).map(marked), turn, 0.1);
});

test("unrelated pictures that share a fine lattice are no match", () => {
  // Every landscape has its finest detail on the same lattice of four pixels.
  const large = { width: 320, height: 320 };
  assertNoMatch([draw(large, scene), draw(large, landscape(2))]);
});

test("aligns a dim scene between scattered clouds on both images", () => {
  const [smooth, large] = [landscape(3, 9), { width: 260, height: 260 }];
  const turn = similarity(large, { degrees: 50, shift: [4, -7] });
  const clouded = pairOf(smooth, large, turn).map((image, k) => {
    const cloud = landscape(20 + k, 1.7);
    return changed(image, (value, x, y) => (cloud(x, y) > 146 ? 255 : 0.2 * value));
  });
  assertAligns(clouded, turn, 0.5);
});

test("aligns a few stars on a noisy sky, and faint likeness under a stronger, unrelated picture", () => {
  const random = randoms(4);
  const stars = Array.from({ length: 16 }, () => [200 * random(), 150 * random(), 60 + 200 * random()]);
  const sky = (x, y) =>
    stars.reduce((sum, [u, v, light]) => sum + light * blob(x - u, y - v, 1.4), 5 * random());
  const turn = similarity(size, { degrees: 160, shift: [6, -9] });
  assertAligns(pairOf(sky, size, turn), turn, 0.2);
  const haze = landscape(8);
  assertAligns([fixed, changed(moving, (value, x, y) => value + 1.5 * haze(x, y))], truth, 0.5);
});

test("a repeating pattern is ambiguous, until a start says which repeat is meant", () => {
  const tiles = (x, y) => scene(13 * Math.sin((x * Math.PI) / 25), 13 * Math.sin((y * Math.PI) / 25));
  const shift = similarity(size, { shift: [53, 2] });
  const pair = pairOf(tiles, size, shift);
  assertNoMatch(pair, "ambiguous");
  assertAligns(pair, shift, 0.05, { start: similarity(size, { shift: [51, 0] }) });
});

test("takes colour, ImageData and plain arrays", () => {
  const rgba = Uint8ClampedArray.from({ length: 4 * moving.data.length }, (_, k) =>
    k % 4 === 3 ? 255 : moving.data[k >> 2],
  );
  const rgb = Array.from(
    { length: 3 * fixed.data.length },
    (_, k) => fixed.data[Math.floor(k / 3)] * (k % 3),
  );
  assertAligns(
    [
      { ...size, channels: 3, data: rgb },
      { ...size, data: rgba },
    ],
    truth,
    0.02,
  );
});

test("reports rising progress, and passes on what the listener throws", () => {
  const reports = [];
  register(fixed, draw({ width: 60, height: 60 }, landscape(5)), {
    onProgress: (done) => reports.push(done),
  });
  assert.deepEqual(
    reports,
    reports.toSorted((a, b) => a - b),
  );
  assert.ok(reports.length > 5 && reports[0] >= 0 && reports.at(-1) === 1);
  assert.throws(() => register(fixed, moving, { onProgress: () => assert.fail("stop") }), /stop/);
});

test("any small image gives a verdict, never a crash or NaN", () => {
  const random = randoms(3);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const shades = [
    scene,
    random,
    (x) => x,
    (x, y) => (x + y) % 2,
    () => pick([0, 0, 0, 1, NaN, 3e38, -3e38, 1e-44]),
  ];
  const image = () =>
    draw({ width: pick([1, 2, 7, 12, 13, 16, 25, 70]), height: pick([1, 3, 11, 14, 19, 40]) }, pick(shades));
  for (let round = 0; round < 300; round++) {
    const a = image();
    const start = pick([
      null,
      null,
      [
        [1, 0, 0],
        [0, -1, 9],
        [pick([0, 0.1, -0.1]), 0, 1],
      ],
      similarity(a, { scale: pick([1e-6, 1, 50]) }),
    ]);
    const found = register(a, pick([a, image()]), {
      start,
      model: pick(["auto", "translation", "similarity", "projective", "deformable"]),
    });
    assert.equal(found.confidence >= 0.5, found.status === "aligned");
    assert.ok([found.confidence, ...(found.matrix ?? []).flat()].every(Number.isFinite));
  }
});

test("names what is wrong with its input", () => {
  const refusals = [
    [[null, moving], /fixed is null, but must be an image/],
    [[fixed, { ...moving, width: 2.5 }], /moving\.width is 2\.5/],
    [[fixed, { ...moving, height: 10 }], /moving\.data is 30000 numbers, but must be .*200 × 10 × 1/],
    [[fixed, { ...moving, channels: 0 }], /moving\.channels is 0/],
    [[fixed, { ...moving, data: "abc" }], /moving\.data is "abc"/],
    [[{ width: 2, height: 1, data: [1, null] }, moving], /fixed\.data\[1\] is null/],
    [[{ width: 1e5, height: 1e5, data: [] }, moving], /100000 × 100000 pixels.*limit/],
    [[fixed, moving, { model: "elastic" }], /options\.model is "elastic".*projective/],
    [[fixed, moving, { modle: "rigid" }], /options\.modle .*not a setting/],
    [[fixed, moving, { mask: draw({ width: 3, height: 2 }, scene) }], /options\.mask is 3 × 2 .*200 × 150/],
    [[fixed, moving, { mask: 0 }], /options\.mask is 0, but must be an image/],
    [[fixed, moving, { onProgress: 3 }], /options\.onProgress is 3, but must be a function/],
    [[fixed, moving, { start: [1, 2, 3] }], /options\.start is \[1, 2, 3\], but must be three rows/],
  ];
  for (const [input, message] of refusals) assert.throws(() => register(...input), message);
});

test("a drawing on a transparent ground aligns to a copy with a word in another colour", async () => {
  const read = (name) =>
    readImage(readFileSync(new URL(`../fixtures/drawings/${name}.png`, import.meta.url)));
  const found = register(await read("original"), await read("red-word"));
  assert.equal(found.model, "rigid");
  assert.ok(Math.abs(found.motion.degreesClockwise + 9) < 0.01);
});
