// Reads an image file, by its content and never by its name.

import { imageMeta } from "image-meta";
import { bindings, init } from "../init.js";
import { decodeInBrowser } from "./decode-browser.js";
import { decodePng } from "./decode-png.js";
import { decodeTiff } from "./decode-tiff.js";
import { describe } from "./image.js";
import { Refusal } from "./refusal.js";

/** @import { Image } from "./image.js" */

const MOST_BYTES = 2 ** 30;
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
 * Reads a PNG, TIFF, JPEG, WebP, GIF, BMP or AVIF file at its full depth. Node reads the first two only.
 *
 * Rejects, with the cause, a file that is empty, no image, damaged, or over the size limit.
 * @param {Blob | ArrayBuffer | ArrayBufferView} file
 * @param {{ color?: boolean }} [options] `color` keeps the channels. Otherwise the image is grey.
 * @returns {Promise<Image>}
 */
export async function readImage(file, options = {}) {
  const color = readOptions(options);
  await init();
  const name = file instanceof Blob && "name" in file ? describe(file.name) : "the file";
  try {
    const image = await decode(await bytesOf(file));
    return color || image.channels === 1 ? image : { ...image, ...bindings().greyImage(image) };
  } catch (cause) {
    if (cause instanceof Refusal) throw new Error(`Cannot read ${name}: ${cause.message}`, { cause });
    throw cause;
  }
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

/** @param {Blob | ArrayBuffer | ArrayBufferView} file */
async function bytesOf(file) {
  if (!(file instanceof Blob || file instanceof ArrayBuffer || ArrayBuffer.isView(file))) {
    throw new Error(`the file is ${describe(file)}, but must be a Blob, an ArrayBuffer or a Uint8Array`);
  }
  const size = file instanceof Blob ? file.size : file.byteLength;
  if (size === 0) throw new Refusal("it is empty");
  if (size > MOST_BYTES)
    throw new Refusal(`it is too large: ${size} bytes, over the size limit of ${MOST_BYTES}`);
  if (ArrayBuffer.isView(file))
    return new Uint8Array(/** @type {ArrayBuffer} */ (file.buffer), file.byteOffset, size);
  return new Uint8Array(file instanceof Blob ? await file.arrayBuffer() : file);
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
async function decode(bytes) {
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  const format = SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
  if (!format) throw new Refusal(`it is not an image in a known format (${FORMATS})`);
  try {
    if (format === "TIFF") return await decodeTiff(bytes, checkSize);
    const { width = 0, height = 0 } = imageMeta(bytes);
    checkSize(width, height);
    return await (format === "PNG" ? decodePng(bytes) : decodeInBrowser(bytes, format));
  } catch (cause) {
    throw cause instanceof Refusal
      ? cause
      : new Refusal(`it is an incomplete or damaged ${format} file`, { cause });
  }
}

/**
 * @param {number} width
 * @param {number} height
 */
function checkSize(width, height) {
  if (![width, height].every((side) => Number.isInteger(side) && side > 0 && side < 2 ** 32)) {
    throw new Error("the header gives no size");
  }
  try {
    bindings().checkImageSize("it", width, height);
  } catch (cause) {
    throw new Refusal(`too large: ${/** @type {Error} */ (cause).message}`);
  }
}
