// Saves an image, or a stack of them, with all that its file held.

import { bindings, init } from "../init.js";
import { BlobSink, BytesSink } from "./host.js";
import { withTypedData } from "./image.js";

/** @import { ImageInput } from "./image.js" */

/** @typedef {{ type: string, extension: "png" | "tif" }} Format */

/**
 * Encodes an image without loss. It is a PNG if that can hold it and it did not come from a TIFF, and otherwise a
 * TIFF. A list of images of one size gives one TIFF, with a page for each.
 *
 * Floats that came from a file of whole numbers, as `warp` gives them, are rounded to that file's type.
 * @param {ImageInput | ImageInput[]} image
 * @returns {Promise<Format & { bytes: Uint8Array<ArrayBuffer> }>}
 */
export async function writeImage(image) {
  await init();
  const typed = Array.isArray(image)
    ? Array.from(image, (page, index) => withTypedData(`image[${index}]`, page))
    : withTypedData("image", image);
  const sink = new BytesSink();
  const format = /** @type {Format} */ (bindings().writeImage(typed, sink));
  return { bytes: sink.bytes(), ...format };
}

/**
 * The same file as a Blob. The engine must have been started.
 * @internal
 * @param {ImageInput} image
 */
export function imageBlob(image) {
  const sink = new BlobSink();
  const { type, extension } = bindings().writeImage(withTypedData("image", image), sink);
  return { blob: sink.blob(type), extension };
}
