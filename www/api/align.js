// Automatic alignment.

import { withPlacementOf, withTypedData } from "./images/image.js";
import { bindings } from "./init.js";

/** @import { AlignmentReport } from "#wasm" */
/** @import { ImageInput } from "./images/image.js" */

/**
 * Three rows of three. It takes a fixed pixel (x, y, 1) to its place in the moving image, with x to the right,
 * y down, and the origin at the centre of the top-left pixel.
 * @typedef {number[][]} Matrix
 */

/** @typedef {"auto" | NonNullable<AlignmentReport["model"]>} Model */

/** @typedef {import("#wasm").MotionSummary} Motion */

/**
 * `confidence` is from 0 to 1, and at least 0.5 exactly when the status is "aligned".
 * @typedef {AlignmentReport & (
 *   | { status: "aligned", matrix: Matrix, motion: Motion, model: string, residual: number, reason: null }
 *   | { status: "no-match", matrix: null, motion: null, reason: string, advice: string })} Alignment
 */

/**
 * @typedef {object} AlignOptions
 * @property {Model} [model] "auto" unless given: the simplest matrix that fits, mirrored or not.
 *   "deformable" adds a smooth bend to that. "translation", "rigid" and "similarity" are mirrored only if `start` is.
 * @property {ArrayLike<number>[] | null} [start] A rough matrix. Only motions near it are tried.
 * @property {ImageInput | null} [mask] Of the fixed image's size. Only where it is not 0 is compared.
 * @property {(done: number) => void} [onProgress] Told rising numbers, the last of which is 1.
 */

/**
 * Finds the motion between two images, or says why there is none. With no `model`, the motion is the simplest matrix
 * that fits, and has a bend as well where no matrix will do. The page and the command align in this way.
 * @param {ImageInput} fixed
 * @param {ImageInput} moving
 * @param {AlignOptions} [options]
 * @returns {Alignment}
 */
export function align(fixed, moving, options = {}) {
  return call(bindings().alignImages, fixed, moving, options);
}

/**
 * As `align`, but the motion has a bend only if the `model` is "deformable".
 * @param {ImageInput} fixed
 * @param {ImageInput} moving
 * @param {AlignOptions} [options]
 * @returns {Alignment}
 */
export function register(fixed, moving, options = {}) {
  return call(bindings().registerImages, fixed, moving, options);
}

/**
 * @param {typeof import("#wasm").alignImages} procedure
 * @param {ImageInput} fixed
 * @param {ImageInput} moving
 * @param {AlignOptions} options
 */
function call(procedure, fixed, moving, options) {
  const result = procedure(
    withTypedData("fixed", fixed),
    withTypedData("moving", moving),
    options?.mask ? { ...options, mask: withTypedData("options.mask", options.mask) } : options,
  );
  return withPlacementOf(fixed, /** @type {Alignment} */ (result), moving);
}

/**
 * Fits a motion to places that were marked in both images. Pass its `matrix` to `align` as the `start` to refine it.
 * A translation needs one landmark, a similarity two, an affine motion three, and a projective one four that are not in
 * a line. `residual` is the upper quartile of the errors, and `confidence` is 0.5, since no pixel is looked at.
 * @param {ImageInput} fixed
 * @param {ImageInput} moving
 * @param {ArrayLike<number>[]} landmarks Each is [xFixed, yFixed, xMoving, yMoving].
 * @param {{ model?: Model }} [options] The model is the simplest matrix that fits, unless given.
 * @returns {Alignment & { errors: (number | null)[] }} `errors` has how far the motion that is fitted to the others
 *   misses each landmark, in pixels of the fixed image. It is null if the others are too few.
 */
export function fitLandmarks(fixed, moving, landmarks, options = {}) {
  const numbers = flattened("landmarks", landmarks, ["xFixed", "yFixed", "xMoving", "yMoving"]);
  const { result, errors } = bindings().fitLandmarks(withTypedData("fixed", fixed), numbers, options);
  return { ...withPlacementOf(fixed, /** @type {Alignment} */ (result), moving), errors };
}

/**
 * @param {string} key
 * @param {ArrayLike<number>[]} rows
 * @param {string[]} names Of the numbers in a row.
 */
function flattened(key, rows, names) {
  const form = `[${names.join(", ")}]`;
  if (!Array.isArray(rows)) throw new Error(`${key} must be a list, such as [${form}]`);
  const numbers = new Float64Array(names.length * rows.length);
  for (const [k, row] of rows.entries()) {
    if (row?.length !== names.length || names.some((_, at) => typeof row[at] !== "number"))
      throw new Error(`${key}[${k}] must be ${names.length === 2 ? "two" : "four"} numbers, ${form}`);
    numbers.set(row, names.length * k);
  }
  return numbers;
}

/**
 * Takes points of the fixed image to their places in the moving one, bend included.
 * A point that has no place, as beyond the horizon of a perspective, becomes [NaN, NaN].
 * @param {Alignment | ArrayLike<number>[]} result An aligned result of `register`, or a matrix.
 * @param {ArrayLike<number>[]} points Each is [x, y].
 * @param {object} [options]
 * @param {boolean} [options.inverse] Takes points of the moving image to the fixed one instead.
 * @returns {[number, number][]}
 */
export function mapPoints(result, points, options = {}) {
  const mapped = bindings().mapPoints(result, flattened("points", points, ["x", "y"]), options);
  return points.map((_, k) => [mapped[2 * k], mapped[2 * k + 1]]);
}
