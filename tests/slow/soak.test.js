// A race that is left playing for ten minutes holds steady memory, on the page and in its worker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "../support/browser.js";
import { workbench } from "../support/lab.js";
import { rendererMegabytes } from "../support/memory.js";

const browser = await launch(["--js-flags=--expose-gc"]);

test("ten minutes of play", async (t) => {
  const { page, lab } = await workbench(t, browser, "race");
  await lab.element.getByText("All settings").click();
  await lab.edit(() => lab.type("Length of the run", 1e9));
  await lab.press("Play");
  const [megabytes, iterations] = [[], []];
  for (let minute = 0; minute < 10; minute++) {
    await sleep(60_000);
    for (const thread of [page, ...page.workers()]) await thread.evaluate(() => globalThis.gc());
    megabytes.push(Math.round(await rendererMegabytes(browser)));
    iterations.push(await lab.iteration());
  }
  t.diagnostic(`${megabytes.join(", ")} MB, over ${iterations[9]} iterations`);
  assert.ok(iterations[9] > iterations[8], "it is still playing");
  assert.ok(Math.min(...megabytes.slice(7)) < 1.15 * Math.max(...megabytes.slice(1, 4)));
});
