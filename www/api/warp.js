// Resampling an image through a motion.

import { withTypedData } from "./images/image.js";
import { bindings } from "./init.js";

/** @import { Image, ImageInput, Samples } from "./images/image.js" */

/**
 * Resamples `moving` bilinearly, so that it lands on the fixed image that `matrix` was found for.
 * @param {ImageInput} moving
 * @param {ArrayLike<number>[]} matrix
 * @param {object} [options]
 * @param {number} [options.width] Of the result: give the fixed image's. The moving image's unless given.
 * @param {number} [options.height]
 * @param {number} [options.fill] What stands where there is no data. NaN unless given.
 * @param {boolean} [options.keepType] Keeps the array's type, in place of Float32Array. Whole numbers have no
 *   NaN, so without `fill` they get an alpha channel.
 * @returns {Image}
 */
export function warp(moving, matrix, options = {}) {
  const source = withTypedData("moving", moving);
  return withDepthOf(source, bindings().warpImage(source, matrix, options));
}

/**
 * Notes the source's depth on a result, so that it is saved as the source was. Signed data stays out of PNG.
 * @param {ImageInput & { data: Samples }} source
 * @param {Omit<Image, "bitDepth">} result
 * @returns {Image}
 */
function withDepthOf(source, result) {
  const isSigned = source.data[Symbol.toStringTag].startsWith("Int");
  const bitDepth = isSigned ? 8 * result.data.BYTES_PER_ELEMENT : source.bitDepth;
  return { ...result, bitDepth: bitDepth ?? 8 * source.data.BYTES_PER_ELEMENT };
}
