// What a homework asks, and how a hand-in departs from it.

import { toJson } from "./config.js";
import { allows } from "./lesson.js";

/** @import { FullConfig } from "../api/types.js" */

/**
 * The indices of the racer and the score that a homework judges. The second is -1 if there is no such score.
 * @param {import("./lesson.js").Homework} homework
 * @param {import("#wasm").RaceInfo} info
 */
export function judged({ racer = 1, score }, { about, primaryScore }) {
  return {
    racer: racer - 1,
    index: score === undefined ? primaryScore : about.scores.findIndex(({ key }) => key === score),
  };
}

/**
 * @typedef {object} Difference One setting in which two races differ.
 * @property {"race" | "problem" | "racer"} owner
 * @property {string} key
 * @property {number} [racer] Its index.
 * @property {unknown} from
 * @property {unknown} to
 * @property {boolean} isAllowed Whether the controls let it change.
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
      .filter((key) => toJson(before[key]) !== toJson(after[key]))
      .map((key) => ({
        owner,
        key,
        racer,
        from: before[key],
        to: after[key],
        // A control with a key that the problem has is the problem's, and frees no racer's setting of that name.
        isAllowed:
          key !== "kind" && allows(controls, key, racer) && !(owner === "racer" && key in assigned.problem),
      }));
  const ofRace = (/** @type {FullConfig} */ { seed, clock, changes, optimizers }) => ({
    seed,
    clock,
    changes,
    racers: optimizers.length,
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
