// The page's main path in WebKit. Under the locale C.UTF-8 its language is "C", which breaks number formats.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { serve } from "../support/browser.js";
import { hurry } from "../support/lab.js";
import { hasWebKit, openInWebKit } from "../support/webkit.js";

await init();
const origin = await serve();
const skip = !hasWebKit && "WebKit's driver, or Xvfb, is not installed";

test("WebKit plays a race to Node's bits, copies its link, and aligns images", { skip }, async (t) => {
  const page = await openInWebKit(t, `${origin}/dist/index.html#lesson=race`, { LC_ALL: "C.UTF-8" });
  await page.run((lab) => {
    lab.problems = [];
    addEventListener("error", ({ message }) => lab.problems.push(message));
    addEventListener("unhandledrejection", ({ reason }) => lab.problems.push(String(reason)));
    lab.ended = new Promise((resolve) =>
      lab.addEventListener("finish", ({ detail }) => resolve(detail.runs)),
    );
    return lab.step(100).then(() => null);
  });
  await page.run(hurry);
  await page.press("Play");
  const { config, runs } = JSON.parse(
    await page.run(async (lab) => JSON.stringify({ runs: await lab.ended, config: lab.config })),
  );
  const race = createRace(config);
  race.step(runs[0].iteration);
  assert.deepEqual(
    runs.map(({ params }) => params),
    race.runs.map(({ params }) => [...params]),
  );
  assert.ok(await page.run((lab) => lab.shadowRoot.querySelectorAll(".chart svg text").length > 6));

  await page.press("Share");
  await page.press("Copy link");
  assert.equal((await page.shows(/Copied\.|may not use the clipboard/))[0], "Copied.");

  await page.press("Align my images");
  await page.press("Satellite bands");
  await page.shows(/Aligned.* 11[78](\.\d+)?° clockwise/);
  assert.deepEqual(await page.run((lab) => lab.problems), []);
});
