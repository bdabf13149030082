// A reader's own CRF data. The masks are known, so the right labels are too.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readImage, writeImage } from "../../dist/index.js";
import { parseFragment, readLink } from "../../www/formats/link.js";
import { launch } from "../support/browser.js";
import { drop, stored } from "../support/own-files.js";
import { eventually, playground, reloaded } from "../support/lab.js";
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
  "dark red": (labels) =>
    png(Uint8Array.from(labels.flatMap((label) => [128 * label, 0, 0])), { channels: 3 }),
  "3/7": (labels) => png(Uint8Array.from(labels, (label) => 3 + 4 * label)),
};

async function ownData(t) {
  const { page, lab } = await playground(t, browser, "#lesson=data-size");
  await lab.press("Your own data");
  return { page, lab };
}

test("masks as people save them all give the same labels, whatever the order of the files", async (t) => {
  const { lab } = await ownData(t);
  const truths = [disc(10), disc(20)];
  const images = {
    "cell10.png": await photo(truths[1], 1, Uint16Array),
    "cell2.png": await photo(truths[0], 1),
  };
  const kinds = [
    ...Object.keys(MASKS).map((kind) => [kind, kind]),
    ["0/1", "0/255"],
    ["16-bit", "rgb"],
    ["0/1", "dark red"],
  ];
  for (const [first, second] of kinds) {
    await lab.pick("Pick images", images);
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

const loadDisc = async (lab) => {
  await lab.pick("Pick images", { "a.png": await photo(disc(10), 1) });
  return lab.edit(async () => lab.pick("Pick masks", { "b.png": await MASKS["3/7"](disc(10)) }));
};

async function savedErrors(lab) {
  const file = await lab.download("Save the labels");
  const { data } = await readImage(file);
  assert.equal(file.name, "new-labels.png");
  return disc(18).filter((label, at) => data[at] !== 3 + 4 * label).length / data.length;
}

test("a second set of images waits for its own masks, and the lesson's words go with its data", async (t) => {
  const { lab } = await ownData(t);
  const { config } = await loadDisc(lab);
  assert.deepEqual([config.problem.features, config.problem.inference], ["photo", "trbp"]);
  await lab.element.getByText("is about other data than these").waitFor();
  await lab.pick("Pick images", { "c.png": await photo(disc(20), 3) });
  await lab.element.getByText("c.png waits for the masks.").waitFor();
  assert.deepEqual((await lab.config()).problem.data, config.problem.data);
});

test("a new image is labelled by the chosen racer, in the masks' values, after a reload or from a file", async (t) => {
  const { page, lab } = await ownData(t);
  await loadDisc(lab);
  await lab.pick("Pick a new image", { "new.png": await photo(disc(18), 2, Uint16Array) });
  await lab.element.getByText("has learnt nothing yet").waitFor();
  await lab.step(300);
  assert.ok((await savedErrors(lab)) < 0.03);

  await stored(page, "new.png");
  const again = await reloaded(page);
  await again.press("Your own data");
  assert.ok((await savedErrors(again)) < 0.03);

  // One iteration of L-BFGS only measures the gradient, so its weights are still 0 where SGD's have moved.
  await again.press("Reset");
  await again.step(1);
  const bySgd = await savedErrors(again);
  await again.field("Racer that labels").selectOption("1");
  await again.field("new.png, as L-BFGS labels it").waitFor();
  assert.notEqual(await savedErrors(again), bySgd);

  await again.press("Share");
  const file = await again.download("Save experiment");
  const other = await playground(t, browser, "#lesson=data-size");
  await other.lab.edit(() => drop(other.lab, { "saved.json": file }));
  await other.lab.press("Your own data");
  await other.lab.step(300);
  await other.lab.pick("Pick a new image", { "new.png": await photo(disc(18), 2) });
  assert.ok((await savedErrors(other.lab)) < 0.03);
});

test("dropped files are sorted into images and masks, and a bad one costs no good one", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=data-size");
  const named = async (make) =>
    Object.fromEntries(await Promise.all([10, 14, 18].map(async (x) => [`${x}.png`, await make(disc(x))])));
  await drop(lab, { ...(await named((labels) => photo(labels, 1))), "notes.txt": "not an image" });
  await lab.refusal(/notes.txt/);
  await lab.element.getByText("3 images wait for the masks.").waitFor();
  const { config } = await lab.edit(async () => drop(lab, await named(MASKS["0/255"])));
  assert.deepEqual([...config.problem.data.labels[2]], disc(18));
});

test("colour images keep their channels, and 255 in a mask is not labelled", async (t) => {
  const { lab } = await ownData(t);
  const colours = disc(10).flatMap((label, at) => [200 * label, at % 50, 90]);
  const partial = disc(10).map((label, at) => (at % 7 === 0 ? 255 : label));
  const files = {
    "x.png": await png(Uint8Array.from(colours), { channels: 3 }),
    "x_gt.png": await png(Uint8Array.from(partial)),
  };
  const { data, labelCount } = (await lab.edit(() => drop(lab, files))).config.problem;
  assert.deepEqual([data.channels, labelCount, [...data.labels[0]]], [3, 2, partial]);
});

test("a painted shape outlasts a reload, becomes the truth, and travels in the address", async (t) => {
  const { page, lab: first } = await ownData(t);
  await first.press("Train on it");
  await first.refusal(/Paint something first/);
  await first.element.locator(".painter").focus();
  for (let stroke = 0; stroke < 4; stroke++) await page.keyboard.press("Shift+ArrowRight");
  const painted = (lab) => lab.element.getByLabel("Your shape, with 21 pixels painted").waitFor();
  await painted(first);

  await first.button("Undo").waitFor();
  const lab = await reloaded(page);
  await lab.press("Your own data");
  await painted(lab);
  const { config } = await lab.edit(() => lab.press("Train on it"));
  assert.equal(config.problem.data.shape.filter((label) => label === 0).length, 3 * 7);
  // The address is also rewritten after the reload, so a change alone does not show that it has the shape.
  await eventually(async () => {
    const inAddress = await readLink(parseFragment(new URL(page.url()).hash).value);
    assert.ok(inAddress.config.problem.data.shape);
  });
  const { lab: linked } = await playground(t, browser, new URL(page.url()).hash);
  assert.deepEqual(await linked.config(), config);
  await linked.press("Your own data");
  await painted(linked);
});
