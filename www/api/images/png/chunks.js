// A PNG is a signature and then chunks, each with a length, a name, a body and a checksum.

import { joined, lettersAt, viewOf } from "../bytes.js";

/** @import { Bytes } from "../bytes.js" */

export const SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
export const COLOUR_TYPE = { grey: 0, rgb: 2, palette: 3, greyAlpha: 4, rgba: 6 };
/** The chunks, other than a profile, that say which colours the numbers stand for. */
export const COLOUR_CHUNKS = ["cICP", "sRGB", "gAMA", "cHRM"];
/** How the text chunk starts that holds the value for no data. */
export const NO_DATA = "NoData\0";

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** @param {Uint8Array} bytes */
function checksum(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc;
}

/**
 * The bodies of the chunks, by name. As in libpng, a wrong checksum is fatal only in a chunk that is needed.
 * @param {Bytes} bytes
 */
export function readChunks(bytes) {
  const view = viewOf(bytes);
  /** @type {Record<string, Bytes[] | undefined>} */
  const chunks = Object.create(null);
  for (let start = SIGNATURE.length; start + 8 <= bytes.length && !chunks.IEND;) {
    const name = lettersAt(bytes, start + 4, 4);
    const end = start + 8 + view.getUint32(start);
    const isSound =
      end + 4 <= bytes.length && view.getInt32(end) === checksum(bytes.subarray(start + 4, end));
    if (isSound) (chunks[name] ??= []).push(bytes.subarray(start + 8, end));
    else if (/^(IHDR|PLTE|IDAT)$/.test(name)) throw new Error(`the ${name} chunk is damaged`);
    start = end + 4;
  }
  return chunks;
}

/**
 * @param {string} name
 * @param {ArrayLike<number>} body
 */
export function chunk(name, body) {
  const bytes = joined([bigEndian(body.length), new TextEncoder().encode(name), body, bigEndian(0)]);
  viewOf(bytes).setInt32(bytes.length - 4, checksum(bytes.subarray(4, -4)));
  return bytes;
}

/** @param {number} number */
export function bigEndian(number) {
  return Uint8Array.of(number >>> 24, number >>> 16, number >>> 8, number);
}
