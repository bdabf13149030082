// The first lessons play in Firefox, and one seed gives the same bits there as in Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { createRace, init } from "../../dist/index.js";
import { find } from "../../scripts/lib/browsers.js";
import { PLAYGROUND } from "../support/lab.js";
import { COURSE } from "../support/lessons.js";

await init();
const LESSONS = ["race", "satellite", "noisy-x"];

/** Runs in the page. It plays each lesson by its buttons, and gives the ends as JSON, which keeps every bit. */
async function playAll(lessons) {
  const lab = document.querySelector("descent-lab");
  const next = (type) =>
    new Promise((resolve) => lab.addEventListener(type, ({ detail }) => resolve(detail), { once: true }));
  const choose = (label, value) =>
    Object.assign(lab.shadowRoot.querySelector(`[aria-label=${label}]`), { value }).dispatchEvent(
      new Event("change"),
    );
  const ends = [];
  await customElements.whenDefined("descent-lab");
  await lab.ready;
  for (const lesson of lessons) {
    lab.setAttribute("layout", "workbench");
    lab.setAttribute("lesson", lesson);
    await lab.ready;
    await lab.step(0);
    choose("Speed", "16");
    lab.shadowRoot.querySelector(".transport .primary").click();
    ends.push((await next("finish")).runs.map(({ params, scores }) => ({ params, scores })));
  }
  return JSON.stringify(ends);
}

const inNode = LESSONS.map((id) => COURSE.find(id)).map(({ config, length }) => {
  const race = createRace(config);
  if (race.config.clock === "cost") race.advanceTo(length);
  else race.step(length);
  const scores = race.measure();
  return race.runs.map(({ params }, racer) => ({ params, scores: scores[racer] }));
});

test("Firefox gives Node's bits", { skip: !find("firefox") && "Firefox is not installed" }, async (t) => {
  const firefox = await puppeteer.launch({
    browser: "firefox",
    executablePath: find("firefox"),
    timeout: 120_000,
  });
  t.after(() => firefox.close());
  const [page, problems] = [await firefox.newPage(), []];
  page.on("pageerror", (error) => problems.push(error.message));
  await page.goto(PLAYGROUND);
  assert.deepEqual(JSON.parse(await page.evaluate(playAll, LESSONS)), inNode);
  assert.deepEqual(problems, []);
});
