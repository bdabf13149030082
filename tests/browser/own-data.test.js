// A reader's own CRF data. The masks are known, so the right labels are too.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readImage, writeImage } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { playground } from "../support/lab.js";
import { randoms } from "../support/pictures.js";

const browser = await launch();
const [WIDTH, HEIGHT] = [30, 20];

const disc = (x) =>
  Array.from({ length: WIDTH * HEIGHT }, (_, at) =>
    Number(Math.hypot((at % WIDTH) - x, at / WIDTH - 10) < 7),
  );
const png = async (data, more) => (await writeImage({ width: WIDTH, height: HEIGHT, data, ...more })).bytes;

function photo(labels, seed, Type = Uint8Array) {
  const [random, unit] = [randoms(seed), Type === Uint8Array ? 1 : 257];
  return png(Type.from(labels, (label) => unit * Math.round(40 + 70 * label + 100 * random())));
}

const MASKS = {
  "0/1": (labels) => png(Uint8Array.from(labels)),
  "0/255": (labels) => png(Uint8Array.from(labels, (label) => 255 * label)),
  "16-bit": (labels) => png(Uint16Array.from(labels, (label) => 65535 * label)),
  rgb: (labels) =>
    png(Uint8Array.from(labels.flatMap((label) => Array(3).fill(255 * label))), { channels: 3 }),
  colours: (labels) =>
    png(Uint8Array.from(labels.flatMap((label) => (label ? [200, 30, 30] : [0, 0, 90]))), { channels: 3 }),
  "ink on clear": (labels) =>
    png(Uint8Array.from(labels.flatMap((label) => [0, 255 * label])), { channels: 2 }),
  "3/7": (labels) => png(Uint8Array.from(labels, (label) => 3 + 4 * label)),
};

async function ownData(t) {
  const { page, lab } = await playground(t, browser, "#lesson=noisy-x");
  await lab.press("Your own data");
  return { page, lab };
}

test("masks as people save them all give the same labels, whatever the order of the files", async (t) => {
  const { lab } = await ownData(t);
  const truths = [disc(10), disc(20)];
  await lab.pick("Pick images", {
    "cell10.png": await photo(truths[1], 1, Uint16Array),
    "cell2.png": await photo(truths[0], 1),
  });
  const kinds = [...Object.keys(MASKS).map((kind) => [kind, kind]), ["0/1", "0/255"], ["16-bit", "rgb"]];
  for (const [first, second] of kinds) {
    const masks = {
      "cell10_mask.png": await MASKS[second](truths[1]),
      "cell2_mask.png": await MASKS[first](truths[0]),
    };
    const { labels, observed } = (await lab.edit(() => lab.pick("Pick masks", masks))).config.problem.data;
    assert.deepEqual(
      labels.map((image) => [...image]),
      truths,
      `${first} and ${second}`,
    );
    assert.equal(observed[0][0], observed[1][0], "8 and 16 bits give one value");
  }
});

test("files that do not fit are named, and the data stays", async (t) => {
  const { lab } = await ownData(t);
  const [before, image] = [await lab.config(), await photo(disc(10), 1)];
  await lab.pick("Pick images", { "a.png": image });
  await lab.pick("Pick masks", {
    "a_mask.png": await png(Uint8Array.from(disc(10)), { width: HEIGHT, height: WIDTH }),
  });
  await lab.refusal(/a.png is 30 × 20 pixels, but its mask a_mask.png is 20 × 30/);
  await lab.pick("Pick masks", { "blurred.png": image });
  await lab.refusal(/blurred.png has more than 8 different values/);
  await lab.pick("Pick images", { "cat.png": image, "dog.png": image });
  await lab.pick("Pick masks", { "cat-mask.png": image, "fox-mask.png": image });
  await lab.refusal(/No mask is named like dog.png/);
  assert.deepEqual(await lab.config(), before);
});

test("a trained model labels a new image, and saves it with the masks' values", async (t) => {
  const { lab } = await ownData(t);
  await lab.pick("Pick images", { "a.png": await photo(disc(10), 1) });
  await lab.edit(async () => lab.pick("Pick masks", { "b.png": await MASKS["3/7"](disc(10)) }));
  await lab.step(300);
  await lab.pick("Pick a new image", { "new.png": await photo(disc(18), 2, Uint16Array) });
  const file = await lab.download("Save the labels");
  const { data } = await readImage(file);
  const wrong = disc(18).filter((label, at) => data[at] !== 3 + 4 * label).length;
  assert.ok(file.name === "new-labels.png" && wrong < 0.03 * data.length, `${wrong} pixels are wrong`);
});

test("a painted shape becomes the truth, and travels in the address", async (t) => {
  const { page, lab } = await ownData(t);
  await lab.press("Train on it");
  await lab.refusal(/Paint something first/);
  await lab.element.locator(".painter").focus();
  for (let stroke = 0; stroke < 4; stroke++) await page.keyboard.press("Shift+ArrowRight");
  const { config } = await lab.edit(() => lab.press("Train on it"));
  assert.equal(config.problem.data.shape.filter((label) => label === 0).length, 3 * 7);
  await page.waitForURL(/#config=/);
  assert.deepEqual(await (await playground(t, browser, new URL(page.url()).hash)).lab.config(), config);
});
