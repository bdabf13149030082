// Resampling an image through a motion.

import { describe, withTypedData } from "./images/image.js";
import { bindings } from "./init.js";

/** @import { Image, ImageInput, Placement } from "./images/image.js" */

/** @typedef {{ matrix: ArrayLike<number>[] | null, width?: number, height?: number, placement?: Placement }} Result */

/**
 * @typedef {object} WarpOptions
 * @property {"auto" | "nearest" | "linear" | "cubic"} [interpolation] "auto" is nearest for a mask, and else cubic.
 * @property {boolean} [expand] Enlarges the canvas to hold both images. The result then has `origin`, which is
 *   the place of its first pixel in the fixed image.
 * @property {ImageInput} [onto] The fixed image, for its size and its georeferencing. A result of `register` has both.
 * @property {number} [width] Of the result. With only a matrix to go by, it is the moving image's.
 * @property {number} [height]
 * @property {number} [fill] What stands where there is no data. NaN unless given.
 * @property {boolean} [keepType] Keeps the array's type, in place of Float32Array. Whole numbers have no
 *   NaN, so without `fill` they get an alpha channel.
 */

/**
 * Resamples `moving`, so that it lands on the fixed image that `motion` was found for.
 *
 * "linear" is OpenCV's INTER_LINEAR. "cubic" is Keys's cubic convolution, whose kernel widens where the image shrinks
 * by over a tenth, so that fine detail does not alias. It is bilinear beside an edge or a hole, and no band leaves the
 * range of values that it had. "nearest" makes no new values, and gives a Float64Array if a label needs one.
 *
 * An image is taken for a mask if at least a tenth of its pixels equal all their neighbours, and it has at most 16
 * values or hardly any gradual edges. So is one of whole numbers under 16, unless the motion shrinks it or the values
 * are scattered as photon counts are.
 * @param {ImageInput} moving
 * @param {Result | ArrayLike<number>[]} motion A result of `register`, or a matrix.
 * @param {WarpOptions} [options]
 * @returns {Image & { origin?: number[] }}
 */
export function warp(moving, motion, options = {}) {
  const typed = withTypedData("moving", moving);
  const { onto } = options ?? {};
  if (onto === undefined) return /** @type {Image} */ (bindings().warpImage(typed, motion, options));
  if (!(onto?.width > 0 && onto.height > 0))
    throw new Error(`options.onto is ${describe(onto)}, but must be the fixed image`);
  const found = Object(motion) === motion && "matrix" in motion ? motion : { matrix: motion };
  const settings = { width: onto.width, height: onto.height, ...options, onto: undefined };
  return /** @type {Image} */ (
    bindings().warpImage(typed, { ...found, placement: onto.metadata?.placement }, settings)
  );
}
