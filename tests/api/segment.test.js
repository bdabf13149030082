// `segment`, on drawn scenes whose true labels are known.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init, segment } from "../../dist/index.js";
import { raceOn, saying } from "../support/races.js";

await init();

const COLOURS = [
  [70, 120, 60],
  [200, 60, 40],
  [60, 70, 190],
  [220, 200, 80],
];

/** Discs `[x, y, radius, label]` on a ground of label 0, in shares of the width. The first `painted` get a stroke. */
function scene(width, height, discs, painted = discs.length) {
  let state = 1;
  const noise = () => ((state = (state * 48271) % 2147483647) / 2147483647 - 0.5) * 60;
  const [truth, strokes] = [new Uint8Array(width * height), new Uint8Array(width * height).fill(255)];
  const data = new Uint8ClampedArray(3 * width * height);
  for (let at = 0; at < truth.length; at++) {
    const [x, y] = [(at % width) / width, Math.floor(at / width) / width];
    truth[at] = discs.find(([cx, cy, radius]) => Math.hypot(x - cx, y - cy) < radius)?.[3] ?? 0;
    for (const channel of [0, 1, 2]) data[3 * at + channel] = COLOURS[truth[at]][channel] + noise();
  }
  // Strokes one pixel thick, as the hardest to keep when the image is shrunk.
  for (const [x, y, radius, label] of [[0.5, 0.03, 0.8, 0], ...discs.slice(0, painted)]) {
    const middle = Math.round(y * width) * width + x * width;
    strokes.fill(label, middle - (radius * width) / 2, middle + (radius * width) / 2);
  }
  return { image: { width, height, channels: 3, data }, strokes: { width, height, data: strokes }, truth };
}

const wrongShare = (labels, truth) => truth.filter((label, at) => labels[at] !== label).length / truth.length;
const DISCS = [
  [0.2, 0.3, 0.12, 1],
  [0.5, 0.45, 0.15, 2],
  [0.82, 0.25, 0.1, 3],
];

test("it labels every pixel, keeps the strokes, and gives marginals that agree", () => {
  const { image, strokes, truth } = scene(150, 100, DISCS);
  strokes.data[150 * 90 + 5] = 2;
  const { labels, marginals, labelCount } = segment(image, strokes);
  assert.ok(labelCount === 4 && wrongShare(labels, truth) < 0.005);
  labels.forEach((label, at) => {
    const own = marginals.subarray(4 * at, 4 * at + 4);
    assert.ok([255, label].includes(strokes.data[at]) && own[label] === Math.max(...own));
    assert.ok(Math.abs(own.reduce((sum, share) => sum + share) - 1) < 1e-5);
  });
});

test("a large photograph is labelled at full size, more finely than its working copy could", () => {
  const { image, strokes, truth } = scene(1200, 800, DISCS);
  const { labels, marginals } = segment(image, strokes, { marginals: false });
  // The working pixels are 4.9 wide, so their blocks would misplace about a pixel all along the boundaries.
  const boundary = DISCS.reduce((sum, [, , radius]) => sum + 2 * Math.PI * radius * 1200, 0);
  assert.ok(marginals.length === 0 && wrongShare(labels, truth) * truth.length < boundary / 4);
});

test("a second object that looks the same is found without a stroke", () => {
  const { image, strokes, truth } = scene(150, 100, [DISCS[0], [0.7, 0.4, 0.15, 1]], 1);
  assert.ok(wrongShare(segment(image, strokes).labels, truth) < 0.005);
});

test("the range, the number type and the labels' numbers do not matter", () => {
  const { image, strokes } = scene(90, 60, DISCS.slice(0, 1));
  const { labels } = segment(image, strokes);
  for (const data of [Uint16Array.from(image.data, (v) => 257 * v), Array.from(image.data, (v) => v / 255)])
    assert.deepEqual(segment({ ...image, data }, strokes).labels, labels);
  const renamed = segment(image, { ...strokes, data: strokes.data.map((label) => [2, 7][label] ?? 255) });
  assert.deepEqual([renamed.labelCount, renamed.labels], [8, labels.map((label) => [2, 7][label])]);
});

test("flat, thin and partly missing images get finite answers", () => {
  for (const [width, height, value] of [
    [2, 1, 0],
    [1, 50000, 7],
    [300, 200, NaN],
  ]) {
    const strokes = new Uint8Array(width * height).fill(255, 1).fill(1, -1);
    const image = { width, height, data: new Float32Array(width * height).fill(value) };
    const { labels, marginals } = segment(image, { width, height, data: strokes });
    assert.ok(labels[0] === 0 && labels.at(-1) === 1 && marginals.every(Number.isFinite));
  }
});

test("in a race, a short line is not learned from, even where it touches a long one", () => {
  const { image } = scene(150, 100, DISCS.slice(0, 1));
  const long = [
    { label: 0, points: [100, 30, 900, 30] },
    { label: 1, points: [130, 300, 270, 300] },
  ];
  const weights = (strokes) => {
    const race = raceOn({ kind: "strokes", image, strokes }, "lbfgs");
    race.step(5);
    return race.runs[0].params;
  };
  assert.deepEqual(weights([...long, { label: 1, points: [270, 300, 315, 300] }]), weights(long));
});

test("bad strokes get an error that says what is wrong", () => {
  const { image, strokes } = scene(30, 20, DISCS);
  const mapped = (change) => () => segment(image, { ...strokes, data: strokes.data.map(change) });
  const cases = [
    [mapped(() => 255), "no labelled pixel"],
    [mapped((label) => (label === 1 ? 1 : 255)), "only one label"],
    [mapped((label) => (label === 1 ? 9 : label)), "is 9, but must be a label from 0 to 7"],
    [() => segment(image, { ...strokes, width: 20, height: 30 }), "20 × 30", "30 × 20"],
    [() => segment(image), "strokes is"],
    [() => segment(image, strokes, { margins: 1 }), "options.margins"],
  ];
  for (const [call, ...parts] of cases) assert.throws(call, saying(...parts));
});

test("a race on strokes refuses lines that are malformed or endless", () => {
  const refused = (strokes, ...parts) =>
    assert.throws(() => raceOn({ kind: "strokes", strokes }, "sgd"), saying(...parts));
  refused([{ label: 8, points: [1, 1] }], "problem.strokes[0].label is 8");
  refused([{ label: 0, points: [1, 2, 3] }], "problem.strokes[0].points", "pairs");
  refused(
    [{ label: 0, points: Array.from({ length: 4000 }, (_, at) => (at & 2 ? 1000 : 0)) }],
    "over the limit",
  );
});
