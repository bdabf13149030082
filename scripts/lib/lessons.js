// Reads the built-in lessons as an instructor's would be read, and writes them as the module `#lessons`.

import { load } from "js-yaml";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readLesson } from "../../www/formats/lesson-file.js";
import { root, stop } from "./shell.js";

const read = (/** @type {string} */ name) => readFileSync(join(root, "lessons", name), "utf8");

/** @param {string} id */
function lessonNamed(id) {
  try {
    return { id, ...readLesson(read(`${id}.md`)) };
  } catch (error) {
    return stop(`lessons/${id}.md cannot be read: ${/** @type {Error} */ (error).message}.`);
  }
}

export function buildLessons() {
  const course = /** @type {{ title: string, lessons: string[], merged?: Record<string, string> }[]} */ (
    load(read("course.yaml"))
  );
  const chapters = course.map(({ title, lessons, merged = {} }) => ({
    title,
    lessons: lessons.map(lessonNamed),
    merged: Object.entries(merged).map(([id, into]) => {
      const { config, length } = lessonNamed(id);
      return { id, into, config, length };
    }),
  }));
  writeFileSync(
    join(root, "build/lessons.js"),
    `/** @type {import("../www/ui/course.js").Chapter[]} */\n` +
      `export const CHAPTERS = JSON.parse(${JSON.stringify(JSON.stringify(chapters))});\n`,
  );
}
