// An alignment as a file that other programs can apply.

import { BytesSink } from "./images/host.js";
import { describe } from "./images/image.js";
import { bindings, init } from "./init.js";

/** @import { Alignment } from "./align.js" */

/** @typedef {Pick<Alignment, "matrix" | "width" | "height"> & Partial<Pick<Alignment, "bend" | "model" | "confidence">>} Found */
/** @typedef {{ bytes: Uint8Array<ArrayBuffer>, type: string, extension: string }} TransformFile */

/**
 * Writes a result of `register` or `registerStack` as a file.
 *
 * ITK has no perspective in two dimensions, so that, like a bend, is written as a B-spline. ITK also spaces the pixels
 * of a TIFF or a JPEG by its resolution, and does not turn a file upright. The "itk" file allows for both, from the
 * result's `itkFrames`. For arrays with a spacing of 1, pass `{ ...result, itkFrames: undefined }`.
 * @param {Found} result
 * @param {{ format?: "json" | "itk" | "map" }} [options] "json" has the matrix, as OpenCV takes it. "itk" is a
 *   transform file. "map" is a TIFF with each pixel's x and y in the moving image, for OpenCV's `remap`.
 * @returns {Promise<TransformFile>}
 */
export async function writeTransform(result, options = {}) {
  if (!result?.matrix || !(result.width > 0 && result.height > 0)) {
    throw new Error(`result is ${describe(result)}, but must be an aligned result of register`);
  }
  await init();
  const [sink, notes] = [new BytesSink(), { model: result.model, confidence: result.confidence }];
  const { type, extension } = bindings().writeTransform(result, options, notes, "", sink);
  return { bytes: sink.bytes(), type, extension };
}
