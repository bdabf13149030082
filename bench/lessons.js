// Measures in Chromium how soon a drag is drawn, and how long a class's homework takes to check.
//
//   node bench/lessons.js

import assert from "node:assert/strict";
import { PLAYGROUND, labIn } from "../tests/support/lab.js";
import { inChromium } from "./chromium.js";
import { median, runAlone } from "./timing.js";

/** @import { Browser } from "playwright-core" */
/** @import { Row } from "./timing.js" */

const MOVES = 60;
const HAND_INS = 300;

/**
 * From a move of the pointer until the whole new race is in the page and laid out. The browser paints it at its
 * next frame.
 * @param {Browser} browser
 * @param {string} lesson
 * @returns {Promise<Row>}
 */
async function redraw(browser, lesson) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.goto(`${PLAYGROUND}#lesson=${lesson}`);
  const lab = await labIn(page);
  const { x, y, width, height } = await lab.element.locator(".grabbable").first().boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await lab.edit(() => page.mouse.down());
  await lab.element.evaluate((lab) => {
    let moved = 0;
    lab.times = [];
    addEventListener("pointermove", () => (moved = performance.now()), true);
    // A canvas is cleared just before it is painted, in the same task.
    const context = lab.shadowRoot.querySelector(".panel .plot canvas[role=img]").getContext("2d");
    const clear = context.clearRect.bind(context);
    context.clearRect = (...box) => {
      const since = moved;
      if (since) queueMicrotask(() => lab.times.push({ ms: performance.now() - since }));
      moved = 0;
      clear(...box);
    };
  });
  for (let move = 1; move <= MOVES; move++) {
    await page.mouse.move(x + width / 2 + 50 * Math.cos(move / 5), y + height / 2 + 50 * Math.sin(move / 5));
    await page.waitForFunction((count) => document.querySelector("descent-lab").times.length >= count, move);
  }
  const times = await lab.element.evaluate((lab) => lab.times);
  await page.close();
  const slow = times.map(({ ms }) => ms).sort((a, b) => a - b)[Math.floor(0.9 * MOVES)];
  return {
    work: `A drag in ${lesson}, until redrawn`,
    ms: median(times),
    check: `90% within ${slow.toFixed(0)} ms`,
  };
}

/**
 * Hand-ins of a registration race of 1000 iterations, each with its own step. A tenth have moved the start.
 * @param {Browser} browser
 * @returns {Promise<Row>}
 */
async function checking(browser) {
  const config = (/** @type {number} */ stepSize, problem = {}) => ({
    seed: 1,
    problem: { kind: "registration", images: "satellite", ...problem },
    optimizers: [{ kind: "sgd", stepSize }],
  });
  const lesson = {
    title: "Steps",
    config: config(1),
    length: 1000,
    controls: ["stepSize"],
    homework: { goal: 2 },
  };
  const handIn = (/** @type {number} */ at) => ({
    format: "descent-lab",
    version: 2,
    config: config(1 + at / 5, at % 10 ? {} : { start: [1, 1, 0, 1] }),
  });
  const files = Array.from({ length: HAND_INS }, (_, at) => [`${at}.json`, JSON.stringify(handIn(at))]);
  const page = await browser.newPage();
  await page.goto(`${PLAYGROUND}#check`);
  const lab = await labIn(page);
  await lab.pick("Add hand-ins", Object.fromEntries(files));
  const began = performance.now();
  await lab.pick("Pick the assignment", { "steps.md": `---\n${JSON.stringify(lesson)}\n---\n` });
  await page.getByRole("progressbar").waitFor();
  await lab.element.getByText(`${HAND_INS} of ${HAND_INS} done`).waitFor({ timeout: 600_000 });
  const ms = performance.now() - began;
  const check = (await lab.element.locator(".marks .row span").first().textContent()).trim();
  assert.match(check, /30 breach/);
  await page.close();
  return { work: `Checking ${HAND_INS} hand-ins`, ms, check };
}

/** @returns {Promise<Row[]>} */
export function benchLessons() {
  return inChromium(async (browser) => [
    await redraw(browser, "valley"),
    await redraw(browser, "grab"),
    await checking(browser),
  ]);
}

await runAlone(import.meta.url, benchLessons);
