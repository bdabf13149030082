// What the decoders share: samples of odd widths, colour tables, orientation and size limits.

import { bindings } from "../init.js";
import { ARRAYS, typeOf, withMetadata } from "./image.js";
import { Refusal } from "./refusal.js";

/** @import { Image, Samples } from "./image.js" */

/**
 * Fills `samples` with numbers of 1 to 32 bits each, which are packed with their highest bit first.
 * @param {Uint8Array} packed
 * @param {number} bits
 * @param {Samples} samples
 */
export function unpackBits(packed, bits, samples) {
  for (let at = 0, bit = 0; at < samples.length; at++) {
    let value = 0;
    for (const end = bit + bits; bit < end;) {
      const taken = Math.min(8 - (bit & 7), end - bit);
      value = (value << taken) | ((packed[bit >>> 3] >> (8 - (bit & 7) - taken)) & ((1 << taken) - 1));
      bit += taken;
    }
    samples[at] = value;
  }
}

/**
 * Stretches samples of under 8 bits to 0–255.
 * @param {Samples} data
 * @param {number} bits
 */
export function stretchToBytes(data, bits) {
  const factor = 255 / (2 ** bits - 1);
  for (let at = 0; at < data.length; at++) data[at] = Math.round(data[at] * factor);
}

/**
 * Replaces the first channel, which holds indices, by the entries of a table. Other channels follow them.
 * @param {Image} image
 * @param {Uint8Array} table
 * @param {number} entryLength 3 for RGB, or 4 for RGBA.
 * @returns {Image}
 */
export function lookUp(image, table, entryLength) {
  const { width, height, data: indices } = image;
  const channels = entryLength + image.channels - 1;
  const data = new Uint8Array(width * height * channels);
  for (let from = 0, to = 0; to < data.length;) {
    const entry = indices[from++] * entryLength;
    for (let k = 0; k < entryLength; k++) data[to++] = table[entry + k];
    for (let k = 1; k < image.channels; k++) data[to++] = indices[from++];
  }
  return { width, height, channels, bitDepth: 8, data };
}

/**
 * Applies an EXIF orientation: 2 to 4 flip the image, and 5 to 8 also swap its rows and columns.
 * @param {Image} image
 * @param {number} orientation
 * @returns {Image}
 */
export function upright(image, orientation) {
  if (!(orientation >= 2 && orientation <= 8)) return image;
  const { width, height, channels, data: stored } = image;
  const [right, left] = [2, 3, 7, 8].includes(orientation) ? [-1, width - 1] : [1, 0];
  const [down, top] = [3, 4, 6, 7].includes(orientation) ? [-width, (height - 1) * width] : [width, 0];
  const isSwapped = orientation >= 5;
  const [columns, rows, xStep, yStep] = isSwapped
    ? [height, width, down, right]
    : [width, height, right, down];
  const data = new ARRAYS[typeOf(stored)](stored.length);
  for (let y = 0, to = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++) {
      const from = (top + left + y * yStep + x * xStep) * channels;
      for (let channel = 0; channel < channels; channel++) data[to++] = stored[from + channel];
    }
  }
  const old = image.metadata?.placement;
  const placement = isSwapped && old?.resolution ? { ...old, resolution: old.resolution.toReversed() } : old;
  return withMetadata({ ...image, width: columns, height: rows, data }, { placement });
}

/**
 * Refuses an image by the size in its header, before any memory is taken for it.
 * @param {number} width
 * @param {number} height
 */
export function checkSize(width, height) {
  if (![width, height].every((side) => Number.isInteger(side) && side > 0 && side < 2 ** 32)) {
    throw new Error("the header gives no size");
  }
  try {
    bindings().checkImageSize("it", width, height);
  } catch (cause) {
    throw new Refusal(`too large: ${/** @type {Error} */ (cause).message}`);
  }
}
