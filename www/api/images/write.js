// Saves an image in its own colour and depth.

import { bindings, init } from "../init.js";
import { encodePng } from "./encode-png.js";
import { encodeTiff } from "./encode-tiff.js";
import { withTypedData } from "./image.js";

/** @import { ImageInput, Samples } from "./image.js" */

/**
 * Encodes an image without loss: as a PNG if it has 8 or 16 unsigned bits, and otherwise as a TIFF.
 *
 * Floats that came from such a file, as `warp` gives them, are rounded to its `bitDepth`. No data is
 * transparent in a PNG, and stays NaN in a TIFF.
 * @param {ImageInput} image
 * @returns {Promise<{ bytes: Uint8Array<ArrayBuffer>, type: string, extension: "png" | "tif" }>}
 */
export async function writeImage(image) {
  const { file, ...format } = await encodeImage(image);
  return { bytes: new Uint8Array(await file.arrayBuffer()), ...format };
}

/**
 * The same file as it is being written, so that a large one can go to a Blob without being held whole.
 * @internal
 * @param {ImageInput} image
 * @returns {Promise<{ file: Response, type: string, extension: "png" | "tif" }>}
 */
export async function encodeImage(image) {
  await init();
  const typed = withTypedData("image", image);
  const channels = bindings().channelsOf(typed);
  const { width, height, data } = typed;
  const bitDepth = depthInPng(data, typed.bitDepth);
  const [type, extension] = bitDepth
    ? ["image/png", /** @type {const} */ ("png")]
    : ["image/tiff", /** @type {const} */ ("tif")];
  const body = bitDepth
    ? encodePng({ width, height, channels, bitDepth, data })
    : encodeTiff({ width, height, channels, data });
  return { file: new Response(body, { headers: { "content-type": type } }), type, extension };
}

/**
 * 8 or 16, or nothing if a PNG cannot hold the samples.
 * @param {Samples} data
 * @param {number | undefined} bitDepth
 */
function depthInPng(data, bitDepth) {
  if (data instanceof Uint8Array || data instanceof Uint8ClampedArray) return 8;
  if (data instanceof Uint16Array) return 16;
  if (!(data instanceof Float32Array) || (bitDepth !== 8 && bitDepth !== 16)) return undefined;
  const end = 2 ** bitDepth - 0.5;
  return data.some((value) => value < -0.5 || value >= end) ? undefined : bitDepth;
}
