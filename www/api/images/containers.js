// What a JPEG, a WebP or a GIF holds besides its pixels, which the browser's decoders do not tell.

import { joined, lettersAt, viewOf } from "./bytes.js";
import { Refusal } from "./refusal.js";

/** @import { Bytes } from "./bytes.js" */

/**
 * @typedef {object} Contents
 * @property {Bytes} [plain] The file to decode, if that is not the file as it is.
 * @property {number} [width]
 * @property {number} [height]
 * @property {Bytes} [exif]
 * @property {Bytes} [profile]
 * @property {import("./image.js").Placement} [placement]
 * @property {number} [frames]
 */

/**
 * Reads the segments before the first scan. `isRgb` says that the components are not the usual YCbCr.
 * @param {Bytes} bytes
 */
export function inspectJpeg(bytes) {
  const FRAMES = 0xc0;
  const NOT_FRAMES = [0xc4, 0xc8, 0xcc];
  const SCAN = 0xda;
  /** @type {Contents & { isRgb?: boolean }} */
  const contents = {};
  const profile = [];
  for (let at = 2; at < bytes.length && !(bytes[at] === 0xff && bytes[at + 1] === SCAN);) {
    const marker = bytes[at + 1];
    // Decoders pass over stray bytes between segments.
    if (bytes[at] !== 0xff || marker === 0xff || marker === 0) {
      at++;
      continue;
    }
    const body = bytes.subarray(at + 4, (at += 2 + viewOf(bytes).getUint16(at + 2)));
    const name = lettersAt(body, 0, 12);
    const view = viewOf(body);
    if ((marker & 0xf0) === FRAMES && !NOT_FRAMES.includes(marker)) {
      if (marker > FRAMES + 2 || body[0] !== 8) {
        throw new Refusal("it is a lossless, arithmetic or 12-bit JPEG, which is not supported");
      }
      Object.assign(contents, { height: view.getUint16(1), width: view.getUint16(3) });
      contents.isRgb ??= body[6] === "R".charCodeAt(0) || undefined;
    } else if (name.startsWith("Exif\0")) contents.exif ??= body;
    else if (name === "ICC_PROFILE\0") profile.push(body.subarray(14));
    else if (name.startsWith("Adobe")) contents.isRgb = body[11] === 0;
    else if (name.startsWith("JFIF\0") && (body[7] === 1 || body[7] === 2)) {
      const resolution = [view.getUint16(8), view.getUint16(10)];
      if (!resolution.includes(0)) contents.placement = { resolution, unit: body[7] === 1 ? "inch" : "cm" };
    }
  }
  return { ...contents, profile: profile.length > 0 ? joined(profile) : undefined };
}

/**
 * Browsers differ on whether they turn a WebP upright, so they are given one whose EXIF is hidden.
 * @param {Bytes} bytes
 * @returns {Contents}
 */
export function inspectWebp(bytes) {
  /** @type {Contents} */
  const contents = {};
  for (let at = 12, length; at + 8 <= bytes.length; at += 8 + length + (length % 2)) {
    length = viewOf(bytes).getUint32(at + 4, true);
    const name = lettersAt(bytes, at, 4);
    const body = bytes.subarray(at + 8, at + 8 + length);
    if (name === "ICCP") contents.profile = new Uint8Array(body);
    if (name === "ANMF") contents.frames = (contents.frames ?? 0) + 1;
    if (name === "EXIF") {
      contents.exif = body;
      contents.plain = new Uint8Array(bytes).fill(0, at + 8, at + 8 + length);
    }
  }
  return contents;
}

/**
 * @param {Bytes} bytes
 * @returns {Contents}
 */
export function inspectGif(bytes) {
  const [IMAGE, EXTENSION] = [0x2c, 0x21];
  const tableLength = (/** @type {number} */ flags) => (flags & 0x80 ? 3 << ((flags & 7) + 1) : 0);
  let frames = 0;
  for (let at = 13 + tableLength(bytes[10]); bytes[at] === IMAGE || bytes[at] === EXTENSION; at++) {
    frames += Number(bytes[at] === IMAGE);
    at += bytes[at] === IMAGE ? 11 + tableLength(bytes[at + 9]) : 2;
    // Both kinds end with pieces that each start with their length, and then a zero.
    while (bytes[at] > 0) at += 1 + bytes[at];
  }
  return { frames: Math.max(1, frames) };
}
