// A headless Chromium and a loopback server for the tests of one file.

import { createServer } from "node:http";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import sirv from "sirv";
import { find } from "../../scripts/lib/browsers.js";
import { root } from "../../scripts/lib/shell.js";

export const PLAYGROUND = pathToFileURL(join(root, "dist/index.html")).href;

/** How many milliseconds a test waits for a page before it fails. */
export const PATIENCE = Number(process.env.PATIENCE ?? 90_000);

/** Serves the checkout, and `pages` by path: each is HTML, or `{ body, headers }`. Returns the origin. */
export async function serve(pages = {}) {
  const files = sirv(root, { dev: true });
  const server = createServer((request, response) => {
    const page = pages[new URL(request.url, "http://localhost").pathname];
    if (page === undefined) return files(request, response);
    response.writeHead(200, { "content-type": "text/html; charset=utf-8", ...page.headers });
    response.end(page.body ?? page);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * Headless Chromium still draws the popups of its address bar for each window, and emulates a GPU. Without them a
 * page takes half the time. A second list of features replaces Playwright's, so the last two rows repeat its own.
 */
export const LEAN = [
  "--disable-gpu",
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess," +
    "AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,LensOverlay," +
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch",
];

export async function launch(args = []) {
  const browser = await chromium.launch({
    executablePath: find("chromium"),
    args: [...LEAN, "--process-per-site", ...args],
  });
  after(() => browser.close());
  return browser;
}

/** What a page says of its work and its errors, for a test that has failed. */
async function whatShows(page) {
  const parts = page.locator("[role=status], [role=alert], .error, .empty, button.primary");
  const late = sleep(5000, ["The page does not answer."], { ref: false });
  const texts = await Promise.race([parts.allInnerTexts().catch(({ message }) => [message]), late]);
  const shown = [...new Set(texts.filter(Boolean))];
  return JSON.stringify({ shown, errors: page.problems, workers: page.workers().length });
}

const viewport = { width: 1280, height: 720 };
const sharedProfiles = new WeakMap();

/**
 * A tab in the profile that a file's tests share. It has its own history and session storage. A first tab stays open
 * on the playground, in the same process, so that Chromium compiles the page's code once and not for each test.
 */
async function newTab(browser) {
  if (!sharedProfiles.has(browser)) {
    const profile = await browser.newContext({ viewport });
    await (await profile.newPage()).goto(`${PLAYGROUND}#check`);
    sharedProfiles.set(browser, profile);
  }
  return sharedProfiles.get(browser).newPage();
}

/**
 * Opens a page for one test. `page.problems` collects console errors, and `page.requests` what it asked a server for.
 * Any but the playground with no `options` has a browser profile of its own.
 */
export async function open(test, browser, url, options) {
  const isShared = !options && url.startsWith(PLAYGROUND);
  const profile = isShared ? undefined : await browser.newContext({ viewport, ...options });
  const page = Object.assign(await (profile?.newPage() ?? newTab(browser)), { problems: [], requests: [] });
  const record = (request) => /^(blob|data):/.test(request.url()) || page.requests.push(request.url());
  test.after(async () => {
    page.context().off("request", record);
    if (test.passed === false) test.diagnostic(await whatShows(page));
    await (profile ?? page).close();
  });
  page.setDefaultTimeout(PATIENCE);
  page.on("console", (message) => message.type() === "error" && page.problems.push(message.text()));
  page.on("pageerror", (error) => page.problems.push(error.message));
  page.context().on("request", record);
  await page.goto(url);
  return page;
}
