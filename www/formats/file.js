// Saved experiments: JSON, `{ format: "descent-lab", version, ...experiment }`, with own images and code inside.

import { toJson } from "./config.js";
import { VERSION, checkExperiment, checkVersion } from "./experiment.js";
import { readLesson } from "./lesson-file.js";
import { migrated } from "./migrate.js";

/** @import { Experiment } from "./experiment.js" */

const FORMAT = "descent-lab";
export const LARGEST_FILE = 200_000_000;

/**
 * The text of a file. Throws if it would be too large to open.
 * @param {Experiment} experiment
 */
export function writeFile(experiment) {
  const text = `${toJson({ format: FORMAT, version: VERSION, ...experiment })}\n`;
  if (text.length > LARGEST_FILE)
    throw new Error(`This experiment is over the ${LARGEST_FILE / 1e6} MB that a file may hold.`);
  return text;
}

/**
 * Parses a file's text, and names the file in any refusal.
 * @template Result
 * @param {Blob & { name?: string }} file
 * @param {(text: string) => Result} parse
 */
async function readWith(file, parse) {
  try {
    if (file.size === 0) throw new Error("it is empty");
    if (file.size > LARGEST_FILE) throw new Error(`it is over the limit of ${LARGEST_FILE / 1e6} MB`);
    return parse(new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
  } catch (cause) {
    const { message } = /** @type {Error} */ (cause);
    const isGarbled = cause instanceof SyntaxError || cause instanceof TypeError;
    const reason = isGarbled ? `it is damaged, or is not text in UTF-8 (${message})` : message;
    throw new Error(`${file.name ?? "The file"} cannot be opened: ${reason}.`, { cause });
  }
}

/**
 * Reads a saved experiment. It runs none of the code inside.
 * @param {Blob & { name?: string }} file
 * @returns {Promise<Experiment>}
 */
export function readFile(file) {
  return readWith(file, (text) => {
    const { format, version, ...rest } = JSON.parse(text) ?? {};
    if (format !== FORMAT) throw new Error("it is not a Descent Lab experiment");
    checkVersion(version);
    return migrated(checkExperiment(rest), version);
  });
}

/** @param {File} file */
export const isLessonFile = (file) => /\.(md|markdown)(\.txt)?$/i.test(file.name);

/** @param {File} file */
export const readLessonFile = (file) => readWith(file, readLesson);
