// "Align my images" with a stack. The frames are drawn from a formula, so their motions are known.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readImages, writeImage } from "../../dist/index.js";
import { give, png, unfold, verdict } from "../support/aligner.js";
import { launch } from "../support/browser.js";
import { playground } from "../support/lab.js";
import { dropFromDisk } from "../support/own-files.js";
import { correlation, draw, landscape, movieOf } from "../support/pictures.js";
import { newProject } from "../support/project.js";
import { DEPTH, volumePages } from "../support/volumes.js";

const browser = await launch();
const SIZE = { width: 240, height: 180 };

test("a movie is aligned on two workers, played, and saved with its motions", async (t) => {
  const { page, lab } = await playground(t, browser, "#align");
  const movie = movieOf(landscape(1, 6), SIZE, { count: 14, drift: 2, noise: 8 });
  const pages = movie.frames.map(({ data }, at) => ({
    ...SIZE,
    data: Uint16Array.from(data, (grey) => (at === 4 ? 0 : 1000 + 20 * grey)),
  }));
  const workers = page.workers().length;
  await give(lab, "drop", { "cells.tif": (await writeImage(pages)).bytes });
  await verdict(lab, /Aligned 13 of 14 frames/);
  assert.equal(page.workers().length, workers + 2);
  assert.match(await lab.element.locator(".flagged").innerText(), /Frame 4\s+It is blank/);
  await lab.press("Play");
  await lab.element.getByRole("img", { name: /^After: frame [3-9]/ }).waitFor();
  await lab.press("Mean of all");
  await lab.element.getByRole("img", { name: "After: the mean of the aligned frames" }).waitFor();
  assert.notEqual(
    await lab.picture(".before-after figure:first-child canvas"),
    await lab.picture(".before-after figure:last-child canvas"),
  );

  const saved = await readImages(await lab.download("Save aligned stack"));
  const middle = ({ data }) => data.slice(90 * 240 + 30, 90 * 240 + 210);
  assert.deepEqual([saved.length, saved[13].data.constructor], [14, Uint16Array]);
  assert.ok(correlation(middle(saved[13]), middle(draw(SIZE, landscape(1, 6)))) > 0.95);
  const rows = String(await lab.download("Save motions"))
    .trim()
    .split("\n")
    .map((row) => row.split(","));
  assert.ok(Math.abs(rows[14][rows[0].indexOf("shiftX")] - movie.matrices[13][0][2]) < 0.1);

  await unfold(lab, "Guide the search");
  await lab.cancel(() => lab.field("Kind of motion").selectOption("rigid"));
  await lab.press("Align");
  await verdict(lab, /Aligned 13 of 14 frames/);
});

test("many files are a stack in the order of their numbers, and a bad one is flagged in its place", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  const movie = movieOf(landscape(1, 6), SIZE, { count: 3, drift: 3 });
  const [first, second] = await Promise.all(movie.frames.map(png));
  const grey = (
    await writeImage({ ...SIZE, data: Uint16Array.from(movie.frames[2].data, (one) => 200 * one) })
  ).bytes;
  await give(lab, "drop", { "10.png": grey, "9.png": "Not an image", "2.png": second, "1.png": first });
  await verdict(lab, /Aligned 3 of 4 frames/);
  assert.match(await lab.element.locator(".flagged").innerText(), /Frame 2, 9.png.*not an image/s);
  const saved = await readImages(await lab.download("Save aligned stack"), { color: true });
  assert.deepEqual(
    saved.map(({ channels, data }) => [channels, data.some(Boolean)]),
    [
      [3, true],
      [3, true],
      [3, false],
      [3, true],
    ],
  );
});

test("a dropped folder is a stack of its images, each with all its channels, and ImageJ's points follow it", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  const movie = movieOf(landscape(1, 6), SIZE, { count: 4, more: (at) => ({ shift: [2 * at, -at] }) });
  const [project, metadata] = [
    newProject(),
    { axes: [["C", 2]], placement: { resolution: [4, 4], unit: "um" } },
  ];
  for (const folder of ["cells", "empty"]) mkdirSync(join(project.folder, folder));
  for (const [at, frame] of movie.frames.entries())
    project.write(`cells/t${8 + at}.tif`, (await writeImage(Array(2).fill({ ...frame, metadata }))).bytes);
  for (const name of ["README", "protocol.pdf", ".DS_Store"]) project.write(`cells/${name}`, "Not a frame.");

  await dropFromDisk(lab.element.locator(".welcome"), join(project.folder, "empty"));
  await lab.text(/That folder holds no files/);
  await dropFromDisk(lab.element.locator(".slot").first(), join(project.folder, "cells"));
  await verdict(lab, /Aligned all 4 frames/);
  const saved = await readImages(await lab.download("Save aligned stack"));
  assert.deepEqual(saved[7].metadata.axes, Object.entries({ T: 4, C: 2 }));

  // The scene's point (15, 15), in microns, as it is in the fourth frame.
  const points = {
    name: "Results.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(" ,X,Y,Frame\n1,16.500,14.250,4\n"),
  };
  await unfold(lab, "Use these motions elsewhere");
  const download = lab.element.page().waitForEvent("download");
  await lab.element.getByLabel("Apply to another file").setInputFiles(points);
  const row = readFileSync(await (await download).path(), "utf8")
    .trim()
    .split("\n")[1];
  for (const place of row.split(",").slice(-2)) assert.ok(Math.abs(place - 15) < 0.02, row);
});

test("the axes of a file are stated, and its volumes are aligned in depth and averaged", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  await give(lab, "drop", { "volume.tif": (await writeImage(volumePages())).bytes });
  await unfold(lab, "Guide the search");
  await lab.element.getByLabel("Order of the pages").fill(`T, Z=${DEPTH}, C=2`);
  await lab.element.getByLabel("Order of the pages").press("Enter");
  await verdict(lab, /Aligned all 32 frames.*drift in depth is up to 2 slices/);
  const saved = await readImages(await lab.download("Save aligned stack"));
  const middle = ({ data }) => data.slice(50 * 128 + 20, 50 * 128 + 100);
  assert.ok(correlation(middle(saved[4 * DEPTH]), middle(saved[0])) > 0.99);
  assert.equal((await readImages(await lab.download("Save mean"))).length, 2 * DEPTH);
});

test("landmarks are clicked, used as marked, and refined", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  const scene = landscape(1, 6);
  const images = [draw(SIZE, scene), draw(SIZE, (x, y) => scene(x - 30, y))];
  await give(lab, "drop", { "a.png": await png(images[0]), "b.png": await png(images[1]) });
  await verdict(lab, /Aligned/);
  await unfold(lab, "Guide the search");
  await lab.press("Mark landmarks");
  for (const [side, x] of [
    [0, 100],
    [1, 128],
  ]) {
    const picture = lab.element.locator(".pane > div").nth(side);
    const scale = (await picture.boundingBox()).width / SIZE.width;
    await picture.click({ position: { x: scale * x, y: scale * 60 } });
  }
  await lab.press("Use as marked");
  await verdict(lab, /Placed as you chose.*shifted 2[78][.\d]* px right/);
  await lab.press("Mark landmarks");
  await lab.press("Refine from here");
  await verdict(lab, /Aligned.*shifted 30 px right/);
});
