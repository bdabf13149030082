// Automatic alignment.

import { withPlacementOf, withTypedData } from "./images/image.js";
import { bindings } from "./init.js";

/** @import { ImageInput } from "./images/image.js" */

/**
 * Three rows of three. It takes a fixed pixel (x, y, 1) to its place in the moving image, with x to the right,
 * y down, and the origin at the centre of the top-left pixel.
 * @typedef {number[][]} Matrix
 */

/** @typedef {"translation" | "rigid" | "similarity" | "affine" | "projective"} Model */

/**
 * What a matrix does at the centre of the fixed image.
 * @typedef {{ shiftX: number, shiftY: number, degreesClockwise: number, scale: number }} Motion
 */

/**
 * `confidence` is from 0 to 1, and at least 0.5 exactly when the status is "aligned".
 * @typedef {{ status: "aligned", matrix: Matrix, motion: Motion, confidence: number, reason: null }
 *   | { status: "no-match", matrix: null, motion: null, confidence: number,
 *       reason: "blank" | "unrelated" | "ambiguous" | "model" }} Alignment
 */

/**
 * Finds the motion between two images, or says why there is none.
 * @param {ImageInput} fixed
 * @param {ImageInput} moving
 * @param {object} [options]
 * @param {Model} [options.model] "similarity" unless given.
 * @param {ArrayLike<number>[] | null} [options.start] A rough matrix. Only motions near it are tried.
 * @param {(done: number) => void} [options.onProgress] Told rising numbers, the last of which is 1.
 * @returns {Alignment}
 */
export function register(fixed, moving, options = {}) {
  const result = bindings().registerImages(
    withTypedData("fixed", fixed),
    withTypedData("moving", moving),
    options,
  );
  return withPlacementOf(fixed, result);
}
