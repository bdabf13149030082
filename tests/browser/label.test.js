// "Label my images". The images are drawn from their true labels.

import assert from "node:assert/strict";
import { test } from "node:test";
import { csvParse } from "d3-dsv";
import { init, loadSegmenter, writeImage } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { drag, eventually, playground, reloaded } from "../support/lab.js";
import { labelled, worstOverlap } from "../support/labelled.js";
import { drop, stored } from "../support/own-files.js";

const browser = await launch();
await init();
const SIZE = { width: 120, height: 120 };
const disc = (across) => (x, y) => Number(Math.hypot(x - across, y - 60) < 25);
const [first, second] = [60, 40].map((across) =>
  labelled({ ...SIZE, seed: across }, disc(across), (label) => 70 + 90 * label),
);
const png = async (data) => (await writeImage({ ...SIZE, data: Uint8Array.from(data) })).bytes;
const images = { "a.png": await png(first.image.data), "b.png": await png(second.image.data) };
const READY = /Paint where it is wrong/;

async function opened(t) {
  const { page, lab } = await playground(t, browser);
  await lab.press("Label my images");
  await lab.text("Drop images or a folder here");
  return { page, lab };
}

test("two strokes label a folder, outlast a reload, and are saved", async (t) => {
  const { page, lab: before } = await opened(t);
  await drop(before, { ...images, "broken.png": "not an image" });
  await before.refusal(/broken\.png/);
  const canvas = before.element.locator("canvas.painting");
  await before.text("Paint a stroke of Object");
  await drag(page, canvas, [0.5, 0.32], [0.5, 0.68]);
  await before.text("Now choose Background");
  await before.press("Background");
  await drag(page, canvas, [0.5, 0.02], [0.5, 0.26]);
  await before.text(READY);
  await before.press("Undo");
  await before.text("Now choose Background");
  await before.press("Redo");
  await before.field("Name of label 1").fill("Cell");
  await stored(page, "Cell");

  page.on("dialog", (dialog) => dialog.accept());
  const lab = await reloaded(page);
  await lab.text(READY);
  const model = loadSegmenter(await lab.download("Save the model"));
  assert.ok(worstOverlap(model.predict(second.image).labels, second.truth) > 0.85);
  const rows = csvParse(String(await lab.download("Save the areas")).slice(1));
  assert.deepEqual(
    rows.map(({ image, name }) => `${image} ${name}`),
    ["a.png Background", "a.png Cell", "b.png Background", "b.png Cell"],
  );
  const archive = await lab.download("Save the masks");
  for (const name of ["masks/b-labels.png", "strokes/a-strokes.png", "areas.csv", "labelling.model"])
    assert.ok(archive.includes(name), name);
});

test("Undo and a reload show the image that was painted", async (t) => {
  const { page, lab: before } = await opened(t);
  await drop(before, images);
  await before.text("Paint a stroke of Object");
  await drag(page, before.element.locator("canvas.painting"), [0.5, 0.32], [0.5, 0.68]);
  await before.text("Now choose Background");
  await before.press("Next image");
  await before.text("2 of 2");
  await before.press("Undo");
  await before.text("1 of 2");
  await before.press("Next image");
  await before.text("Paint a stroke of Object");
  await eventually(async () => {
    await drag(page, before.element.locator("canvas.painting"), [0.4, 0.32], [0.4, 0.68]);
    assert.match(await before.field("Image").innerText(), /b\.png \(painted\)/);
  });
  await before.field("Name of label 1").fill("Cell");
  await stored(page, "Cell");
  page.on("dialog", (dialog) => dialog.accept());
  await (await reloaded(page)).text("2 of 2");
});

test("two files of one name and size are both taken", async (t) => {
  const { lab } = await opened(t);
  const tiff = async ({ image }) => (await writeImage({ ...image, metadata: { format: "tiff" } })).bytes;
  const [one, other] = [await tiff(first), await tiff(second)];
  const length = Math.max(one.length, other.length);
  await drop(lab, { "img.tif": Buffer.concat([one], length) });
  await lab.text("1 of 1");
  await drop(lab, { "img.tif": Buffer.concat([other], length) });
  await lab.text("1 of 2");
});

test("a mask trains the model, which finds the image that is unlike it", async (t) => {
  const { lab } = await opened(t);
  const odd = labelled(
    { ...SIZE, noise: 30 },
    () => 0,
    () => 120,
  ).image.data;
  await drop(lab, {
    ...images,
    "a_mask.png": await png(first.truth.map((label) => 255 * label)),
    "odd.png": await png(odd),
  });
  await lab.text(READY);
  await lab.text("1 of 3");
  await lab.press("Go to the least sure image");
  await lab.text("3 of 3");
  await lab.text("Red shows where the model is unsure");
  await lab.press("Remove this file");
  await lab.text("2 of 2");

  const saved = await lab.download("Save the model");
  await lab.press("Start afresh");
  await lab.text("Drop images or a folder here");
  await drop(lab, { "cut.model": saved.subarray(0, 400) });
  await lab.refusal(/cut\.model: the model is damaged/);
  await drop(lab, { ...images, "cells.model": saved });
  await lab.text("Labelled by cells.model");
  await lab.press("Cut out one object");
  await lab.button("Save the cut-out").waitFor();
});
