// An alignment, in words.

import { listed } from "../../ui/words.js";

/** @import { Alignment, Motion } from "../../api/align.js" */

/** Smaller amounts of each kind would be written as nothing: in pixels or degrees, and as a ratio less 1. */
const [LEAST_AMOUNT, LEAST_RATIO] = [0.005, 5e-4];

/** @type {(value: number, digits?: number) => number} */
const rounded = (value, digits = 2) => Number(Math.abs(value).toFixed(digits));

/**
 * All that a motion does, as phrases that follow "the scene is".
 * @param {Motion} motion
 */
export function motionPhrases(motion) {
  const { shiftX, shiftY, degreesClockwise, scale, mirrored, stretch, shearDegrees, perspective, bend } =
    motion;
  const amount = (/** @type {number} */ value, /** @type {string} */ unit, /** @type {string[]} */ ways) =>
    Math.abs(value) >= LEAST_AMOUNT && `${rounded(value)}${unit} ${ways[Number(value > 0)]}`;
  const shift = [amount(shiftX, " px", ["left", "right"]), amount(shiftY, " px", ["up", "down"])].filter(
    Boolean,
  );
  const turn = amount(degreesClockwise, "°", ["anticlockwise", "clockwise"]);
  const percent = (/** @type {number} */ ratio) => `${rounded(100 * (ratio - 1))}%`;
  const shear =
    Math.abs(shearDegrees) >= 10 * LEAST_AMOUNT ? ` (sheared by ${rounded(shearDegrees, 1)}°)` : "";
  const phrases = [
    mirrored && "mirrored left to right",
    turn && `turned ${turn}`,
    Math.abs(scale - 1) >= LEAST_RATIO && `${rounded(scale, 3)} times the size`,
    stretch - 1 >= LEAST_RATIO && `stretched ${percent(stretch)} more one way than the other${shear}`,
    perspective - 1 >= LEAST_RATIO && `in perspective (${percent(perspective)} larger at the near side)`,
    shift.length > 0 && `shifted ${shift.join(" and ")}`,
    bend >= LEAST_AMOUNT && `bent by up to ${rounded(bend, 1)} px`,
  ].filter((phrase) => typeof phrase === "string");
  return listed(phrases);
}

/** @param {Motion} motion */
export function motionInWords(motion) {
  const phrases = motionPhrases(motion);
  return phrases ? `In the moving image, the scene is ${phrases}.` : "They were aligned already.";
}

/**
 * Where the shift is measured, and how well the images now agree.
 * @param {Alignment} result
 */
export function residualInWords({ motion, residual }) {
  const from = motion?.from.map((at) => rounded(at, 1)).join(", ");
  const rest =
    typeof residual === "number" ? `They still differ by about ${Number(residual.toPrecision(1))} px. ` : "";
  return `${rest}The shift is that of the fixed image's centre, (${from}), with each image counted from its top-left pixel.`;
}

/**
 * Why there is no match, and what to do on this page.
 * @param {Alignment} result
 * @param {string} model The one that was asked for.
 */
export function refusalInWords({ reason, candidates }, model) {
  if (reason === "blank") return "One image, or the marked region, has almost no detail to go by.";
  if (reason === "unrelated")
    return "No motion makes these two agree. If they do show the same thing, place the moving image roughly by hand, and refine from there.";
  if (reason === "ambiguous")
    return candidates.length > 1
      ? "Several motions fit about equally well. Look at each and choose one, or mark the region that matters."
      : "The detail is too faint or too regular to settle the motion. Place the image by hand, or choose a simpler kind of motion.";
  return model === "auto" || model === "deformable"
    ? "They show the same scene, but its parts move in different ways. Mark the region that matters."
    : "They show the same scene, but this kind of motion cannot follow it. Choose “Any motion”.";
}
