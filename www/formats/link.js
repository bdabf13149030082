// Links: `#config=VERSION.DATA`, where DATA is the experiment as JSON, in zlib, in URL-safe base64.
// zlib's checksum tells a link that was cut short or altered.

import {
  VERSION,
  checkExperiment,
  checkVersion,
  hasCode,
  hasOwnImages,
  toJson,
  withoutRacers,
} from "./experiment.js";

/** @import { Experiment } from "./experiment.js" */

export const LONGEST_LINK = 100_000;
const LONGEST_UNPACKED = 2_000_000;

/**
 * The part of an experiment that a link can carry, if any, and in words what it cannot.
 * @param {Experiment} experiment
 * @returns {{ carried?: Experiment, warning: string }}
 */
export function forLink(experiment) {
  const instead = "Save the experiment as a file to keep it whole.";
  if (hasOwnImages(experiment.config)) return { warning: `A link cannot carry your own images. ${instead}` };
  const config = withoutRacers(experiment.config, (racer) => racer.kind === "custom");
  if (config.optimizers.length === experiment.config.optimizers.length)
    return { carried: experiment, warning: "" };
  const warning = `Code never travels in a link, so your own rule is left out. ${instead}`;
  return { carried: config.optimizers.length > 0 ? { ...experiment, config } : undefined, warning };
}

/**
 * The fragment of a link, with its "#". Throws if it would be too long to open.
 * @param {Experiment} experiment
 */
export async function writeLink(experiment) {
  const json = new Blob([toJson(experiment)]);
  const packed = await new Response(
    json.stream().pipeThrough(new CompressionStream("deflate")),
  ).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const data = `${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  if (data.length > LONGEST_LINK || json.size > LONGEST_UNPACKED) {
    throw new Error("This experiment is too large for a link. Save it as a file instead.");
  }
  return `#config=${data}`;
}

/** @param {string} data */
async function unpack(data) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, next) {
      size += chunk.length;
      if (size > LONGEST_UNPACKED) next.error(new RangeError());
      else next.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(data.replaceAll("-", "+").replaceAll("_", "/")), (char) =>
      char.charCodeAt(0),
    );
    return await new Response(
      new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit),
    ).json();
  } catch (cause) {
    const isHuge = size > LONGEST_UNPACKED;
    throw new Error(isHuge ? `it unpacks to over ${LONGEST_UNPACKED} bytes` : "it is damaged or cut short", {
      cause,
    });
  }
}

/**
 * Reads the value of `config` in a link. A config written by hand in JSON is taken too.
 * @param {string} data
 * @returns {Promise<Experiment>}
 */
export async function readLink(data) {
  try {
    if (data.length > LONGEST_LINK) throw new Error(`it is over ${LONGEST_LINK} characters long`);
    const [, version, packed] = data.match(/^(\d+)\.(.*)$/s) ?? [];
    if (!data.startsWith("{")) checkVersion(Number(version));
    const experiment = checkExperiment(version ? await unpack(packed) : { config: JSON.parse(data) });
    if (hasCode(experiment.config)) throw new Error("it holds code, and code never runs from a link");
    return experiment;
  } catch (cause) {
    throw new Error(`This link cannot be opened: ${/** @type {Error} */ (cause).message}.`, { cause });
  }
}
