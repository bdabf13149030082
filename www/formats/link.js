// Links: `#config=VERSION.DATA`, where DATA is the experiment as JSON, in zlib, in URL-safe base64.
// zlib's checksum tells a link that was cut short or altered. Parameters after it say what the reader looks at.

import { toJson, withoutRacers } from "./config.js";
import { VERSION, allCode, checkExperiment, checkVersion, withoutSolutions } from "./experiment.js";
import { migrated } from "./migrate.js";

/** @import { Experiment } from "./experiment.js" */

const LONGEST_LINK = 100_000;
const LONGEST_UNPACKED = 2_000_000;

/**
 * The part of an experiment that a link can carry, if any, and in words what it cannot.
 * @param {Experiment} whole
 * @param {boolean} hasOwnImages
 * @returns {{ carried?: Experiment, warning: string }}
 */
export function forLink(whole, hasOwnImages) {
  if (hasOwnImages) return { warning: "A link cannot carry your own images or tables." };
  // A student's name and answer belong in a hand-in, and not in an address that others may see. Nor do solutions.
  const experiment = withoutSolutions({ ...whole, response: undefined });
  if (allCode(experiment).length === 0) return { carried: experiment, warning: "" };
  const config = withoutRacers(experiment.config, (racer) => racer.kind === "custom");
  const carried = { ...experiment, config };
  return config.optimizers.length > 0 && allCode(carried).length === 0
    ? { carried, warning: "Code never travels in a link, so your own rule is left out." }
    : { warning: "Code never travels in a link." };
}

/**
 * A parameter's key and value, without what a chat program has added after them.
 * @param {string} pair
 */
const parameterIn = (pair) => [...new URLSearchParams(pair.match(/^[\w.-]+=([\w%-]|\.(?=\w))*/)?.[0])];

/** Escapes all but letters, digits, "_" and "-", so that no end of a value can pass for punctuation. @param {string} text */
const escaped = (text) =>
  encodeURIComponent(text).replace(/[.!~*'()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);

/**
 * What a link's fragment names. Chat programs escape its "=", add tracking parameters, and count the
 * punctuation of the sentence around it as a part of it.
 * @param {string} hash
 * @returns {{ name: string, value: string, parameters: Record<string, string> }}
 */
export function parseFragment(hash) {
  const fragment = hash.replace(/^#/, "").replace(/^(\w+)%3D/i, "$1=");
  const [[name, value] = ["", ""]] = new URLSearchParams(fragment.replaceAll("+", "%2B"));
  const word = (/** @type {string} */ text) => text.match(/^(\d+\.)?[\w-]*/)?.[0] ?? "";
  const isJson = value.startsWith("{");
  return {
    name: word(name),
    value: isJson ? value.slice(0, value.lastIndexOf("}") + 1 || undefined) : word(value),
    parameters: Object.fromEntries(fragment.split("&").slice(1).flatMap(parameterIn)),
  };
}

/**
 * @param {string} fragment
 * @param {Record<string, string>} parameters
 */
export function withParameters(fragment, parameters) {
  const pairs = Object.entries(parameters).map(([key, value]) => `${key}=${escaped(value)}`);
  return [fragment, ...pairs].join("&");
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
    if (allCode(experiment).length > 0) throw new Error("it holds code, and code never runs from a link");
    return version ? migrated(experiment, Number(version)) : experiment;
  } catch (cause) {
    throw new Error(`This link cannot be opened: ${/** @type {Error} */ (cause).message}.`, { cause });
  }
}
