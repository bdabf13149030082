// Measures in Chromium how soon new labels are drawn after a stroke. bench/label.py measures labelling natively.
//
//   node bench/label.js

import { setTimeout as sleep } from "node:timers/promises";
import { init, writeImage } from "../dist/index.js";
import { PLAYGROUND, drag, labIn } from "../tests/support/lab.js";
import { labelled } from "../tests/support/labelled.js";
import { drop } from "../tests/support/own-files.js";
import { inChromium } from "./chromium.js";
import { median, runAlone } from "./timing.js";

/** @import { Row } from "./timing.js" */

const SIDE = 512;
const TIMED_STROKES = 5;
const LAST_PICTURE_MS = 1500;
const READY = /Paint where it is wrong/;

/** A disc in so much noise that every stroke changes some labels. @type {(channels: number, seed: number) => Promise<Uint8Array>} */
async function discFile(channels, seed) {
  const isDisc = (x, y) => Number(Math.hypot(x - SIDE / 2, y - SIDE / 2) < SIDE / 4);
  const shape = { width: SIDE, height: SIDE, channels, seed, noise: 30 };
  const { image } = labelled(shape, isDisc, (label) => 110 + 15 * label);
  return (await writeImage({ ...image, data: Uint8Array.from(image.data) })).bytes;
}

/** Runs in the page. It notes when a stroke ends, and when each picture of labels is first drawn. */
function watch() {
  const { drawImage } = CanvasRenderingContext2D.prototype;
  const drawn = new Map();
  let lifted = 0;
  addEventListener("pointerup", () => (lifted = performance.now()), true);
  CanvasRenderingContext2D.prototype.drawImage = function (picture, ...place) {
    // Only the labels are drawn half transparent.
    if (this.globalAlpha < 1 && !drawn.has(picture)) drawn.set(picture, performance.now());
    drawImage.call(this, picture, ...place);
  };
  /** How long after the last stroke each picture came that differs from the one before it. */
  window.delays = () => {
    const all = [...drawn].map(([picture, time]) => {
      const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
      context.drawImage(picture, 0, 0);
      return { time, pixels: context.getImageData(0, 0, picture.width, picture.height).data };
    });
    [...drawn.keys()].slice(0, -1).forEach((picture) => drawn.delete(picture));
    const isNew = ({ time, pixels }, at) =>
      time > lifted && pixels.some((value, place) => value !== all[at - 1]?.pixels[place]);
    return all.filter(isNew).map(({ time }) => time - lifted);
  };
}

/** Runs in the page. It makes a promise for the end of the next training, which may be too brief to poll for. */
function expectTraining({ shadowRoot }) {
  const advice = shadowRoot.querySelector(".label-advice");
  let hasBegun = false;
  window.trained = new Promise((resolve) =>
    new MutationObserver(() => {
      if (advice.textContent.includes("Learning")) hasBegun = true;
      else if (hasBegun) resolve();
    }).observe(advice, { characterData: true, childList: true, subtree: true }),
  );
}

/**
 * @param {import("playwright-core").Browser} browser
 * @param {number} channels
 * @param {number} count How many images are painted.
 * @returns {Promise<Row[]>}
 */
async function afterStroke(browser, channels, count) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.addInitScript(watch);
  await page.goto(PLAYGROUND);
  const lab = await labIn(page);
  await lab.press("Label my images");
  const files = {};
  for (let seed = 1; seed <= count; seed++) files[`${seed}.png`] = await discFile(channels, seed);
  await drop(lab, files);
  await lab.text("Paint a stroke of Object");
  const canvas = lab.element.locator("canvas.painting");
  for (let at = 0; at < count; at++) {
    if (at > 0) await lab.press("Next image").then(() => lab.text(READY));
    await lab.press("Object");
    await drag(page, canvas, [0.5, 0.3], [0.5, 0.7]);
    await lab.press("Background");
    await drag(page, canvas, [0.5, 0.02], [0.5, 0.2]);
    await lab.text(READY);
  }
  const runs = [];
  for (let stroke = 0; stroke <= TIMED_STROKES; stroke++) {
    await lab.element.evaluate(expectTraining);
    await drag(page, canvas, [0.4, 0.8 + 0.03 * stroke], [0.6, 0.8 + 0.03 * stroke]);
    await page.evaluate(() => window.trained);
    // The last picture follows the end of training.
    await sleep(LAST_PICTURE_MS);
    runs.push(await page.evaluate(() => window.delays()));
  }
  await page.close();
  const work = `${SIDE} × ${SIDE} × ${channels}, ${count} painted`;
  const row = (name, at) => ({
    work: `${work}: from a stroke to the ${name} picture`,
    ms: median(runs.slice(1).map((delays) => ({ ms: delays.at(at) }))),
    check: "its labels differ from those before",
  });
  return [row("first new", 0), row("last", -1)];
}

/** @returns {Promise<Row[]>} */
export async function benchLabelPage() {
  await init();
  return inChromium(async (browser) => [
    ...(await afterStroke(browser, 1, 1)),
    ...(await afterStroke(browser, 3, 1)),
    ...(await afterStroke(browser, 3, 4)),
  ]);
}

await runAlone(import.meta.url, benchLabelPage);
