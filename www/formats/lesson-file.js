// A lesson as a text file: its explanation in Markdown, under a header in YAML that holds all else.

import { CORE_SCHEMA, dump, load } from "js-yaml";
import { toJson } from "./config.js";
import { VERSION, checkVersion } from "./experiment.js";
import { checkLesson } from "./lesson.js";
import { isObject } from "./members.js";
import { migrated } from "./migrate.js";

/** @import { Lesson } from "./lesson.js" */

/** @param {Lesson} lesson */
export function writeLesson({ text = "", ...header }) {
  const plain = JSON.parse(toJson({ version: VERSION, ...header, id: undefined }));
  return `---\n${dump(plain, { flowLevel: 3, lineWidth: -1 })}---\n\n${text}\n`;
}

/**
 * YAML's aliases can make a short text stand for a huge value, so a lesson may have none.
 * @param {string} yaml
 */
function parseHeader(yaml) {
  try {
    return load(yaml, {
      schema: CORE_SCHEMA,
      listener(_, state) {
        if (/** @type {any} */ (state).anchor) throw new Error("its header may not have anchors (&)");
      },
    });
  } catch (cause) {
    const { mark, reason } = /** @type {import("js-yaml").YAMLException} */ (cause);
    if (!mark) throw cause;
    const advice = "Text that holds a colon, or starts with a sign, needs single quotes around it";
    throw new Error(`line ${mark.line + 2} is not YAML: ${reason}. ${advice}`, { cause });
  }
}

/**
 * Reads a lesson's text. All of it may be indented, as it is inside a page.
 * @param {string} source
 * @returns {Lesson}
 */
export function readLesson(source) {
  const indent = source.match(/^[ \t]*(?=---)/m)?.[0] ?? "";
  const lines = source
    .split(/\r\n?|\n/)
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
  const [, yaml, body] = lines.join("\n").match(/^\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)$/s) ?? [];
  const header = yaml && parseHeader(yaml);
  if (!isObject(header)) throw new Error("a lesson starts with a header between two lines of ---");
  const { version = VERSION, ...lesson } = /** @type {Record<string, unknown>} */ (header);
  checkVersion(version);
  const text = body.replace(/^\n+/, "").trimEnd();
  return migrated(checkLesson({ ...lesson, ...(text && { text }) }), Number(version));
}
