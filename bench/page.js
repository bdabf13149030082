// Measures the built page in Chromium: its size, its start, and how long it ever holds its own thread.
//
//   node bench/page.js

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { PLAYGROUND, labIn } from "../tests/support/lab.js";
import { inChromium, longestTask, newPage } from "./chromium.js";
import { median, runAlone } from "./timing.js";

/** @import { Browser } from "playwright-core" */
/** @import { Row } from "./timing.js" */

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

/** @returns {Promise<Row[]>} */
export function benchPage() {
  const size = (/** @type {string} */ name) => ({
    work: `dist/${name}, gzipped`,
    check: `${Math.round(gzipSync(readFileSync(new URL(`../dist/${name}`, import.meta.url)), { level: 9 }).length / 1000)} kB`,
  });
  return inChromium(async (browser) => [
    size("index.html"),
    size("index.js"),
    await firstPicture(browser, 1),
    await firstPicture(browser, 4),
    ...(await whilePlaying(browser)),
  ]);
}

await runAlone(import.meta.url, benchPage);
