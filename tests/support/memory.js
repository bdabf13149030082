// The memory of a browser, as the system sees it. A page cannot see its workers' or its images'.

import { execFileSync } from "node:child_process";

/** The resident memory of the largest of Chromium's renderers, which holds a page and its workers. */
export async function rendererMegabytes(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const ids = processInfo.filter(({ type }) => type === "renderer").map(({ id }) => id);
  const kilobytes = execFileSync("ps", ["-o", "rss=", "-p", ids.join()], { encoding: "utf8" });
  return Math.max(...kilobytes.trim().split(/\s+/).map(Number)) * 1024e-6;
}
