// An alignment, in words.

/** @import { Alignment } from "../../api/align.js" */

/**
 * Where the shift is measured, and how well the images now agree.
 * @param {Alignment} result
 */
export function residualInWords({ motion, residual }) {
  const from = motion?.from.map((at) => Number(at.toFixed(1))).join(", ");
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
