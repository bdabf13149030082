// Saves an image, or a stack of them, with all that its file held.

import { bindings, init } from "../init.js";
import { joined, streamOf } from "./bytes.js";
import { alphaOf, withTypedData } from "./image.js";
import { encodePng } from "./png/write.js";
import { storedType, toStored } from "./stored.js";
import { encodeTiff } from "./tiff/write.js";

/** @import { Bytes } from "./bytes.js" */
/** @import { Image, ImageInput, SampleType } from "./image.js" */

/** @typedef {{ type: string, extension: "png" | "tif" }} Format */
/** @typedef {Format & { pieces: AsyncGenerator<Bytes> }} Encoding */

const PNG = /** @type {const} */ ({ type: "image/png", extension: "png" });
const TIFF = /** @type {const} */ ({ type: "image/tiff", extension: "tif" });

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
  const { pieces, ...format } = Array.isArray(image) ? encodeList(image) : encodeOne(image);
  const parts = [];
  for await (const piece of pieces) parts.push(piece);
  return { bytes: joined(parts), ...format };
}

/**
 * The same file as it is being written, so that a large one can go to a Blob without being held whole.
 * @internal
 * @param {ImageInput} image
 * @returns {Promise<Format & { file: Response }>}
 */
export async function encodeImage(image) {
  await init();
  const { pieces, ...format } = encodeOne(image);
  return { file: new Response(streamOf(pieces), { headers: { "content-type": format.type } }), ...format };
}

/**
 * @internal
 * @param {ImageInput} given
 * @returns {Encoding}
 */
export function encodeOne(given) {
  const image = checked("image", given);
  const type = storedType(image);
  const { channels, metadata } = image;
  const hasPngChannels = channels <= 4 && alphaOf(image) === alphaOf({ channels });
  return ["Uint8", "Uint16"].includes(type) && hasPngChannels && metadata?.format !== "tiff"
    ? { pieces: encodePng(toStored(image, type, "png")), ...PNG }
    : { pieces: encodeTiff([toStored(image, type, "tiff")], 1), ...TIFF };
}

/**
 * Encodes `count` pages as they come, so that they need never be held together.
 * @internal
 * @param {AsyncIterable<Image> | Iterable<Image>} pages
 * @param {number} count
 * @param {SampleType} [type] The number type of the file. The first page's unless given.
 * @returns {Encoding}
 */
export function encodeStack(pages, count, type) {
  const shapeOf = (/** @type {Image} */ { width, height, channels }) =>
    `${width} × ${height} pixels in ${channels} channel${channels > 1 ? "s" : ""}`;
  async function* stored() {
    let [first, index] = ["", 0];
    for await (const page of pages) {
      const ready = toStored(page, (type ??= storedType(page)), count > 1 ? "stack" : "tiff");
      if (shapeOf(ready) !== (first ||= shapeOf(ready))) {
        throw new Error(`image[${index}] is ${shapeOf(ready)}, but must be like the first: ${first}`);
      }
      index++;
      yield ready;
    }
  }
  return { pieces: encodeTiff(stored(), count), ...TIFF };
}

/** @param {ImageInput[]} list */
function encodeList(list) {
  if (list.length === 0) throw new Error("image is an empty list, but must hold at least one image");
  const pages = list.map((image, index) => checked(`image[${index}]`, image));
  return encodeStack(pages, pages.length, commonType(pages.map(storedType)));
}

/**
 * A number type that holds all of these exactly.
 * @internal
 * @param {SampleType[]} types
 * @returns {SampleType}
 */
export function commonType(types) {
  if (types.every((type) => type === types[0])) return types[0];
  if (types.every((type) => type === "Uint8" || type === "Uint16")) return "Uint16";
  return types.some((type) => /nt32|64/.test(type)) ? "Float64" : "Float32";
}

/**
 * @param {string} name
 * @param {ImageInput} image
 * @returns {Image}
 */
function checked(name, image) {
  const typed = withTypedData(name, image);
  const channels = bindings().channelsOf(name, typed);
  const { width, height, data, alpha, metadata, bitDepth = 8 * data.BYTES_PER_ELEMENT } = typed;
  return { width, height, channels, bitDepth, data, alpha, metadata };
}
