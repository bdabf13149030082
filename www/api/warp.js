// Resampling an image through a motion.

import { ARRAYS, alphaOf, describe, rangeOf, typeOf, withMetadata, withTypedData } from "./images/image.js";
import { storedType } from "./images/stored.js";
import { shiftedPlacement } from "./images/tiff/georeference.js";
import { bindings } from "./init.js";

/** @import { Image, ImageInput, Placement, Samples } from "./images/image.js" */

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
 * @param {ImageInput} moving
 * @param {Result | ArrayLike<number>[]} motion A result of `register`, or a matrix.
 * @param {WarpOptions} [options]
 * @returns {Image & { origin?: number[] }}
 */
export function warp(moving, motion, options = {}) {
  const typed = withTypedData("moving", moving);
  const channels = bindings().channelsOf("moving", typed);
  const { width, height, data, alpha, metadata, bitDepth = 8 * data.BYTES_PER_ELEMENT } = typed;
  const source = { width, height, channels, data, alpha, metadata, bitDepth };
  const { onto } = options ?? {};
  if (onto !== undefined && !(onto?.width > 0 && onto.height > 0)) {
    throw new Error(`options.onto is ${describe(onto)}, but must be the fixed image`);
  }
  const settings = onto ? { width: onto.width, height: onto.height, ...options, onto: undefined } : options;
  const type = storedType(source);
  const [least, most] = rangeOf(type);
  const { origin, isNearest, ...warped } = bindings().warpImage(source, motion, settings, least, most);

  /** @type {Image} */
  let result = { ...warped, data: /** @type {Samples} */ (warped.data), bitDepth };
  if (isNearest) result = withExactLabels(result, source, motion, settings);
  const addsAlpha = result.channels > channels;
  const alphaChannel = addsAlpha ? channels : alphaOf(source);
  const placement = onto ? onto.metadata?.placement : /** @type {Result} */ (motion).placement;
  const keepsType = type === typeOf(result.data) || type.startsWith("Float");
  return withMetadata(
    {
      ...result,
      metadata,
      ...(alphaChannel !== alphaOf(result) && { alpha: alphaChannel }),
      ...(options?.expand && { origin }),
    },
    {
      placement: placement && shiftedPlacement(placement, origin),
      sampleType: keepsType ? (type === "Float64" ? type : undefined) : type,
      addedAlpha: addsAlpha || metadata?.addedAlpha,
    },
  );
}

/**
 * The engine computes in 32-bit floats, which round labels over 2^24. Such an image is resampled again as words
 * of 16 bits, which nearest interpolation only copies.
 * @param {Image} rounded
 * @param {Image} source
 * @param {unknown} motion
 * @param {WarpOptions} options
 * @returns {Image}
 */
function withExactLabels(rounded, source, motion, options) {
  const { data, channels } = source;
  const isWide = data.BYTES_PER_ELEMENT >= 4 && typeOf(data) !== "Float32";
  if (!isWide || !data.some((value) => Math.abs(Math.fround(value) - value) > 0)) return rounded;
  const words = new Uint16Array(data.buffer, data.byteOffset, data.byteLength / 2);
  const asWords = { ...source, channels: (channels * data.BYTES_PER_ELEMENT) / 2, alpha: null, data: words };
  const settings = { ...options, interpolation: "nearest", keepType: true, fill: 0 };
  const exact = new ARRAYS[typeOf(data)](bindings().warpImage(asWords, motion, settings, 0, 0).data.buffer);
  const result = options?.keepType ? rounded.data : new Float64Array(rounded.data);
  for (let at = 0; at < exact.length; at++) {
    const to = Math.floor(at / channels) * rounded.channels + (at % channels);
    // Outside the source, the words are 0 and the result has its fill already.
    if (exact[at] !== 0 && !Number.isNaN(exact[at])) result[to] = exact[at];
  }
  return { ...rounded, data: result };
}
