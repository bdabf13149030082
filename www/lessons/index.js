// The lessons, as data. Each has a fixed seed, so that it opens on the run that its text describes.

import { CRF_LESSONS } from "./crf.js";
import { REGISTRATION_LESSONS } from "./registration.js";
import { SURFACE_LESSONS } from "./surfaces.js";

/** @import { Config } from "../api/types.js" */

/**
 * @typedef {object} Preset A set-up to try: what differs from its lesson's.
 * @property {string} label
 * @property {Record<string, unknown>} [problem] Added to the lesson's.
 * @property {Config["optimizers"]} [optimizers]
 * @property {Config["clock"]} [clock]
 * @property {number} [length]
 */

/**
 * @typedef {object} Lesson
 * @property {string} id
 * @property {string} title
 * @property {string} question
 * @property {string} try
 * @property {string} notice
 * @property {Config} config
 * @property {string[]} controls The settings that show beside the racers.
 * @property {Preset[]} [presets] The first is the lesson's own set-up.
 * @property {number} [length] How long the run is, if not the usual.
 * @property {string} [tab] The view that it opens on, if not the curves.
 * @property {number} [realizations] How many runs its study has, if not the usual.
 */

/** The kind of each lab's problem, and its name. A lab opens on its first lesson. */
export const LABS = [
  ["registration", "Registration"],
  ["crf", "CRF"],
  ["surface", "Surfaces"],
];

export const LESSONS = [...REGISTRATION_LESSONS, ...CRF_LESSONS, ...SURFACE_LESSONS];
export const FIRST_LESSON = "satellite";

/** @param {string | undefined} id */
export function findLesson(id) {
  return LESSONS.find((lesson) => lesson.id === id);
}

/**
 * Throws if there is no such lesson.
 * @param {string} id
 * @returns {import("../formats/experiment.js").Experiment}
 */
export function experimentOf(id) {
  const lesson = findLesson(id);
  if (!lesson)
    throw new Error(
      `There is no lesson "${id.slice(0, 60)}". The lessons are: ${LESSONS.map(({ id }) => id).join(", ")}`,
    );
  return { lesson: id, config: lesson.config, length: lesson.length };
}

/**
 * @param {Lesson} lesson
 * @param {string} label
 * @returns {{ config: Config, length?: number }}
 */
export function presetOf({ config, presets, length: usual }, label) {
  const {
    problem,
    optimizers = config.optimizers,
    clock,
    length = usual,
  } = presets?.find((preset) => preset.label === label) ?? {};
  return {
    config: { ...config, problem: { ...config.problem, ...problem }, optimizers, ...(clock && { clock }) },
    length,
  };
}
