// These files were made by format 2's first release. Never change them: every later version must open them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, open, serve } from "../support/browser.js";
import { fixture } from "../support/formats.js";
import { labIn, playground } from "../support/lab.js";

const read = (name) => fixture(name, 2);
const [origin, browser] = [await serve({ "/snippet": read("snippet.html") }), await launch()];
const wanted = JSON.parse(read("results.json"));

test("the link and the snippet open with their words, prediction, set-ups and sequence", async (t) => {
  const labs = [
    async () => (await playground(t, browser, read("link.txt"))).lab,
    async () => labIn(await open(t, browser, `${origin}/snippet`)),
  ];
  for (const opened of labs) {
    const lab = await opened();
    assert.equal(await lab.element.locator(".question").textContent(), "Is β=0.9 too much?");
    await lab.press("Adam");
    const { runs } = await lab.until("finish", () => lab.step(80));
    runs
      .flatMap(({ params }) => params)
      .forEach((param, at) => assert.ok(Math.abs(param - wanted.lesson.flat()[at]) < 1e-9));
    await lab.text("ended lowest");
    assert.equal((await lab.edit(() => lab.press("Round"))).config.problem.condition, 1);
    await lab.press("Next lesson");
    await lab.button("Save hand-in").waitFor();
  }
});

test("the hand-in is marked against the lesson file, and opens with its answer", async (t) => {
  const { lab } = await playground(t, browser, "#check");
  await lab.pick("Add hand-ins", { "a.json": read("hand-in.json"), "homework.md": read("homework.md") });
  await lab.text("1 met");
  assert.ok(
    String(await lab.download("Save as CSV")).includes(`Student A,met,${String(wanted.handIn).slice(0, 9)}`),
  );
  for (const name of ["Back to the race", "Share"]) await lab.press(name);
  await lab.edit(() => lab.pick("Open experiment", { "a.json": read("hand-in.json") }));
  assert.equal(await lab.field("Your answer").inputValue(), "A longer step.");
});
