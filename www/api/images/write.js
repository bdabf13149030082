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
 * Floats that came from a file of whole numbers, as `warp` gives them, are rounded to that file's type, unless
 * they have left its range. A TIFF is uncompressed, and is a BigTIFF from 3.75 GiB on. Grey stays one channel, so that
 * Pillow, tifffile and ImageJ open it at full depth. Pixels with no data are saved as follows.
 *
 * | File | Pixels with no data |
 * |---|---|
 * | Any that came with a no-data value | That value |
 * | A TIFF of floats | NaN |
 * | Another TIFF | 0, which a single page declares as no data. If 0 is in use, a GeoTIFF takes an end of its range. |
 * | A colour PNG | Transparent |
 * | A grey PNG | The lowest unused value, or else 0, which the text chunk `NoData` notes |
 * | A mask with no alpha | 0, so that it gains no label |
 *
 * A grey PNG has no transparent value, since ImageJ would cut 16 bits to 8, and SimpleITK would refuse the file.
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
