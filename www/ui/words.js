// Numbers and results, as a student reads them.

/** @import { About, Run, Score } from "../api/types.js" */

/**
 * Three significant digits, or all the whole ones. `Intl.NumberFormat` would delay the first picture by 15 ms.
 * @param {number | null | undefined} value
 */
export function number(value) {
  if (value === null || value === undefined || !Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  const isExtreme = size !== 0 && (size < 1e-3 || size >= 1e7);
  const text = isExtreme
    ? value
        .toExponential(2)
        .replace(/\.?0+e/, "e")
        .replace("e+", "e")
    : size >= 999.5
      ? value.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",")
      : String(Number(value.toPrecision(3)));
  return text.replaceAll("-", "−");
}

/**
 * A number to be copied and used: with this many significant digits, less any zeros at the end, and no commas.
 * @param {number} value
 * @param {number} digits
 */
export const precise = (value, digits) =>
  String(Number(value.toPrecision(digits)))
    .replace("e+", "e")
    .replaceAll("-", "−");

/**
 * @param {number | null | undefined} value
 * @param {Score} score
 */
export function scored(value, { unit }) {
  if (typeof value !== "number") return "–";
  return unit === "%" ? `${number(100 * value)}%` : `${number(value)}${unit && ` ${unit}`}`;
}

/**
 * Words as an English list: "A, B, and C". `Intl.ListFormat` would hold the page for 15 ms at its first use.
 * @param {string[]} all
 */
export function listed(all) {
  return all.length < 3 ? all.join(" and ") : `${all.slice(0, -1).join(", ")}, and ${all.at(-1)}`;
}

/**
 * How the clock is shown: in iterations, in passes over the data, or in the problem's unit of cost.
 * @param {About} about
 * @param {string} clock
 */
export function timeScale(about, clock) {
  if (clock === "iteration")
    return {
      label: "Iterations",
      unit: 1,
      words: (/** @type {number} */ time) => `iteration ${number(time)}`,
    };
  const [name, unit] = about.passCost ? ["passes", about.passCost] : [about.costUnit, 1];
  const label = about.passCost ? "Passes over the data" : `Cost, in ${name}`;
  const words = (/** @type {number} */ time) =>
    time === about.passCost ? "1 pass" : `${number(time / unit)} ${name}`;
  return { label, unit, words };
}

/** What stands in place of a status that would mislead, such as "diverged" for code that threw. */
const STOPS = {
  maximum: "stopped on a maximum",
  saddle: "stopped on a saddle",
  plateau: "stopped on a plateau",
  noMinimum: "found no minimum",
  limit: "stopped by the size limit",
  edge: "stopped at an edge",
  stuck: "stalled",
  undefined: "left the function's domain",
  codeFailed: "code failed",
};

/** How a run has ended, in a few words that can be followed by a time. @param {Run} run */
export const ending = ({ status, reason }) => (reason ? STOPS[reason] : status);

/**
 * What is going wrong with a racer, from its own run.
 * @param {import("#wasm").Diagnosis} diagnosis
 * @param {Run} run
 * @param {Score} score
 */
export function trouble({ trouble, first, level }, { iteration, error }, score) {
  const from = scored(first, score);
  const now = scored(level, score);
  const at = `at iteration ${number(iteration)}`;
  return {
    codeFailed: `Your code stopped ${at}: ${error}`,
    undefined: `It stopped ${at}: ${error}.`,
    notAMinimum: `It stopped at ${now} ${at}: ${error}.`,
    settled: `It has come to rest at ${now}, short of the goal. It is in a false minimum, on a saddle or on a flat place, or its steps have died away.`,
    diverged: `It blew up ${at}: each step overshot by more than the last, until the numbers were too large to use.`,
    lost: `It slid off the image ${at}: sample after sample found no overlap, so it had no gradient to come back by.`,
    stalled: `It stopped at ${now} ${at}: no step from there helps. The objective is flat, rough or jumps there.`,
    wandering: `It moves a lot and gets nowhere: it began at ${from} and is near ${now}. Its steps overshoot, or it is in a false minimum.`,
    astray: `It has gone the wrong way, from ${from} to ${now}. From this start its objective leads elsewhere, so no step size helps.`,
    bouncing: `It bounces around ${now}, its noise floor: each noisy step undoes as much as it gains.`,
    crawling: `It heads one way, but slowly: from ${from} only to ${now} so far.`,
  }[trouble];
}

/** @param {Record<string, any>} set The settings of a remedy. */
export function remedy(set) {
  return set.schedule ? "Shrink the step over time" : `Try a step of ${number(set.stepSize)}`;
}

/**
 * A number as people type it: with a decimal comma, a real minus sign, or a per cent sign. "1,000" could mean two
 * things, and is not read.
 * @param {string} text
 */
export function readNumber(text) {
  const [, digits = "", percent] = text.replaceAll("−", "-").match(/^\s*(.*?)\s*(%?)\s*$/s) ?? [];
  if (digits === "" || /^[+-]?[1-9]\d{0,2},\d{3}$/.test(digits)) return undefined;
  const isGrouped = /^[+-]?\d{1,3}(,\d{3})+(\.\d*)?$/.test(digits) && !/^[+-]?0/.test(digits);
  const value = Number(isGrouped ? digits.replaceAll(",", "") : digits.replace(",", "."));
  return Number.isFinite(value) ? (percent ? Number((value / 100).toPrecision(15)) : value) : undefined;
}

/** The items of a list that is typed with commas. @param {string} text */
export const readList = (text) => text.split(",").flatMap((item) => item.trim() || []);
