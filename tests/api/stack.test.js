// `registerStack`. The movies are drawn from formulas, so their motions are known.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, readImages, registerStack, warp, warpStack, writeImage } from "../../dist/index.js";
import { correlation, draw, errorOf, landscape, movieOf, normals } from "../support/pictures.js";

await init();
const SIZE = { width: 128, height: 112 };
const [scene, another] = [landscape(1), landscape(2)];

/** Checks that exactly the `flagged` frames have no match, and gives the median error of the others. */
function medianError(results, matrices, flagged = []) {
  assert.deepEqual(
    [...results.keys()].filter((at) => results[at].status !== "aligned"),
    flagged,
  );
  const errors = results.flatMap(({ matrix }, at) => (matrix ? errorOf(matrix, matrices[at], SIZE) : []));
  errors.sort((a, b) => a - b);
  assert.ok(errors.at(-1) < 2, `a frame is ${errors.at(-1)} px off`);
  return errors[errors.length >> 1];
}

test("a noisy movie is aligned, and frames that cannot be are flagged and spoil no other", () => {
  const { frames, matrices } = movieOf(scene, SIZE, { count: 32, noise: 40 });
  frames[5].data.fill(7);
  [frames[9], frames[28]] = [draw(SIZE, another), draw(SIZE, normals(3))];
  const progress = [];
  const results = registerStack(frames, { onProgress: (done) => progress.push(done) });
  assert.ok(medianError(results, matrices, [5, 9, 28]) < 0.2);
  assert.deepEqual(
    [results[5].reason, results[9].reason, results[1].model],
    ["blank", "unrelated", "translation"],
  );
  assert.deepEqual(
    [results[0].matrix, progress.length, progress.at(-1)],
    [matrices[0].map((row) => row.map((one) => one + 0)), 32, 1],
  );
});

test("frames that are too noisy to match one another match their mean", () => {
  // The noise has over twenty times the variance of the scene.
  const { frames, matrices } = movieOf(scene, SIZE, { count: 24, noise: 150, drift: 0.7 });
  assert.ok(correlation(frames[0].data, draw(SIZE, scene).data) < 0.25);
  assert.ok(medianError(registerStack(frames), matrices) < 1);
});

test("a scene that fades into another is followed, and so is a view that leaves the first", () => {
  const fading = (x, y, at) => scene(x, y) * Math.cos(at / 20) + another(x, y) * Math.sin(at / 20);
  const faded = movieOf(fading, SIZE, { count: 32, noise: 5 });
  assert.ok(medianError(registerStack(faded.frames), faded.matrices) < 0.2);
  const panned = movieOf(scene, SIZE, {
    count: 30,
    noise: 10,
    more: (at) => ({ shift: [7.3 * at, -2.1 * at] }),
  });
  assert.ok(medianError(registerStack(panned.frames), panned.matrices) < 0.2);
});

test("errors do not add up where part of the scene stays, and are reported where none does", () => {
  const scenes = [3, 4, 5, 6, 7].map((seed) => landscape(seed));
  const morph = (x, y, at) => {
    const [k, angle] = [Math.floor(at / 12), ((at % 12) * Math.PI) / 24];
    return (scenes[k](x, y) - 128) * Math.cos(angle) + (scenes[k + 1](x, y) - 128) * Math.sin(angle);
  };
  const partly = movieOf((x, y, at) => 0.7 * scene(x, y) + morph(x, y, at), SIZE, { count: 48, noise: 5 });
  assert.ok(medianError(registerStack(partly.frames), partly.matrices) < 0.2);
  const { frames, matrices } = movieOf(morph, SIZE, { count: 48, noise: 25 });
  const results = registerStack(frames);
  // A normal error in two dimensions is over three times its root mean square once in 8000 times.
  for (const [at, { matrix, residual }] of results.entries()) {
    assert.ok(errorOf(matrix, matrices[at], SIZE) <= 3 * residual + 1e-9, `frame ${at}`);
  }
  assert.ok(results[47].residual > 2 * results[1].residual);
});

test("frames that move behind a strong pattern are aligned or flagged, and still ones are aligned", () => {
  const pattern = draw(SIZE, normals(9)).data;
  const run = (pace) => {
    const more = (at) => ({ shift: [4 * pace * at, -3 * pace * at] });
    const { frames, matrices } = movieOf(scene, SIZE, { count: 4, noise: 8, more });
    for (const { data } of frames) pattern.forEach((offset, k) => (data[k] += 130 * offset));
    return registerStack(frames).map(
      ({ matrix, reason }, at) => reason ?? errorOf(matrix, matrices[at], SIZE),
    );
  };
  for (const one of run(1)) assert.ok(one === "ambiguous" || one < 2, `${one}`);
  for (const one of run(0)) assert.ok(one < 0.1, `${one}`);
});

test("hot pixels do not hold the frames still", () => {
  const { frames, matrices } = movieOf(scene, SIZE, { count: 10, noise: 15, drift: 2 });
  for (const { data } of frames) for (let k = 0; k < 40; k++) data[(k * 7919) % data.length] = 3000;
  assert.ok(medianError(registerStack(frames), matrices) < 0.1);
});

test("the model grows to fit slow turns and sudden ones, unless one is given", () => {
  const slow = movieOf(scene, SIZE, { count: 12, noise: 5, more: (at) => ({ degrees: 0.6 * at }) });
  const results = registerStack(slow.frames);
  assert.ok(medianError(results, slow.matrices) < 0.1);
  assert.equal(results[11].model, "rigid");
  assert.equal(
    registerStack(slow.frames.slice(0, 4), { model: "translation" })[3].motion.degreesClockwise,
    0,
  );
  const sudden = movieOf(scene, SIZE, { count: 4, noise: 3, more: (at) => ({ degrees: 70 * at }) });
  assert.ok(medianError(registerStack(sudden.frames), sudden.matrices) < 0.1);
});

test("any frame can be the reference, and a blank one hands that on to its neighbour", () => {
  const { frames, matrices } = movieOf(scene, SIZE, {
    count: 9,
    noise: 5,
    more: (at) => ({ shift: [1.3 * (at - 6), 0] }),
  });
  assert.ok(medianError(registerStack(frames, { reference: 6 }), matrices) < 0.05);
  frames[5].data.fill(0);
  assert.ok(medianError(registerStack(frames.slice(5), { reference: 0 }), matrices.slice(5), [0]) < 0.05);
});

test("the channels of a frame all get the motion of one, and the stack is saved with its axes", async () => {
  const { frames, matrices } = movieOf(scene, SIZE, { count: 4, drift: 3 });
  const metadata = {
    axes: [
      ["T", 4],
      ["C", 2],
    ],
  };
  const dark = { ...SIZE, data: new Float32Array(SIZE.width * SIZE.height), metadata };
  const pages = await readImages((await writeImage(frames.flatMap((frame) => [dark, frame]))).bytes);
  const results = registerStack(pages, { channel: 1 });
  assert.ok(
    medianError(
      results,
      matrices.flatMap((matrix) => [matrix, matrix]),
    ) < 0.05,
  );
  const saved = await readImages((await writeImage(pages.map((page, at) => warp(page, results[at])))).bytes);
  const middle = ({ data }) => data.slice(50 * SIZE.width + 20, 50 * SIZE.width + 100);
  assert.ok(correlation(middle(saved[7]), middle(frames[0])) > 0.999);
  assert.deepEqual(saved[0].metadata.axes, metadata.axes);
});

test("names what is wrong with its input, and takes the smallest stacks", () => {
  const frame = draw(SIZE, scene);
  assert.throws(() => registerStack(frame), /frames is an object, but must be a list/);
  assert.throws(() => registerStack([]), /frames is 0 frames/);
  assert.throws(() => registerStack(Array(70000).fill(frame)), /70000 frames.*limit of 65536/);
  assert.throws(() => registerStack([frame, null]), /frames\[1\] is null/);
  assert.throws(() => registerStack([frame], { reference: 1 }), /options\.reference is 1/);
  assert.throws(() => registerStack([frame], { channel: 1 }), /options\.channel is 1/);
  assert.throws(() => registerStack([frame], { axes: "T, Z=2" }), /options\.axes is "T, Z=2".*the 1 pages/);
  assert.equal(registerStack([frame])[0].status, "aligned");
  for (const [width, height] of [
    [1, 1],
    [2, 1],
    [3, 40],
    [300, 2],
    [7, 7],
  ]) {
    const tiny = [scene, another, scene].map((one) => draw({ width, height }, one));
    for (const options of [{}, { model: "deformable" }, { axes: "T, Z=2" }, { axes: "Z" }])
      assert.equal(registerStack([...tiny, frame], options).length, 4);
  }
});

test("warpStack resamples every frame of a mask as a mask, even one that alone looks like a picture", () => {
  const size = { width: 64, height: 48 };
  const mask = (side) => ({
    ...size,
    data: Uint8Array.from(draw(size, (x, y) => (10 * (((x / side) | 0) + 7 * ((y / side) | 0))) % 250).data),
  });
  const frames = [mask(16), mask(1), mask(16), mask(16)];
  const results = frames.map(() => ({
    ...size,
    matrix: [
      [1, 0, 0.4],
      [0, 1, 0.4],
      [0, 0, 1],
    ],
  }));
  assert.ok(warp(frames[1], results[1]).data.some((value) => value % 10 > 0));
  assert.ok(!warpStack(frames, results)[1].data.some((value) => value % 10 > 0));
});
