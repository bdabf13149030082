// What the benchmarks of the page share.

import { chromium } from "playwright-core";
import { ensureBrowsers, find } from "../scripts/lib/browsers.js";
import { LEAN } from "../tests/support/browser.js";

/** @import { Browser, Page } from "playwright-core" */

/**
 * Does some `work` in a browser of its own.
 * @template Result
 * @param {(browser: Browser) => Promise<Result>} work
 */
export async function inChromium(work) {
  ensureBrowsers();
  const browser = await chromium.launch({ executablePath: find("chromium"), args: LEAN });
  try {
    return await work(browser);
  } finally {
    await browser.close();
  }
}

/** @param {Browser} browser */
export const newPage = (browser) => browser.newPage({ viewport: { width: 1280, height: 720 } });

/**
 * The tasks of the page's thread during `work`, from Chromium's trace.
 * @param {Browser} browser
 * @param {Page} page
 * @param {() => Promise<unknown>} work
 */
export async function longestTask(browser, page, work) {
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
