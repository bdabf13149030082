// Painting on a photograph, and the diagram of messages. The photograph is drawn here, so its labels are known.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readImage, writeImage } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { drop, stored } from "../support/own-files.js";
import { drag, eventually, playground, reloaded } from "../support/lab.js";
import { randoms } from "../support/pictures.js";

const browser = await launch();
const [WIDTH, HEIGHT] = [900, 600];

const truth = Uint8Array.from({ length: WIDTH * HEIGHT }, (_, at) =>
  Number(Math.hypot((at % WIDTH) - 450, at / WIDTH - 300) < 170),
);
const random = randoms(1);
const pixels = Uint8Array.from({ length: 3 * truth.length }, (_, at) => {
  return [70, 120, 60, 190, 60, 40][3 * truth[Math.floor(at / 3)] + (at % 3)] + 40 * random();
});
const photograph = (await writeImage({ width: WIDTH, height: HEIGHT, channels: 3, data: pixels })).bytes;

const paint = (page, lab, from, to) =>
  lab.edit(() => drag(page, lab.element.locator(".easel canvas"), from, to));

test("a dropped photograph is painted by mouse and keys, outlasts a reload, and is saved at full size", async (t) => {
  const { page, lab: first } = await playground(t, browser, "#lesson=strokes");
  await drop(first, { "notes.png": "not an image" });
  await first.refusal(/notes.png/);
  await first.edit(() => drop(first, { "ball.png": photograph }));
  await first.element.getByText("Paint a stroke on the object").waitFor();
  await first.element.locator(".easel canvas").focus();
  await first.edit(() => page.keyboard.press("Shift+ArrowLeft"));
  await first.element.getByText("Only one label is painted").waitFor();
  await first.press("Background");
  await paint(page, first, [0.1, 0.1], [0.9, 0.1]);

  await stored(page, "ball.png");
  const lab = await reloaded(page);
  assert.deepEqual(
    (await lab.config()).problem.strokes.map(({ label }) => label),
    [1, 0],
  );
  await eventually(async () => {
    const file = await lab.download("Save the mask");
    const { width, data } = await readImage(file);
    assert.deepEqual([file.name, width], ["ball-mask.png", WIDTH]);
    assert.ok(truth.filter((label, at) => data[at] !== 255 * label).length < 0.001 * truth.length);
  });
  const { data } = await readImage(await lab.download("Save the cut-out"), { color: true });
  const middle = (HEIGHT / 2) * WIDTH + WIDTH / 2;
  assert.deepEqual(
    [data[3], ...data.subarray(4 * middle, 4 * middle + 4)],
    [0, ...pixels.subarray(3 * middle, 3 * middle + 3), 255],
  );
  assert.doesNotMatch(page.url(), /#config=/, "no link carries the photograph");
});

test("a reopened experiment takes its photograph again, and keeps its strokes", async (t) => {
  const { page, lab: first } = await playground(t, browser, "#lesson=strokes");
  await first.edit(() => drop(first, { "ball.png": photograph }));
  await paint(page, first, [0.45, 0.5], [0.55, 0.5]);
  await first.press("Background");
  await paint(page, first, [0.1, 0.1], [0.9, 0.1]);
  const config = await first.config();
  const { lab } = await playground(t, browser, "#lesson=strokes");
  await lab.edit(() => lab.element.evaluate((lab, config) => void (lab.config = config), config));
  await lab.text("This is a small copy");
  await lab.pick("Use my photograph", { "ball.png": photograph });
  await lab.element.getByText("This is a small copy").waitFor({ state: "detached" });
  assert.equal((await lab.config()).problem.strokes.length, 2);
  assert.equal((await readImage(await lab.download("Save the mask"))).width, WIDTH);
});

test("on the sample, the eraser takes a label away, Undo brings it back, and a mask keeps three labels", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=strokes");
  await lab.press("Eraser");
  for (const y of [0.125, 0.165]) await paint(page, lab, [0.3, y], [0.65, y]);
  await lab.button("Object 3").waitFor({ state: "detached" });
  for (let undo = 0; undo < 2; undo++) await lab.edit(() => lab.press("Undo"));
  await lab.button("Object 3").waitFor();
  const { data } = await readImage(await lab.download("Save the mask"));
  assert.equal(new Set(data).size, 3);
});

test("a pixel's label can be fixed, and a worked message is the one that the next sweep sends", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=messages");
  const { config } = await lab.edit(() => lab.element.getByLabel("Pixel A, free").click());
  assert.deepEqual(config.problem.fixed, [0, 255, 255, 255, 255]);
  await lab.press("Work out the message from A to B");
  // A is sure to be dark, so it tells B the odds exp J to 1.
  const expected = 1 / (1 + Math.exp(-config.problem.coupling));
  await lab.element.getByRole("row", { name: `Rescaled: next message ${expected.toFixed(3)}` }).waitFor();
  await lab.step(1);
  await lab.element.locator(".message").first().getByText(expected.toFixed(2)).waitFor();
  await lab.step(3);
  await lab.element.locator(".node .wrong").first().waitFor({ state: "detached" });
});
