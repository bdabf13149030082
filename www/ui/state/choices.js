// What the reader has chosen to look at. It is no part of their work, so Undo leaves it alone.

/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Course } from "../course.js" */
/** @import { Settings } from "./document.js" */

/** The choices that each experiment opens with. */
export const FRESH_CHOICES = {
  /** The panel beside the picture, or "" for the lesson's. */
  panel: "",
  /** The racer that the pictures show. */
  racer: 0,
  /** The racer whose settings are open, or -1. */
  openRacer: -1,
  /** @type {Settings} Options of the lab's picture. */
  view: {},
  /** @type {number | undefined} */
  realizations: undefined,
  isCloseUp: false,
  /** The parameter whose numbers are put into the formula. */
  parameter: 0,
  /** @type {number[] | undefined} The two parameters that the landscape spans. */
  axes: undefined,
  isOneSample: false,
};

/**
 * What the engine must put in each frame for these choices.
 * @param {Course<import("../lab.js").Lab>} course
 * @param {Experiment} experiment
 * @param {typeof FRESH_CHOICES} choices
 * @returns {import("../../engine/session.js").ViewRequest}
 */
export function viewRequest(course, experiment, choices) {
  const lab = course.lab(experiment.config.problem?.kind);
  const lesson = course.find(experiment.lesson);
  const panel = choices.panel || lesson?.panel || "curves";
  const options = { ...lab?.view, ...lesson?.view, ...lab?.panels?.[panel]?.view, ...choices.view };
  return { racer: choices.racer, withStep: panel === "step", options };
}
