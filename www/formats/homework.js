// What a homework asks, and how a hand-in departs from it.

import { toJson } from "./config.js";
import { allows, parseControl } from "./lesson.js";

/** @import { FullConfig } from "../api/types.js" */

/**
 * The index of the score that a homework judges, or -1 if there is no such score.
 * @param {import("./lesson.js").Homework} homework
 * @param {import("#wasm").RaceInfo} info
 */
export function judgedScore({ score }, { about, primaryScore }) {
  return score === undefined ? primaryScore : about.scores.findIndex(({ key }) => key === score);
}

/**
 * The index of the judged racer in a set-up, or -1 if it has none. It is the racer of the same name, or else a new
 * one that has taken its place.
 * @param {import("./lesson.js").Homework} homework
 * @param {string[]} ofLesson The names of the lesson's own racers.
 * @param {string[]} ofSetUp
 */
export function judgedRacer({ racer = 1 }, ofLesson, ofSetUp) {
  const [name, inPlace] = [ofLesson[racer - 1], ofSetUp[racer - 1]];
  if (inPlace === name) return racer - 1;
  if (ofSetUp.includes(name)) return ofSetUp.indexOf(name);
  return inPlace === undefined || ofLesson.includes(inPlace) ? -1 : racer - 1;
}

/**
 * @typedef {object} Difference One setting in which two races differ.
 * @property {"race" | "problem" | "racer"} owner
 * @property {string} key
 * @property {number} [racer] Its index.
 * @property {unknown} from
 * @property {unknown} to
 * @property {boolean} isAllowed Whether the controls let it change.
 * @property {boolean} [isOutOfRange] Whether they do, but not so far.
 */

/**
 * Every setting in which a config differs from the assigned one. Both have every default filled in.
 * @param {FullConfig} assigned
 * @param {FullConfig} given
 * @param {string[]} controls
 * @returns {Difference[]}
 */
export function differences(assigned, given, controls) {
  /** @type {(owner: Difference["owner"], before: any, after: any, racer?: number) => Difference[]} */
  const compare = (owner, before, after, racer) =>
    [...new Set([...Object.keys(before), ...Object.keys(after)])]
      .filter((key) => before[key] !== after[key] && toJson(before[key]) !== toJson(after[key]))
      .map((key) => ({
        owner,
        key,
        racer,
        from: before[key],
        to: after[key],
        isAllowed: key !== "kind" && allows(controls, key, racer),
      }));
  /** A student's own rule follows them into a set-up that has no place for it. It is not judged there. */
  const isCarried = (/** @type {{ kind: string }} */ { kind }, /** @type {number} */ index) =>
    kind === "custom" && index >= assigned.optimizers.length;
  const ofRace = (/** @type {FullConfig} */ { seed, clock, changes, optimizers }) => ({
    seed,
    clock,
    changes,
    racers: optimizers.filter((racer, index) => !isCarried(racer, index)).length,
  });
  const ofRacer = (/** @type {object} */ racer, /** @type {number} */ index) => {
    const all = compare("racer", racer, given.optimizers[index] ?? racer, index);
    // Another rule has other settings, which need not be listed too.
    return all.some(({ key }) => key === "kind") ? all.filter(({ key }) => key === "kind") : all;
  };
  return [
    ...compare("race", ofRace(assigned), ofRace(given)),
    ...compare("problem", assigned.problem, given.problem),
    ...assigned.optimizers.flatMap(ofRacer),
  ];
}

/**
 * Whether a setting's new value lies within the range of a control for it. A control with no range allows any.
 * @param {string[]} controls
 * @param {Difference} difference
 */
export function isInRange(controls, { key, racer, to: value }) {
  const own = controls
    .map(parseControl)
    .filter((control) => control.key === key && (control.racer ?? racer) === racer);
  return own.some(
    ({ from, to }) => Number.isNaN(from + to) || (typeof value === "number" && value >= from && value <= to),
  );
}
