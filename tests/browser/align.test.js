// "Align my images". The pairs are drawn from a formula, so their motion is known.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readImage, writeImage } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { fixture } from "../support/files.js";
import { frames, playground } from "../support/lab.js";
import { draw, errorOf, landscape, pairOf, similarity } from "../support/pictures.js";

const browser = await launch();
const SIZE = { width: 240, height: 180 };
const TRUTH = similarity(SIZE, { degrees: 100, scale: 1.1, shift: [6, -4] });

/** As a PNG in 16-bit colour, whose green is 200 times the grey. */
async function png({ width, height, data }) {
  const colour = Uint16Array.from([...data].flatMap((grey) => [100 * grey, 200 * grey, 5000]));
  return (await writeImage({ width, height, channels: 3, data: colour })).bytes;
}

const pair = pairOf(landscape(1, 8), SIZE, TRUTH);
const [fixed, moving] = await Promise.all(pair.map(png));

/** Drops or pastes files. */
function give(lab, type, files) {
  const listed = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]);
  return lab.element.locator(".align").evaluate(
    (target, [type, listed]) => {
      const data = new DataTransfer();
      for (const [name, bytes] of listed)
        data.items.add(new File([Uint8Array.from(atob(bytes), (char) => char.charCodeAt(0))], name));
      const options = {
        bubbles: true,
        cancelable: true,
        composed: true,
        dataTransfer: data,
        clipboardData: data,
      };
      target.dispatchEvent(new (type === "drop" ? DragEvent : ClipboardEvent)(type, options));
    },
    [type, listed],
  );
}

const verdict = (lab, pattern) => lab.element.locator(".verdict", { hasText: pattern }).waitFor();

test("two dropped files are aligned and saved in their own colour and depth, with no request", async (t) => {
  const { page, lab } = await playground(t, browser, "#align");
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

  const seen = new Set([await lab.picture(".viewer :last-child")]);
  const changes = [
    ...["Blink", "Checkerboard", "Difference"].map((mode) => () => lab.press(mode)),
    () => lab.field("Zoom").fill("0.5"),
  ];
  for (const change of changes) {
    await change();
    while (seen.has(await lab.picture(".viewer :last-child"))) await frames(page, 1);
    seen.add(await lab.picture(".viewer :last-child"));
  }

  await lab.edit(() => lab.press("Race optimizers on this pair"));
  const { problem } = await lab.config();
  const affine = await lab.edit(() => lab.field("Motion").selectOption("affine"));
  assert.deepEqual(affine.config.problem.start, [...problem.start, 0, 0]);
  const start = await lab.scores();
  await lab.element.getByText("1 − correlation").waitFor();
  await lab.playToEnd();
  (await lab.scores()).forEach((score, racer) =>
    assert.ok(score < start[racer] / 3, `${start[racer]} became ${score}`),
  );
});

test("files that cannot be read are refused with their cause, and the images stay", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  await give(lab, "paste", { "a.png": fixed });
  await lab.element.getByText("a.png").waitFor();
  await lab.pick("Pick the moving image", { "b.png": moving });
  await verdict(lab, /Aligned/);
  await give(lab, "drop", { "good.png": fixture("rgb.png"), "notes.png": "Dear diary" });
  await lab.refusal(/notes.png.*not an image/);
  await lab.pick("Pick the fixed image", { "cut.png": fixed.slice(0, 999) });
  await lab.refusal(/cut.png.*incomplete or damaged/);
  assert.deepEqual(await lab.element.locator(".slot b").allTextContents(), ["a.png", "b.png"]);
  assert.equal((await readImage(await lab.download("Save aligned image"))).width, SIZE.width);
});

test("a repeating pattern has no match, until it is placed by hand", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  const tile = landscape(2, 5);
  const pattern = (x, y) => tile(((x % 48) + 48) % 48, ((y % 48) + 48) % 48);
  const [a, b] = await Promise.all(
    [draw(SIZE, pattern), draw(SIZE, (x, y) => pattern(x + 57, y + 5))].map(png),
  );
  await give(lab, "drop", { "a.png": a, "b.png": b });
  await verdict(lab, /No match/);
  await lab.type("Right, px", 54);
  await lab.type("Down, px", 8);
  await lab.press("Refine from here");
  await verdict(lab, /Aligned.*shifted (57|56\.9\d|57\.0\d) px left and (5|4\.9\d|5\.0\d) px up/);
});

test("Cancel stops the work, and the next try succeeds", async (t) => {
  const { lab } = await playground(t, browser, "#align");
  await lab.button("Two kinds of MRI").evaluate(async (sample) => {
    const root = sample.getRootNode();
    sample.click();
    await new Promise((resolve) => setTimeout(resolve));
    [...root.querySelectorAll("button")].find((button) => button.textContent.trim() === "Cancel").click();
  });
  assert.equal(await lab.element.locator("progress, .verdict, .error").count(), 0);
  await lab.press("Satellite bands");
  await verdict(lab, /Aligned.* 11[78](\.\d+)?° clockwise/);
});
