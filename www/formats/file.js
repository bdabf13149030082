// Saved experiments: JSON, `{ format: "descent-lab", version, ...experiment }`, with own images and code inside.

import { VERSION, checkExperiment, checkVersion, toJson } from "./experiment.js";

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

/** @param {Blob} file */
async function parse(file) {
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()));
  } catch (cause) {
    throw new Error(`it is damaged, or is not JSON in UTF-8 (${/** @type {Error} */ (cause).message})`, {
      cause,
    });
  }
}

/**
 * Reads a file. It runs none of the code inside.
 * @param {Blob & { name?: string }} file
 * @returns {Promise<Experiment>}
 */
export async function readFile(file) {
  try {
    if (file.size === 0) throw new Error("it is empty");
    if (file.size > LARGEST_FILE) throw new Error(`it is over the limit of ${LARGEST_FILE / 1e6} MB`);
    const json = await parse(file);
    const { format, version, ...rest } = json ?? {};
    if (format !== FORMAT) throw new Error("it is not a Descent Lab experiment");
    checkVersion(version);
    return checkExperiment(rest);
  } catch (cause) {
    throw new Error(`${file.name ?? "The file"} cannot be opened: ${/** @type {Error} */ (cause).message}.`, {
      cause,
    });
  }
}
