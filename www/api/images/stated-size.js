// The size that a file's header states. It is checked before the browser's decoder takes memory for the pixels.

import { lettersAt, viewOf } from "./bytes.js";

/** An AVIF or a HEIC describes its images before their data, well within this many bytes. */
const HEIF_HEAD = 2 ** 18;

/**
 * The width and the height of a GIF, BMP, WebP, AVIF or HEIC. Throws if the header is cut short.
 * @param {import("./bytes.js").Bytes} bytes
 * @param {string} format
 */
export function statedSize(bytes, format) {
  const view = viewOf(bytes);
  const shorts = (/** @type {number} */ at) => [at, at + 2].map((place) => view.getUint16(place, true));
  if (format === "GIF") return shorts(6);
  if (format === "BMP") {
    const hasOldestHeader = view.getUint32(14, true) === 12;
    // A negative height says that the rows are stored from the top.
    return hasOldestHeader ? shorts(18) : [18, 22].map((at) => Math.abs(view.getInt32(at, true)));
  }
  if (format === "WebP") {
    const kind = lettersAt(bytes, 12, 4);
    if (kind === "VP8X") return [23, 26].map((at) => (view.getUint32(at, true) >>> 8) + 1);
    if (kind === "VP8L") return [0, 14].map((bit) => ((view.getUint32(21, true) >>> bit) & 0x3fff) + 1);
    return shorts(26).map((side) => side & 0x3fff);
  }
  // Each image in the file has a box named "ispe" with its size. The others are thumbnails or tiles of the largest.
  const boxes = new TextDecoder("latin1").decode(bytes.subarray(0, HEIF_HEAD)).matchAll(/\0\0\0\x14ispe/g); // eslint-disable-line no-control-regex
  const sizes = [...boxes].map(({ index }) => [view.getUint32(index + 12), view.getUint32(index + 16)]);
  return sizes.reduce((a, b) => (b[0] * b[1] > a[0] * a[1] ? b : a), [0, 0]);
}
