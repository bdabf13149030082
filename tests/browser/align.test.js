// "Align my images" with a pair. The pairs are drawn from a formula, so their motion is known.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { readImage, readImages, writeImage } from "../../dist/index.js";
import { give, png, unfold, verdict } from "../support/aligner.js";
import { launch } from "../support/browser.js";
import { fixture } from "../support/files.js";
import { drag, eventually, playground, reloaded } from "../support/lab.js";
import { stored } from "../support/own-files.js";
import {
  apply,
  correlation,
  draw,
  errorOf,
  landscape,
  pairOf,
  shift,
  similarity,
} from "../support/pictures.js";

const browser = await launch();
const SIZE = { width: 240, height: 180 };
const TRUTH = similarity(SIZE, { degrees: 100, scale: 1.1, shift: [6, -4] });

const pair = pairOf(landscape(1, 8), SIZE, TRUTH);
const [fixed, moving] = await Promise.all(pair.map(png));

const names = (lab) => lab.element.locator(".slot b").allTextContents();

/** The colour that the viewer's layers add up to, at a point given as shares of its size, once it is drawn. */
async function colourAt(lab, x, y, selector = ".viewer canvas") {
  const read = (layers, [x, y]) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    for (const layer of layers) context.drawImage(layer, x * layer.width, y * layer.height, 1, 1, 0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data];
  };
  return eventually(async () => {
    const colour = await lab.element.locator(selector).evaluateAll(read, [x, y]);
    return (assert.ok(colour[3] > 0), colour);
  });
}

test("two dropped files are aligned and saved in their own colour and depth, with no request", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  await give(lab, "drop", { "before.png": fixed, "after.png": moving });
  await verdict(lab, /Aligned.*turned (100|99\.9\d|100\.0\d)° clockwise, 1.1 times the size/);

  const file = await lab.download("Save aligned image");
  const { width, height, channels, bitDepth, data } = await readImage(file, { color: true });
  assert.deepEqual([file.name, width, height, channels, bitDepth], ["after-aligned.png", 240, 180, 4, 16]);
  const covered = [...pair[0].data.keys()].filter((at) => data[4 * at + 3] > 0);
  const error =
    covered.reduce((sum, at) => sum + Math.abs(data[4 * at + 1] / 200 - pair[0].data[at]), 0) /
    covered.length;
  assert.ok(
    covered.length > 0.55 * width * height && error < 0.3,
    `the saved pixels are ${error} grey levels off`,
  );

  const { matrix, convention } = JSON.parse(await lab.download("Save matrix"));
  assert.ok(errorOf(matrix, TRUTH, SIZE) < 0.05 && convention.includes("top-left pixel"));

  const seen = new Set([await lab.picture(".viewer .moving")]);
  const changes = [
    ...["Blink", "Checkerboard", "Difference"].map((mode) => () => lab.press(mode)),
    () => lab.field("Zoom").fill("0.5"),
  ];
  for (const change of changes) {
    await change();
    await eventually(async () => assert.ok(!seen.has(await lab.picture(".viewer .moving"))));
    seen.add(await lab.picture(".viewer .moving"));
  }

  await lab.edit(() => lab.press("Race optimizers on this pair"));
  const { problem } = await lab.config();
  const affine = await lab.edit(() => lab.field("Motion").selectOption("affine"));
  assert.deepEqual(affine.config.problem.start, [...problem.start, 0, 0]);
  const start = await lab.scores();
  await lab.text("1 − correlation");
  await lab.playToEnd();
  (await lab.scores()).forEach((score, racer) =>
    assert.ok(score < start[racer] / 3, `${start[racer]} became ${score}`),
  );
});

test("a file that cannot be read is refused with its cause, and the good one beside it is taken", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  await give(lab, "paste", { "a.png": fixed });
  await lab.pick("Pick the moving image", { "b.png": moving });
  await verdict(lab, /Aligned/);
  await give(lab, "drop", { "good.png": fixed, "notes.png": "Dear diary" });
  await lab.refusal(/notes.png.*not an image/);
  await lab.pick("Pick the fixed image", { "cut.png": fixed.slice(0, 999) });
  await lab.refusal(/cut.png.*incomplete or damaged/);
  assert.deepEqual(await names(lab), ["good.png", "b.png"]);
  assert.equal((await readImage(await lab.download("Save aligned image"))).width, SIZE.width);
});

test("a result shows only for the images and the motion that made it", async (t) => {
  const { page, lab } = await playground(t, browser, "#align");
  await lab.cancel(() => lab.press("Two kinds of MRI"));
  await lab.element.locator("progress").waitFor({ state: "detached" });
  assert.equal(await lab.element.locator(".verdict, .error").count(), 0);

  await give(lab, "drop", { "a.png": fixed, "b.png": moving });
  await verdict(lab, /Aligned/);
  await unfold(lab, "Guide the search");
  await lab.cancel(() => lab.field("Kind of motion").selectOption("translation"));
  await lab.button("Align").waitFor();
  assert.equal(await lab.element.locator(".verdict, .viewer").count(), 0);

  // After a Cancel and a refusal, the viewer still follows its controls.
  await lab.field("Kind of motion").selectOption("affine");
  await verdict(lab, /Aligned/);
  assert.equal(JSON.parse(await lab.download("Save matrix")).model, "affine");
  await lab.element.getByText("Saved b-matrix.json").waitFor();
  await lab.cancel(() => lab.press("Save aligned image"));
  await lab.pick("Pick the moving image", { "paper.pdf": "%PDF-1.7" });
  await lab.refusal(/paper.pdf.*not an image/);
  const before = await lab.picture(".viewer canvas");
  await lab.field("Zoom").fill("0.6");
  await eventually(async () => assert.ok((await lab.picture(".viewer canvas")) !== before));

  await lab.field("Kind of motion").selectOption("translation");
  await unfold(lab, "Samples");
  await lab.button("Two kinds of MRI").press("Enter");
  await verdict(lab, /Aligned.* 5[12](\.\d+)?° clockwise/);
  assert.equal(await lab.field("Kind of motion").inputValue(), "auto");
  assert.equal(await lab.element.getByText("Saved").count(), 0);
  assert.equal(await page.evaluate(() => document.activeElement.localName), "descent-lab");
});

test("a repeating pattern offers its motions, and a placement by hand outlasts a swap and a reload", async (t) => {
  const { page, lab } = await playground(t, browser, "#align");
  const tile = landscape(2, 5);
  const pattern = (x, y) => tile(((x % 48) + 48) % 48, ((y % 48) + 48) % 48);
  const [a, b] = await Promise.all(
    [draw(SIZE, pattern), draw(SIZE, (x, y) => pattern(x + 57, y + 5))].map(png),
  );
  await give(lab, "drop", { "a.png": a, "b.png": b });
  await verdict(lab, /No match.*Several motions/);
  await lab.press("Motion 2");
  await lab.press("Use this motion");
  await verdict(lab, /Aligned/);
  await lab.press("Undo");
  await verdict(lab, /No match/);

  await lab.type("Right, px", 54);
  await lab.type("Down, px", 8);
  await lab.button("Refine from here").press("Enter");
  await verdict(lab, /Aligned.*shifted (57|56\.9\d|57\.0\d) px left and (5|4\.9\d|5\.0\d) px up/);
  assert.equal(await page.evaluate(() => document.activeElement.localName), "descent-lab");
  await lab.press("Swap");
  await lab.field("Kind of motion").selectOption("translation");
  const swapped = /Aligned.*shifted (57|56\.9\d|57\.0\d) px right and (5|4\.9\d|5\.0\d) px down/;
  await verdict(lab, swapped);

  await page.waitForFunction(() =>
    Object.values(sessionStorage).some((text) => text.includes('"translation"')),
  );
  const again = await reloaded(page);
  await verdict(again, swapped);
  // Placing starts from the match, and Undo brings back what was typed.
  await again.press("Place by hand");
  const right = async () => Math.round(await again.field("Right, px").inputValue());
  assert.deepEqual([await names(again), await right()], [["b.png", "a.png"], -57]);
  await again.press("Undo");
  await eventually(async () => assert.equal(await right(), -54));
});

test("a perspective is put in words, raced as one, and carried over to a mask and to points", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  const tilted = [
    [0.95, 0.06, 4],
    [-0.03, 1.02, -3],
    [0.0006, -0.0003, 1],
  ];
  const [a, b] = await Promise.all(pairOf(landscape(3, 6), SIZE, tilted).map(png));
  await give(lab, "drop", { "a.png": a, "b.png": b });
  await verdict(lab, /Aligned.*stretched.*in perspective.*centre, \(119.5, 89.5\)/);

  await unfold(lab, "Use this motion elsewhere");
  const carried = async (name, content) => {
    const [file] = await Promise.all([
      lab.element.page().waitForEvent("download"),
      lab.pick("Apply to another file", { [name]: content }),
    ]);
    return readFile(await file.path());
  };
  const [x, y] = apply(tilted, 100, 60);
  const [, row] = String(await carried("cells.csv", `name,id,note,X,Y\n=1+1,007,NA,${x},${y}\n`))
    .trim()
    .split("\n");
  const [name, id, note, , , ...place] = row.split(",");
  assert.deepEqual([id, note], ["007", "NA"]);
  assert.ok(name === "'=1+1" && Math.hypot(place[0] - 100, place[1] - 60) < 0.1, row);
  const mask = Uint8Array.from(
    draw(SIZE, (x, y) => [0, 3, 7][(Math.floor(x / 30) + Math.floor(y / 40)) % 3]).data,
  );
  const moved = await readImage(await carried("mask.png", (await writeImage({ ...SIZE, data: mask })).bytes));
  assert.deepEqual([...new Set(moved.data)].sort(), [0, 3, 7]);
  await lab.pick("Apply to another file", { "small.png": fixture("rgb.png") });
  await lab.refusal(/small.png is 72 × 48 pixels, but must have the size of the moving image/);

  await lab.edit(() => lab.press("Race optimizers on this pair"));
  assert.equal((await lab.config()).problem.model, "projective");
  const start = await lab.scores();
  await lab.playToEnd();
  (await lab.scores()).forEach((score, racer) =>
    assert.ok(score < start[racer], `${start[racer]} became ${score}`),
  );
});

test("on an enlarged canvas, the saved image, matrix and points agree, and every page of the moving file is saved", async (t) => {
  const { page, lab } = await playground(t, browser, "#align");
  const [fixed, moving] = pairOf(landscape(3, 6), SIZE, shift(20.25, 12.25));
  const channels = [moving, { ...SIZE, data: new Float32Array(SIZE.width * SIZE.height) }];
  channels[1].data[50 * SIZE.width + 70] = 1;
  await give(lab, "drop", { "a.png": await png(fixed), "b.tif": (await writeImage(channels)).bytes });
  await verdict(lab, /Aligned/);
  await lab.element.getByLabel("Enlarge the canvas").click();
  await stored(page, "expands");
  const [, spot] = await readImages(await lab.download("Save aligned image"));
  const at = spot.data.indexOf(1);
  const place = [at % spot.width, Math.floor(at / spot.width)];
  const isNear = ([x, y], [u, v]) => Math.hypot(x - u, y - v) < 0.5;
  assert.ok(isNear(apply(JSON.parse(await lab.download("Save matrix")).matrix, ...place), [70, 50]));

  await unfold(lab, "Use this motion elsewhere");
  const download = page.waitForEvent("download");
  await lab.pick("Apply to another file", { "spot.csv": "x,y\n70,50\n" });
  const text = await readFile(await (await download).path(), "utf8");
  assert.ok(spot.width === SIZE.width + 20 && isNear(text.trim().split(",").slice(-2), place), text);
});

test("where no matrix will do, it bends the image, says so, and shows the grid", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  const [scene, size] = [landscape(4, 5), { width: 320, height: 280 }];
  const truth = draw(size, scene);
  const [a, b] = await Promise.all(
    [truth, draw(size, (x, y) => scene(x + 5 * Math.sin(y / 40), y + 5 * Math.sin(x / 45)))].map(png),
  );
  await give(lab, "drop", { "a.png": a, "b.png": b });
  await verdict(lab, /Aligned by bending.*bent by up to/);
  await colourAt(lab, 0.5, 0.5);
  const withGrid = await lab.picture(".viewer .marks");
  await lab.field("Bent grid").uncheck();
  assert.notEqual(await lab.picture(".viewer .marks"), withGrid);
  const { data } = await readImage(await lab.download("Save aligned image"));
  const middle = (pixels) => pixels.slice(140 * 320 + 30, 140 * 320 + 290);
  assert.ok(correlation(middle(data), middle(truth.data)) > 0.995);
});

test("a marked region chooses which part is matched", async (t) => {
  const { page, lab } = await playground(t, browser, "#align");
  const scene = landscape(5, 5);
  const [a, b] = await Promise.all(
    [draw(SIZE, scene), draw(SIZE, (x, y) => scene(x, y + (x < 120 ? 9 : -14)))].map(png),
  );
  await give(lab, "drop", { "a.png": a, "b.png": b });
  await verdict(lab, /./);
  await unfold(lab, "Guide the search");
  await lab.press("Mark a region");
  await drag(page, lab.element.locator(".viewer"), [0.01, 0.05], [0.48, 0.95]);
  await verdict(lab, /Aligned.*(9|8\.9\d|9\.0\d) px up/);
  await lab.field("Ignore the region, and match the rest").check();
  await verdict(lab, /Aligned.*(14|13\.9\d|14\.0\d) px down/);
});

test("the fixed image never shows through the moving one, and ink shows on a dark page", async (t) => {
  const { lab } = await playground(t, browser, "#align", { colorScheme: "dark" });
  const scene = landscape(1, 8);
  await give(lab, "drop", {
    "all.png": fixed,
    "part.png": await png(draw({ width: 150, height: 180 }, scene)),
  });
  await verdict(lab, /Aligned/);
  const [shown, under] = [
    await colourAt(lab, 0.8, 0.5),
    await colourAt(lab, 0.8, 0.5, ".viewer canvas:first-child"),
  ];
  assert.notDeepEqual(shown, under);

  // Black ink on nothing. The second drawing adds a blot where the first is empty.
  const drawing = (hasBlot) => {
    const isInk = (x, y) =>
      x < 170 ? scene(x, y + (hasBlot ? 6 : 0)) > 135 : hasBlot && Math.hypot(x - 205, y - 90) < 20;
    const data = Uint8Array.from([...draw(SIZE, isInk).data].flatMap((ink) => [0, 255 * ink]));
    return writeImage({ ...SIZE, channels: 2, data }).then(({ bytes }) => bytes);
  };
  await give(lab, "drop", { "first.png": await drawing(false), "second.png": await drawing(true) });
  await lab.element.locator(".slot b", { hasText: "second.png" }).waitFor();
  await verdict(lab, /Aligned/);
  const blot =
    0.5 +
    ((205 - 120) / 180) *
      (await lab.element.locator(".viewer").evaluate((view) => view.clientHeight / view.clientWidth));
  assert.deepEqual(
    [await colourAt(lab, blot, 0.5), await colourAt(lab, blot, 0.1)],
    [
      [0, 0, 0, 255],
      [255, 255, 255, 255],
    ],
  );
});

test("a pinch zooms, and does not throw the image sideways", async (t) => {
  const { page, lab } = await playground(t, browser, "#align", {
    viewport: { width: 360, height: 740 },
    hasTouch: true,
  });
  await give(lab, "drop", { "a.png": fixed, "b.png": moving });
  await verdict(lab, /Aligned/);
  const viewer = lab.element.locator(".viewer");
  await viewer.scrollIntoViewIfNeeded();
  const [before, { x, y, width, height }] = [
    await colourAt(lab, 0.5, 0.5, ".viewer canvas:first-child"),
    await viewer.boundingBox(),
  ];
  const session = await page.context().newCDPSession(page);
  const touch = (type, gap) => {
    const touchPoints = gap
      ? [-1, 1].map((side, id) => ({ id, x: x + width / 2 + side * gap, y: y + height / 2 }))
      : [];
    return session.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  const whole = await lab.picture(".viewer canvas");
  for (const step of [["touchStart", 30], ["touchMove", 60], ["touchMove", 120], ["touchEnd"]])
    await touch(...step);
  await eventually(async () => assert.ok((await lab.picture(".viewer canvas")) !== whole));
  assert.ok(Number(await lab.field("Zoom").inputValue()) > 0.5);
  assert.ok(Math.abs((await colourAt(lab, 0.5, 0.5, ".viewer canvas:first-child"))[1] - before[1]) < 12);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
