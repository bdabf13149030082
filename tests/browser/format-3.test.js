// These files were made by format 3's first release. Never change them: every later version must open them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "../support/browser.js";
import { fixture } from "../support/formats.js";
import { playground } from "../support/lab.js";

const browser = await launch();

for (const [name, { link, scores }] of Object.entries(JSON.parse(fixture("links.json", 3))))
  test(`the link "${name}" replays to where it stood`, async (t) => {
    const { lab } = await playground(t, browser, link);
    const { runs } = await lab.until("finish", () => lab.step(20));
    assert.equal(runs.length, scores.length);
    for (const [racer, wanted] of scores.entries())
      for (const [key, score] of Object.entries(wanted))
        assert.ok(Math.abs(runs[racer].scores[key] - score) < 1e-9, `${key} of racer ${racer}`);
  });

// tests/api/coursework.test.js marks this hand-in against its lesson file.
test("the hand-in opens with the student's numbers and every answer", async (t) => {
  const file = fixture("hand-in.json", 3);
  const { lab } = await playground(t, browser);
  await lab.press("Share");
  await lab.edit(() => lab.pick("Open experiment", { "hand-in.json": file }));
  const [saved, opened] = [JSON.parse(file), await lab.element.evaluate((lab) => lab.experiment)];
  assert.deepEqual(opened.response, saved.response);
  assert.deepEqual(opened.lesson.assignment, saved.lesson.assignment);
  assert.equal(opened.config.problem.condition, saved.config.problem.condition);
});
