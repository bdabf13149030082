// The built-in lessons have the format of an instructor's, and explain themselves.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import temml from "temml";
import { toJson } from "../../../www/formats/config.js";
import { readLesson, writeLesson } from "../../../www/formats/lesson-file.js";
import { followRaceLink } from "../../../www/ui/state/race-link.js";
import { respond } from "../../../www/ui/state/document.js";
import { openApp, openIn } from "../../support/app.js";
import { COURSE, LESSONS } from "../../support/lessons.js";

test("every file of lessons/ is in the course", () => {
  const files = readdirSync(new URL("../../../lessons", import.meta.url)).filter((name) =>
    name.endsWith(".md"),
  );
  assert.deepEqual(
    files.sort(),
    [...LESSONS, ...COURSE.chapters.flatMap(({ merged }) => merged)].map(({ id }) => `${id}.md`).sort(),
  );
});

test("every lesson comes back whole from a lesson file", () => {
  for (const { id, ...lesson } of LESSONS)
    assert.deepEqual(readLesson(writeLesson(lesson)), JSON.parse(toJson(lesson)), id);
});

test("every lesson has its words, a formula that can be typeset, and a source", () => {
  assert.equal(new Set(LESSONS.map(({ id }) => id)).size, LESSONS.length);
  for (const { id, question, try: advice, answer, text } of LESSONS.filter(({ assignment }) => !assignment)) {
    assert.ok(question && advice && answer, id);
    assert.match(text ?? "", /\$\$[^]*Sources?: /, id);
    for (const [, , tex] of [question, advice, answer, text].join("\n").matchAll(/(\$+)([^$]+)\1/g))
      temml.renderToString(tex.replace(/\\label\{\w+\}/g, ""), { displayMode: true, throwOnError: true });
    for (const [, key] of text.matchAll(/\\eqref\{(\w+)\}/g))
      assert.ok(text.includes(`\\label{${key}}`), `${id}: ${key}`);
  }
});

test("every link in a lesson sets its race up", async (t) => {
  const app = await openApp(t, "valley");
  for (const { id, text = "", prediction } of LESSONS) {
    const links = [...text.matchAll(/\]\(race:([^)]+)\)/g)];
    if (links.length > 0) await openIn(app, id);
    if (links.length > 0 && prediction) await app.edit(respond({ prediction: 0 }));
    for (const [, link] of links) assert.ok(await followRaceLink(app, link), `${id}: ${app.store.refusal}`);
  }
});

test("an id that was merged opens its own race, at the place of the lesson that covers it", () => {
  for (const [id, into] of Object.entries({ noise: "sample-size", "data-size": "noisy-x" })) {
    const experiment = COURSE.experimentOf(id);
    const { entries, index } = COURSE.sequence(experiment);
    assert.deepEqual([entries[index], COURSE.find(id).text], [into, COURSE.find(into).text]);
  }
  assert.equal(COURSE.experimentOf("data-size").config.problem.imageCount, 10);
});

test("the course has at least 40 lessons beside its assignments, and each chapter ends in one of those", () => {
  assert.ok(LESSONS.filter(({ assignment }) => !assignment).length >= 40);
  for (const { title, lessons } of COURSE.chapters) assert.ok(lessons.at(-1).assignment, title);
});
