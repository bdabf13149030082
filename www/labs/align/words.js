// An alignment, in words.

/**
 * What an alignment found, about the middle of the fixed image.
 * @param {import("../../api/align.js").Motion} motion
 */
export function motionInWords({ shiftX, shiftY, degreesClockwise, scale }) {
  const amount = (/** @type {number} */ value, /** @type {string} */ unit, /** @type {string[]} */ ways) =>
    Math.abs(value) >= 0.005 && `${Number(Math.abs(value).toFixed(2))}${unit} ${ways[Number(value > 0)]}`;
  const shift = [amount(shiftX, " px", ["left", "right"]), amount(shiftY, " px", ["up", "down"])].filter(
    Boolean,
  );
  const turn = amount(degreesClockwise, "°", ["anticlockwise", "clockwise"]);
  const parts = [
    turn && `turned ${turn}`,
    Math.abs(scale - 1) >= 5e-4 && `${Number(scale.toFixed(3))} times the size`,
    shift.length > 0 && `shifted ${shift.join(" and ")}`,
  ].filter((part) => typeof part === "string");
  return parts.length > 0
    ? `In the moving image, the scene is ${new Intl.ListFormat("en").format(parts)}.`
    : "They were aligned already.";
}
