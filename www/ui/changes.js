// The differences between two races, in words.

import { toJson } from "../formats/config.js";

/** @import { Entry, FullConfig } from "../api/types.js" */

/** A value is quoted up to this many characters. */
const LONGEST_QUOTE = 60;
/** @type {Record<string, string>} The names of what is no setting. */
const NAMES = { changes: "Changes mid-run", racers: "Count of racers", length: "Length of the run" };

/**
 * @param {import("../formats/homework.js").Difference} difference
 * @param {{ info: { raceSheet: Entry[], problemSheet: Entry[] }, sheets: Entry[][], full: FullConfig }} race One of the two.
 */
export function inWords({ owner, key, racer = 0, from, to, isOutOfRange }, { info, sheets, full }) {
  const sheet = { race: info.raceSheet, problem: info.problemSheet, racer: sheets[racer] }[owner];
  const label = sheet?.find((entry) => entry.key === key)?.label ?? NAMES[key] ?? key;
  const name = owner === "racer" ? `${label} of ${full.optimizers[racer].label}` : label;
  const [before, after] = [from, to].map((value) =>
    typeof value === "string" ? value : (toJson(value) ?? "none"),
  );
  return Math.max(before.length, after.length) > LONGEST_QUOTE
    ? `${name}: changed`
    : `${name}: ${before} → ${after}${isOutOfRange ? ", which is out of its range" : ""}`;
}
