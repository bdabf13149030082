// Reads an image file, by its content and never by its name.

import { bindings, init } from "../init.js";
import { decodeInBrowser } from "./browser-decoder.js";
import { BlobReader, canReadBlobs, hostFile } from "./host.js";
import { describe } from "./image.js";

/** @import { Image } from "./image.js" */
/** @typedef {Blob | ArrayBuffer | ArrayBufferView} ImageFile */
/** @typedef {"grey" | "colour" | "stored"} Colours See `Colours` in crates/files. */

/** `readImages` holds every page at once. */
const MOST_STACK_BYTES = 2 ** 31;
/** Outside a worker, a Blob of up to so many bytes is fetched whole: a TIFF, and a file of another format. */
const [SMALL_TIFF, MOST_FILE_BYTES] = [2 ** 25, 2 ** 30];
/** The search for a TIFF's pages needs no more pieces at once than one directory and its tags lie in. */
const PIECES_OF_DIRECTORY = 32;

/**
 * Reads a PNG, TIFF, JPEG, WebP, GIF, BMP or AVIF file at its full depth. AVIF needs a browser.
 * Of a file with several pages it reads the first, and adds `pageCount`.
 *
 * The values are the stored ones, so label masks survive. One bit gives 0 and 255, and a palette gives its colours.
 * AVIF and the frames of an animation have 8 bits. The orientation tag is applied, premultiplied alpha is divided out,
 * and a colour profile is kept but not applied, except in AVIF, which becomes sRGB.
 *
 * A TIFF may have integers of 1 to 64 bits or floats of 16 to 64, in strips, tiles or planes, as a palette, CMYK or
 * YCbCr, and compressed by LZW, Deflate, ZSTD, PackBits, JPEG, or CCITT Group 3 or 4. One that shows zero as white is
 * inverted, and is inverted back when it is saved, unless it has floats or is ImageJ's or OME's. A GeoTIFF's no-data
 * value and its mask become NaN. If that value is 0, or the samples are unsigned, it could be real data in one band,
 * so it counts only where all bands have it. Thumbnails and overviews are not pages.
 *
 * Rejects, with the cause, a file that is empty, no image, damaged, or over the size limit.
 * @param {Blob | ArrayBuffer | ArrayBufferView} file
 * @param {{ color?: boolean }} [options] `color` keeps the channels. Otherwise the image is grey.
 * @returns {Promise<Image>}
 */
export async function readImage(file, options = {}) {
  return readFirstPage(file, coloursOf(options));
}

/**
 * Reads every page of a file, as `readImage` reads the first. Of a file that is cut short it reads the whole pages,
 * and each has `missingPages`. Pages come in the order of `metadata.axes`, wherever OME has put them in the file, and
 * one series after another. Of a data set that is spread over many files, each file is read by itself.
 * @param {Blob | ArrayBuffer | ArrayBufferView} file
 * @param {{ color?: boolean }} [options]
 * @returns {Promise<Image[]>}
 */
export async function readImages(file, options = {}) {
  return withPages(file, coloursOf(options), async (count, read) => {
    const pages = [];
    for (let index = 0, held = 0; index < count; index++) {
      pages.push(await read(index));
      // The pages to come are taken to be like this one, so that a long stack is refused at its first.
      const { byteLength } = pages[index].data;
      if (held + (index === 0 ? count : 1) * byteLength > MOST_STACK_BYTES) {
        const name = file instanceof Blob && "name" in file ? describe(file.name) : "the file";
        throw new Error(
          `Cannot read ${name}: it is too large: its ${count} pages are over the limit of ${MOST_STACK_BYTES} bytes in all`,
        );
      }
      held += byteLength;
    }
    return pages;
  });
}

/**
 * @internal
 * @param {ImageFile} file
 * @param {Colours} colours
 * @returns {Promise<Image>}
 */
export function readFirstPage(file, colours) {
  return withPages(file, colours, async (count, read) => ({
    ...(await read(0)),
    ...(count > 1 && { pageCount: count }),
  }));
}

/**
 * Opens a file while `work` reads its pages. A large TIFF that is given as a Blob is read only a page at a time.
 * @template Result
 * @param {ImageFile} given
 * @param {Colours} colours
 * @param {(count: number, read: (index: number) => Promise<Image>) => Promise<Result>} work
 */
async function withPages(given, colours, work) {
  const file = checked(given);
  await init();
  const fetched = file instanceof Blob && !canReadBlobs ? new BlobReader(file) : undefined;
  /** @type {BlobReader["settle"]} */
  const settle = async (call, mostHeld) => (fetched ? fetched.settle(call, mostHeld) : call());
  const handle = new (bindings().FileHandle)(fetched ?? hostFile(file));
  try {
    if (fetched && file instanceof Blob) {
      const isTiff = await settle(() => handle.isTiff());
      if (file.size <= (isTiff ? SMALL_TIFF : MOST_FILE_BYTES)) await fetched.fetchAll();
    }
    const format = await settle(() => handle.browserFormat());
    if (format && "createImageBitmap" in globalThis) {
      const rgba = await decodeInBrowser(file instanceof Blob ? file : new Blob([file]), format);
      return await work(
        1,
        async () => /** @type {Image} */ (bindings().decodedImage(rgba, colours === "grey")),
      );
    }
    const [count, missingPages] = await settle(() => handle.countPages(), PIECES_OF_DIRECTORY);
    return await work(count, async (index) => {
      const page = /** @type {Image} */ (await settle(() => handle.read(index, colours)));
      return missingPages > 0 ? { ...page, missingPages } : page;
    });
  } finally {
    handle.free();
  }
}

/** @param {ImageFile} file */
function checked(file) {
  if (file instanceof Blob) return file;
  if (file instanceof ArrayBuffer) return new Uint8Array(file);
  if (ArrayBuffer.isView(file))
    return new Uint8Array(/** @type {ArrayBuffer} */ (file.buffer), file.byteOffset, file.byteLength);
  throw new Error(`the file is ${describe(file)}, but must be a Blob, an ArrayBuffer or a Uint8Array`);
}

/** @param {{ color?: boolean }} options */
function coloursOf(options) {
  if (Object(options) !== options) throw new Error(`options is ${describe(options)}, but must be an object`);
  const { color = false, ...others } = options;
  for (const [key, value] of Object.entries(others)) {
    throw new Error(`options.${key} (given as ${describe(value)}) is not a setting; the only one is color`);
  }
  if (typeof color !== "boolean")
    throw new Error(`options.color is ${describe(color)}, but must be true or false`);
  return color ? "colour" : "grey";
}
