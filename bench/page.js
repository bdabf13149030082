// Measures the built page in Chromium: its size, its start, and how long it ever holds its own thread.
//
//   node bench/page.js

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { ensureBrowsers, find } from "../scripts/lib/browsers.js";
import { LEAN } from "../tests/support/browser.js";
import { PLAYGROUND, labIn } from "../tests/support/lab.js";
import { rendererMegabytes } from "../tests/support/memory.js";
import { landscape } from "../tests/support/pictures.js";
import { median, runAlone } from "./timing.js";

/** @import { Browser, Page } from "playwright-core" */
/** @import { Row } from "./timing.js" */

/** @param {Browser} browser */
const newPage = (browser) => browser.newPage({ viewport: { width: 1280, height: 720 } });

/**
 * The tasks of the page's thread during `work`, from Chromium's trace.
 * @param {Browser} browser
 * @param {Page} page
 * @param {() => Promise<unknown>} work
 */
async function longestTask(browser, page, work) {
  await browser.startTracing(page, { categories: ["toplevel", "__metadata"] });
  const began = performance.now();
  await work();
  const wall = performance.now() - began;
  const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
  const threads = new Set(
    traceEvents.filter(({ args }) => args?.name === "CrRendererMain").map(({ pid, tid }) => `${pid}/${tid}`),
  );
  const tasks = traceEvents.filter(
    ({ name, dur, pid, tid }) => /RunTask/.test(name) && dur && threads.has(`${pid}/${tid}`),
  );
  const times = tasks.map(({ dur }) => dur / 1000).sort((a, b) => b - a);
  return {
    ms: times[0],
    wall,
    check: `${times.filter((ms) => ms > 16).length} of ${times.length} tasks over 16 ms`,
  };
}

/**
 * @param {Browser} browser
 * @param {number} rate Chromium slows the page's thread by this factor, and not its workers.
 * @returns {Promise<Row>}
 */
async function firstPicture(browser, rate) {
  const runs = [];
  while (runs.length < 5) {
    const page = await newPage(browser);
    await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate });
    // With no workers, all the work is on the thread that is slowed.
    if (rate > 1)
      await page.addInitScript(
        () =>
          (window.Worker = function () {
            throw new DOMException("forbidden");
          }),
      );
    await page.addInitScript(() => {
      const { drawImage } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.drawImage = function (...args) {
        window.firstPicture ??= performance.now();
        drawImage.apply(this, args);
      };
    });
    await page.goto(PLAYGROUND);
    runs.push({
      ms: await (await page.waitForFunction(() => window.firstPicture, null, { polling: 200 })).jsonValue(),
    });
    await page.close();
  }
  return {
    work: `First picture${rate > 1 ? `, CPU slowed ${rate} times` : ""}`,
    ms: median(runs),
    check: "an image was drawn",
  };
}

/** @param {Browser} browser @returns {Promise<Row[]>} */
async function whilePlaying(browser) {
  const rows = [];
  for (const lesson of ["satellite", "hybrid", "valley", "sample-size"]) {
    const page = await newPage(browser);
    await page.goto(`${PLAYGROUND}#lesson=${lesson}`);
    const lab = await labIn(page);
    const isStudy = lesson === "sample-size";
    if (isStudy) {
      await lab.openWorkbench();
      await lab.text("50 of 50 done");
    }
    const button = lab.button(isStudy ? "Run the study" : "Play");
    await button.focus();
    await sleep(500);
    const press = () => page.keyboard.press("Enter");
    const studied = () =>
      document
        .querySelector("descent-lab")
        .shadowRoot.querySelector(".tab [role=status]")
        .textContent.includes("50 of 50");
    const work = isStudy
      ? () => press().then(() => page.waitForFunction(studied, null, { polling: 20 }))
      : () => lab.until("finish", press);
    const { ms, wall, check } = await longestTask(browser, page, work);
    rows.push({ work: `Longest task, ${isStudy ? "studying" : `playing ${lesson}`}`, ms, check });
    if (isStudy)
      rows.push({ work: "A study of 50 × 6 × 2000 in the page", ms: wall, check: "50 of 50 done" });
    await page.close();
  }
  return rows;
}

/**
 * Two colour JPEGs of 6000 × 4000, the second turned by 12°.
 * @param {Browser} browser
 */
async function photographs(browser) {
  const page = await newPage(browser);
  const scenes = [1, 2, 3].map((seed) => landscape(seed, 3));
  const pixels = Buffer.alloc(4 * 1500 * 1500).map((_, at) =>
    at % 4 === 3 ? 255 : scenes[at % 4]((at >> 2) % 1500, Math.floor(at / 6000)),
  );
  const encoded = await page.evaluate(async (pixels) => {
    const scene = await createImageBitmap(
      new ImageData(
        Uint8ClampedArray.from(atob(pixels), (char) => char.charCodeAt(0)),
        1500,
      ),
    );
    return [0, 12].map((degrees) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 6000, height: 4000 });
      const context = canvas.getContext("2d");
      context.setTransform(new DOMMatrix().translate(3000, 2000).rotate(degrees).scale(5));
      context.drawImage(scene, -750, -750);
      return canvas.toDataURL("image/jpeg", 0.9).split(",")[1];
    });
  }, pixels.toString("base64"));
  await page.close();
  return encoded.map((text) => Buffer.from(text, "base64"));
}

/** @param {Browser} browser @returns {Promise<Row[]>} */
async function largePair(browser) {
  const [first, second] = await photographs(browser);
  const page = await newPage(browser);
  await page.goto(`${PLAYGROUND}#align`);
  const lab = await labIn(page);
  let [mb, isDone] = [0, false];
  const watching = (async () => {
    for (; !isDone; await sleep(50)) mb = Math.max(mb, await rendererMegabytes(browser));
  })();
  await lab.pick("Pick the fixed image", { "a.jpg": first, "b.jpg": second });
  const { ms, wall, check } = await longestTask(browser, page, async () => {
    await lab.element.getByText(/turned 12° clockwise/).waitFor({ timeout: 300_000 });
    await Promise.all([page.waitForEvent("download", { timeout: 300_000 }), lab.press("Save aligned image")]);
  });
  isDone = true;
  await watching;
  assert.ok(mb > 150, "the renderer that holds both images was measured");
  return [
    { work: "Read, align and save two 24-megapixel photographs", ms: wall, mb, check: "turned 12°" },
    { work: "Longest task, meanwhile", ms, check },
  ];
}

/** @returns {Promise<Row[]>} */
export async function benchPage() {
  ensureBrowsers();
  const size = (/** @type {string} */ name) => ({
    work: `dist/${name}, gzipped`,
    check: `${Math.round(gzipSync(readFileSync(new URL(`../dist/${name}`, import.meta.url)), { level: 9 }).length / 1000)} kB`,
  });
  const browser = await chromium.launch({ executablePath: find("chromium"), args: LEAN });
  try {
    const starts = [await firstPicture(browser, 1), await firstPicture(browser, 4)];
    return [
      size("index.html"),
      size("index.js"),
      ...starts,
      ...(await whilePlaying(browser)),
      ...(await largePair(browser)),
    ];
  } finally {
    await browser.close();
  }
}

await runAlone(import.meta.url, benchPage);
