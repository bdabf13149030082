// Reads an image file, by its content and never by its name.

import { bindings, init } from "../init.js";
import { byteSource, bytesOf, lettersAt } from "./bytes.js";
import { describe, fileTypeOf, withMetadata } from "./image.js";
import { decodeLossy, frameReader } from "./lossy.js";
import { decodePng } from "./png/read.js";
import { Refusal } from "./refusal.js";
import { openTiff } from "./tiff/read.js";

/** @import { Image, Pages } from "./image.js" */

/** A file of any format but TIFF is held whole while it is decoded. */
const MOST_FILE_BYTES = 2 ** 30;
/** `readImages` holds every page at once. */
const MOST_STACK_BYTES = 2 ** 31;
const FORMATS = "PNG, JPEG, TIFF, WebP, GIF, BMP or AVIF";

/** How each format begins, with its bytes read as characters. */
const SIGNATURES = Object.entries({
  PNG: /^\x89PNG/,
  TIFF: /^(II[*+]\0|MM\0[*+])/,
  JPEG: /^\xff\xd8\xff/,
  WebP: /^RIFF....WEBP/s,
  GIF: /^GIF8[79]a/,
  BMP: /^BM....\0\0\0\0/s,
  AVIF: /^....ftypavi[fs]/s,
  HEIC: /^....ftyp(hei[cx]|mif1)/s,
});

/**
 * Reads a PNG, TIFF, JPEG, WebP, GIF, BMP or AVIF file at its full depth. Node reads the first three only.
 * Of a file with several pages it reads the first, and adds `pageCount`.
 *
 * Rejects, with the cause, a file that is empty, no image, damaged, or over the size limit.
 * @param {Blob | ArrayBuffer | ArrayBufferView} file
 * @param {{ color?: boolean }} [options] `color` keeps the channels. Otherwise the image is grey.
 * @returns {Promise<Image>}
 */
export async function readImage(file, options = {}) {
  const { count, read } = await openImages(file, options);
  const image = await read(0);
  return count > 1 ? { ...image, pageCount: count } : image;
}

/**
 * Reads every page of a file, as `readImage` reads the first.
 * @param {Blob | ArrayBuffer | ArrayBufferView} file
 * @param {{ color?: boolean }} [options]
 * @returns {Promise<Image[]>}
 */
export async function readImages(file, options = {}) {
  const { count, read } = await openImages(file, options);
  const pages = [];
  for (let index = 0, held = 0; index < count; index++) {
    pages.push(await read(index));
    // The pages to come are taken to be like this one, so that a long stack is refused at its first.
    const { byteLength } = pages[index].data;
    if (held + (index === 0 ? count : 1) * byteLength > MOST_STACK_BYTES) {
      const cause = `it is too large: its ${count} pages are over the limit of ${MOST_STACK_BYTES} bytes in all`;
      throw cannotRead(file, new Refusal(cause));
    }
    held += byteLength;
  }
  return pages;
}

/**
 * Finds a file's pages. A TIFF that is given as a Blob is read only a page at a time.
 * @internal
 * @param {Blob | ArrayBuffer | ArrayBufferView} file
 * @param {{ color?: boolean }} options
 * @param {{ keepsIndices?: boolean }} [how] See `openTiff`.
 * @returns {Promise<Pages>}
 */
export async function openImages(file, options, { keepsIndices = false } = {}) {
  const color = readOptions(options);
  if (!(file instanceof Blob || file instanceof ArrayBuffer || ArrayBuffer.isView(file))) {
    throw new Error(`the file is ${describe(file)}, but must be a Blob, an ArrayBuffer or a Uint8Array`);
  }
  await init();
  const source = byteSource(
    file instanceof Blob ? file : ArrayBuffer.isView(file) ? bytesOf(file) : new Uint8Array(file),
  );
  if (source.size === 0) throw cannotRead(file, new Refusal("it is empty"));
  const start = lettersAt(await source.read(0, Math.min(12, source.size)), 0, 12);
  const format = SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
  if (!format) throw cannotRead(file, new Refusal(`it is not an image in a known format (${FORMATS})`));

  /** @type {(cause: unknown) => never} */
  const explain = (cause) => {
    const damaged = new Refusal(`it is an incomplete or damaged ${format} file`, { cause });
    throw cannotRead(file, cause instanceof Refusal ? cause : damaged);
  };
  const pages = await (format === "TIFF" ? openTiff(source, keepsIndices) : openOther(source, format)).catch(
    explain,
  );
  return {
    count: pages.count,
    async read(index) {
      const image = await pages.read(index).catch(explain);
      return color ? image : inGrey(image);
    },
  };
}

/**
 * @param {import("./bytes.js").ByteSource} source
 * @param {string} format
 * @returns {Promise<Pages>}
 */
async function openOther(source, format) {
  if (source.size > MOST_FILE_BYTES) {
    throw new Refusal(`it is too large: ${source.size} bytes, over the size limit of ${MOST_FILE_BYTES}`);
  }
  const bytes = await source.read(0, source.size);
  const { image, frames } = await (format === "PNG" ? decodePng(bytes) : decodeLossy(bytes, format));
  const readFrame = frameReader(bytes, format);
  return { count: Math.max(1, frames), read: async (index) => (index === 0 ? image : readFrame(index)) };
}

/**
 * @param {Image} image
 * @returns {Image}
 */
function inGrey(image) {
  if (image.channels === 1) return image;
  const { width, height, bitDepth, metadata } = image;
  const grey = { width, height, channels: 1, bitDepth, data: bindings().greyPixels(image), metadata };
  const sampleType = metadata?.format && fileTypeOf(image);
  const ofColours = {
    palette: undefined,
    isRgb: undefined,
    bandNotes: undefined,
    ome: undefined,
    addedAlpha: undefined,
  };
  return withMetadata(grey, { sampleType, ...ofColours });
}

/**
 * @param {unknown} file
 * @param {Refusal} cause
 */
function cannotRead(file, cause) {
  const name = file instanceof Blob && "name" in file ? describe(file.name) : "the file";
  return new Error(`Cannot read ${name}: ${cause.message}`, { cause });
}

/** @param {{ color?: boolean }} options */
function readOptions(options) {
  if (Object(options) !== options) throw new Error(`options is ${describe(options)}, but must be an object`);
  const { color = false, ...others } = options;
  for (const [key, value] of Object.entries(others)) {
    throw new Error(`options.${key} (given as ${describe(value)}) is not a setting; the only one is color`);
  }
  if (typeof color !== "boolean")
    throw new Error(`options.color is ${describe(color)}, but must be true or false`);
  return color;
}
