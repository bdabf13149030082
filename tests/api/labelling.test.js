// Training on strokes, saved models, and `descent-lab label`. Each image is drawn from its true labels.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { csvParse } from "d3-dsv";
import { decode } from "fast-png";
import { init, loadSegmenter, readImages, segment, trainSegmenter, writeImage } from "../../dist/index.js";
import { root } from "../../scripts/lib/shell.js";
import { discsAt, labelled, strokesOf, worstOverlap } from "../support/labelled.js";
import { newProject } from "../support/project.js";

await init();
const plain = (label) => 80 + 60 * label;
const [first, second] = [0, 11].map((shift) => labelled({ seed: 1 + shift }, discsAt(shift), plain));
const train = (scene, options) => trainSegmenter([scene.image], [strokesOf(scene)], { seed: 1, ...options });
const model = train(first, { names: ["Gel", "=Cell"] });

const bandOf = (shown) => (label, _x, _y, band) => 100 + (band === shown ? 60 * label : 0);
for (const [name, least, shape, labelsAt, shade] of [
  [
    "a rare label",
    0.7,
    {},
    (by) => (x, y) => Number(Math.hypot(((x + by) % 48) - 20, (y % 52) - 16) < 3),
    plain,
  ],
  [
    "lines one pixel wide",
    0.8,
    { noise: 12 },
    (by) => (x, y) => Number((x + by + (y >> 1)) % 19 === 0),
    plain,
  ],
  [
    "textures of one mean",
    0.85,
    {},
    (by) => (x) => Number((x + by) % 64 < 32),
    (label, x, y) => 100 + 30 * Math.sin(label ? 2 * x + y : 0.5 * y + 0.3 * x),
  ],
  ["the second of two bands", 0.85, { channels: 2 }, discsAt, bandOf(1)],
  ["one band of forty", 0.85, { channels: 40 }, discsAt, bandOf(29)],
  [
    "sixteen labels",
    0.75,
    { channels: 2, noise: 2 },
    (by) => (x, y) => (Math.floor((x + 2 * by) / 24) % 4) + 4 * Math.floor(y / 24),
    (label, _x, _y, band) => 40 * (band ? label >> 2 : label % 4),
  ],
]) {
  test(`strokes on one image label another: ${name}`, () => {
    const [seen, unseen] = [0, 12].map((by) => labelled({ ...shape, seed: 1 + by }, labelsAt(by), shade));
    const overlap = worstOverlap(train(seen).predict(unseen.image).labels, unseen.truth);
    assert.ok(overlap > least, String(overlap));
  });
}

test("exposure and depth do not matter", () => {
  const { labels, marginals } = model.predict(second.image);
  assert.ok(worstOverlap(labels, second.truth) > 0.9);
  labels.forEach((label, at) => assert.ok(marginals[2 * at + label] >= 0.5));
  for (const [gain, offset] of [
    [200, 3000],
    [0.1, 0],
  ]) {
    const data = second.image.data.map((value) => gain * value + offset);
    assert.ok(worstOverlap(model.predict({ ...second.image, data }).labels, labels) > 0.99);
  }
});

test("an empty image is all background, at any exposure", () => {
  for (const [gain, offset] of [
    [1, 0],
    [1, 25],
    [1, -40],
    [0.3, 0],
    [200, 0],
  ]) {
    const { image } = labelled({ width: 200, height: 200 }, () => 0, plain);
    const { labels } = model.predict({ ...image, data: image.data.map((value) => gain * value + offset) });
    assert.equal(labels.filter(Boolean).length, 0, `gain ${gain}, offset ${offset}`);
  }
  assert.ok(!model.predict(labelled({ noise: 0 }, () => 0, plain).image).labels.includes(1));
});

test("labels are found whatever their share of an image", () => {
  for (const [name, labelAt] of [
    ["one disc", (x, y) => Number(Math.hypot(x - 120, y - 70) < 9)],
    ["all but a gap", (x) => Number(Math.abs(x - 100) > 8)],
    ["all", () => 1],
  ]) {
    const { image, truth } = labelled({ width: 200, height: 200 }, labelAt, plain);
    const overlap = worstOverlap(model.predict(image).labels, truth);
    assert.ok(overlap > 0.85, `${name}: ${overlap}`);
  }
});

test("a pixel with no data has no label, and the smallest image has one", () => {
  const { labels } = model.predict({ ...second.image, data: second.image.data.with(500, NaN) });
  assert.deepEqual([labels.indexOf(255), labels.lastIndexOf(255)], [500, 500]);
  assert.ok(model.predict({ width: 1, height: 1, data: [5] }).labels[0] < 2);
});

test("a seed fixes the model, and the loss falls", () => {
  const reports = [];
  const again = train(first, { names: model.names, onProgress: (progress) => reports.push(progress) });
  assert.deepEqual(again.save(), model.save());
  assert.ok(reports.at(-1).done === 1 && reports.at(-1).loss < reports[0].loss / 2);
  assert.deepEqual(loadSegmenter(model.save()).predict(second.image), model.predict(second.image));
});

test("a model of the first format gives the marginals that it gave when it was saved", () => {
  const read = (name) => readFileSync(join(root, "tests/fixtures/segmenter-1", name));
  const isDisc = (x, y) => Number(Math.hypot((x % 32) - 16, y - 24) < 10);
  const shade = (label, x, y) => 60 + 100 * label + ((x * x + 7 * y * y) % 23);
  const { image, truth } = labelled({ width: 64, height: 48, noise: 0 }, isDisc, shade);
  const { labels, marginals } = loadSegmenter(read("discs.model")).predict(image);
  assert.ok(worstOverlap(labels, truth) > 0.95);
  JSON.parse(read("log-marginals.json")).forEach((then, at) =>
    assert.ok(Math.abs(Math.log(marginals[61 * at]) - then) < 1e-3),
  );
});

test("bad input is refused with its cause", () => {
  const text = new TextDecoder().decode(model.save());
  const strokes = strokesOf(first);
  for (const [call, message] of [
    [() => loadSegmenter(text.slice(0, 900)), /damaged/],
    [() => loadSegmenter(text.replace(/"ownWeight":[\d.]+/, '"ownWeight":9')), /damaged: its numbers/],
    [() => loadSegmenter(text.replace(/"sizes":\[\d+/, '"sizes":[4000000000')), /do not fit together/],
    [() => loadSegmenter(text.replace('"version":1', '"version":2')), /version 2, but/],
    [() => loadSegmenter("alert(1)"), /not a saved labelling model/],
    [() => model.predict(labelled({ channels: 3 }, discsAt(0), plain).image), /3 bands, but .* 1 band/],
    [() => trainSegmenter([], []), /at least one image/],
    [() => trainSegmenter([first.image], [first.truth.map((label) => 255 * label)]), /only one label, 0/],
    [() => trainSegmenter([first.image], [first.truth.with(97, 16)]), /column 1, row 1 is 16/],
    [() => trainSegmenter([first.image], [{ ...strokes, width: 48, height: 192 }]), /size of its image/],
    [() => trainSegmenter([first.image], [strokes], { sead: 1 }), /sead/],
  ])
    assert.throws(call, message);
});

test("cutting out reads every band", () => {
  for (const [channels, band] of [
    [2, 0],
    [2, 1],
    [4, 3],
    [9, 6],
  ]) {
    const scene = labelled({ channels }, discsAt(0), bandOf(band));
    assert.ok(
      worstOverlap(segment(scene.image, strokesOf(scene)).labels, scene.truth) > 0.95,
      `${band} of ${channels}`,
    );
  }
});

test("the command labels a folder, in the files' units, and goes on past a bad file", async () => {
  const project = newProject();
  const run = (...words) =>
    spawnSync(process.execPath, [join(root, "dist/command.js"), "label", ...words], {
      cwd: project.folder,
      encoding: "utf8",
    });
  const read = (name) => readFileSync(join(project.folder, name));
  const image = { ...second.image, data: Uint16Array.from(second.image.data) };
  const metadata = { format: "tiff", placement: { resolution: [2, 4], unit: "micron" } };
  mkdirSync(join(project.folder, "in"));
  project.write("cells.model", model.save());
  project.write("in/a.png", (await writeImage(image)).bytes);
  project.write("in/b.tif", (await writeImage([0, 1].map(() => ({ ...image, metadata })))).bytes);
  project.write("in/broken.png", "not an image");

  const { status, stderr } = run("cells.model", "in", "--out", "out");
  assert.ok(status === 1 && /broken\.png/.test(stderr), stderr);
  const { labels } = model.predict(image);
  assert.deepEqual(Uint8Array.from(decode(read("out/a-labels.png")).data), labels);
  assert.equal((await readImages(read("out/b-labels.tif"))).length, 2);
  const count = labels.filter(Boolean).length;
  const rows = csvParse(String(read("out/areas.csv")).slice(1)).filter(({ label }) => label === "1");
  assert.deepEqual(
    rows.map(({ name, area, unit }) => [name, Number(area), unit]),
    [
      ["'=Cell", count, "pixels"],
      ["'=Cell", count / 8, "µm²"],
      ["'=Cell", count / 8, "µm²"],
    ],
  );
  assert.match(run("cells.model", "in", "--out", "out").stderr, /exists already/);
  assert.match(run("in/a.png", "in", "--out", "other").stderr, /not a saved labelling model/);
  assert.equal(run("cells.model", "--out", "other").status, 2);
});

test("a short correcting stroke changes the cut-out only where it is", () => {
  const { image, truth } = labelled({ width: 160, height: 128 }, discsAt(0), plain);
  const strokes = { ...image, data: truth.map((label, at) => (Math.floor(at / 160) === 16 ? label : 255)) };
  strokes.data.fill(0, 160 * 32, 160 * 33);
  const before = segment(image, strokes).labels;
  strokes.data.fill(0, 160 * 112 + 140, 160 * 112 + 148);
  const after = segment(image, strokes).labels;
  const isNear = (at) => Math.hypot((at % 160) - 144, at / 160 - 112) < 14;
  assert.ok(after.every((label, at) => (isNear(at) ? label === 0 : label === before[at])));
});
