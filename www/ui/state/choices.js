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

/** @typedef {typeof FRESH_CHOICES} Choices */

/** The options of the panels Plot, Profile and Sweep, which every lab has. */
const PLOT_OPTIONS = {
  plot: "f - fstar",
  rates: "",
  logX: false,
  logY: true,
  along: 0,
  direction: 0,
  zoom: 1,
  sweep: "stepSize",
  sweepUp: "",
};
/** A plot draws at most this many reference rates. */
const MOST_RATES = 6;

/**
 * Those of the page's choices that belong to its experiment.
 * @param {Choices} choices
 * @returns {Partial<Choices>}
 */
export const ofExperiment = (choices) =>
  Object.fromEntries(Object.entries(choices).filter(([key]) => key in FRESH_CHOICES));

/**
 * The options of a lab's picture that have usual values, which are those that a link may carry.
 * @type {(course: Course<import("../lab.js").Lab>, experiment: Experiment) => Settings}
 */
const usualView = (course, { config, lesson }) => ({
  ...PLOT_OPTIONS,
  ...course.lab(config.problem?.kind)?.view,
  ...course.find(lesson)?.view,
});

/**
 * What a link says of the choices, where they are not the usual ones.
 * @param {Course<import("../lab.js").Lab>} course
 * @param {Experiment} experiment
 * @param {Choices} choices
 * @returns {Record<string, string>}
 */
export function choicesInLink(course, experiment, { panel, racer, isCloseUp, view }) {
  const usual = usualView(course, experiment);
  const options = Object.entries(view).filter(([key, value]) => key in usual && value !== usual[key]);
  return {
    ...(panel && panel !== (course.find(experiment.lesson)?.panel ?? "curves") && { panel }),
    ...(racer > 0 && { racer: String(racer + 1) }),
    ...(isCloseUp && { closeUp: "true" }),
    ...Object.fromEntries(options.map(([key, value]) => [`view.${key}`, String(value)])),
  };
}

/**
 * The reverse of `choicesInLink`. Anything else in the link is ignored.
 * @param {Course<import("../lab.js").Lab>} course
 * @param {Experiment} experiment
 * @param {Record<string, string>} given
 * @returns {Partial<Choices>}
 */
export function choicesFromLink(course, experiment, given) {
  const options = Object.entries(usualView(course, experiment)).flatMap(([key, usual]) => {
    const text = given[`view.${key}`];
    const value =
      typeof usual === "boolean" ? text === "true" : typeof usual === "number" ? Number(text) : text;
    return text === undefined ? [] : [[key, value]];
  });
  return {
    panel: given.panel ?? "",
    racer: Math.max(0, (parseInt(given.racer) || 1) - 1),
    isCloseUp: given.closeUp === "true",
    view: Object.fromEntries(options),
  };
}

/**
 * What the engine must put in each frame for these choices.
 * @param {Course<import("../lab.js").Lab>} course
 * @param {Experiment} experiment
 * @param {Choices} choices
 * @returns {import("../../engine/session.js").ViewRequest}
 */
export function viewRequest(course, experiment, choices) {
  const lab = course.lab(experiment.config.problem?.kind);
  const lesson = course.find(experiment.lesson);
  const panel = choices.panel || lesson?.panel || "curves";
  const options = { ...usualView(course, experiment), ...lab?.panels?.[panel]?.view, ...choices.view };
  const { plot, rates } = /** @type {Settings} */ (options);
  const typed = [
    String(plot),
    ...String(rates)
      .split(";")
      .map((rate) => rate.trim())
      .filter(Boolean)
      .slice(0, MOST_RATES),
  ];
  return { racer: choices.racer, withStep: panel === "step", options, plots: panel === "plot" ? typed : [] };
}
