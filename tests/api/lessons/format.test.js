// The built-in lessons have the format of an instructor's, and explain themselves.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import temml from "temml";
import { toJson } from "../../../www/formats/config.js";
import { readLesson, writeLesson } from "../../../www/formats/lesson-file.js";
import { LESSONS } from "../../support/lessons.js";

test("every file of lessons/ is in the course", () => {
  const files = readdirSync(new URL("../../../lessons", import.meta.url)).filter((name) =>
    name.endsWith(".md"),
  );
  assert.deepEqual(files.sort(), LESSONS.map(({ id }) => `${id}.md`).sort());
});

test("every lesson comes back whole from a lesson file", () => {
  for (const { id, ...lesson } of LESSONS)
    assert.deepEqual(readLesson(writeLesson(lesson)), JSON.parse(toJson(lesson)), id);
});

test("every lesson has its words, a formula that can be typeset, and a source", () => {
  assert.equal(new Set(LESSONS.map(({ id }) => id)).size, LESSONS.length);
  for (const { id, question, try: advice, answer, text } of LESSONS) {
    assert.ok(question && advice && answer, id);
    assert.match(text ?? "", /\$\$[^]*Sources?: /, id);
    for (const [, , tex] of [question, advice, answer, text].join("\n").matchAll(/(\$+)([^$]+)\1/g))
      temml.renderToString(tex, { displayMode: true, throwOnError: true });
  }
});
