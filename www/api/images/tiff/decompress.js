// Decompresses a strip or a tile of a TIFF, never to more than it can hold.

import { unzlibSync } from "fflate";
import { Decompress as ZstdStream } from "fzstd";
import { joined } from "../bytes.js";
import { decodeJpegBlock } from "../lossy.js";
import { Refusal } from "../refusal.js";
import { PHOTOMETRIC } from "./tags.js";

/** @import { Bytes } from "../bytes.js" */
/** @import { Directory } from "./directory.js" */

/**
 * @typedef {object} Block
 * @property {number} width
 * @property {number} rows Those that lie in the image.
 * @property {number} channels
 * @property {number} length The bytes of those rows.
 * @property {number} capacity The bytes of all its rows, since a block at the bottom may be padded.
 */

export const [UNCOMPRESSED, JPEG] = [1, 7];

/** @type {Record<number, (packed: Bytes, out: Bytes) => Uint8Array>} Each gives the part of `out` that it filled. */
const LOSSLESS = { 5: unpackLzw, 8: inflate, 32946: inflate, 32773: unpackRuns, 50000: unpackZstd };

/** @type {Record<string, number[]>} */
const UNSUPPORTED = {
  CCITT: [2, 3, 4, 32771],
  "old JPEG": [6],
  "JPEG 2000": [33003, 33004, 33005, 34712],
  LERC: [34887],
  LZMA: [34925],
  WebP: [50001],
  "JPEG XL": [50002, 52546],
};

/**
 * The function that decompresses the blocks of one page. Refuses a method that it lacks.
 * @param {Directory} page
 * @returns {(packed: Bytes, block: Block) => Promise<Uint8Array>}
 */
export function decompressor(page) {
  const method = page.number("compression", UNCOMPRESSED);
  if (method === JPEG) {
    if (page.number("bitsPerSample") !== 8 || ![1, 3].includes(page.number("samplesPerPixel", 1))) {
      throw new Refusal("a TIFF with JPEG compression is supported only in 8-bit grey and colour");
    }
    const tables = page.bytes("jpegTables");
    const isYCbCr = page.number("photometric") === PHOTOMETRIC.yCbCr;
    // The shared tables are a JPEG of their own, so its end marker and the block's start marker are cut out.
    return (packed, block) =>
      decodeJpegBlock(tables ? joined([tables.subarray(0, -2), packed.subarray(2)]) : packed, block, isYCbCr);
  }
  if (method !== UNCOMPRESSED && !LOSSLESS[method]) {
    const name = Object.keys(UNSUPPORTED).find((name) => UNSUPPORTED[name].includes(method));
    throw new Refusal(
      `its TIFF compression (${name ?? `number ${method}`}) is not supported; save it with LZW, Deflate or none`,
    );
  }
  const isReversed = page.number("fillOrder") === 2;
  return async (stored, { length, capacity }) => {
    const packed = isReversed ? Uint8Array.from(stored, reverseBits) : stored;
    const bytes = method === UNCOMPRESSED ? packed : LOSSLESS[method](packed, new Uint8Array(capacity));
    if (bytes.length < length) throw new Error("a block holds too few pixels");
    return bytes;
  };
}

/** @param {number} byte */
function reverseBits(byte) {
  let reversed = 0;
  for (let bit = 0; bit < 8; bit++) reversed |= ((byte >> bit) & 1) << (7 - bit);
  return reversed;
}

/** @type {(typeof LOSSLESS)[number]} */
function inflate(packed, out) {
  return unzlibSync(packed, { out });
}

/** @type {(typeof LOSSLESS)[number]} */
function unpackZstd(packed, out) {
  let length = 0;
  new ZstdStream((piece) => (out.set(piece, length), (length += piece.length))).push(packed, true);
  return out.subarray(0, length);
}

/**
 * PackBits: a signed count, and then either that many bytes or one byte to repeat.
 * @type {(typeof LOSSLESS)[number]}
 */
function unpackRuns(packed, out) {
  let length = 0;
  for (let at = 0; at < packed.length - 1 && length < out.length;) {
    const count = packed[at++];
    if (count > 128) out.fill(packed[at++], length, (length += 257 - count));
    else for (let k = 0; count < 128 && k <= count && at < packed.length; k++) out[length++] = packed[at++];
  }
  return out.subarray(0, length);
}

/**
 * TIFF's LZW. Each entry of its table is a run that has been written already, so only its start is kept.
 * Files from before TIFF 6 pack the codes with the lowest bit first, and widen them one code later.
 * @type {(typeof LOSSLESS)[number]}
 */
function unpackLzw(packed, out) {
  const CLEAR = 256;
  const END = 257;
  const FIRST = 258;
  const CODES = 4096;
  const isOld = packed[0] === 0 && (packed[1] & 1) === 1;
  const starts = new Uint32Array(CODES + 1);
  let next = FIRST;
  let length = 0;
  for (let bit = 0; length < out.length;) {
    const width = Math.min(12, 32 - Math.clz32(isOld ? next - 1 : next));
    if (bit + width > 8 * packed.length) break;
    const at = Math.floor(bit / 8);
    const shifted = isOld
      ? (packed[at] | (packed[at + 1] << 8) | (packed[at + 2] << 16)) >> (bit & 7)
      : ((packed[at] << 16) | (packed[at + 1] << 8) | packed[at + 2]) >> (24 - width - (bit & 7));
    const code = shifted & ((1 << width) - 1);
    bit += width;
    if (code === END) break;
    if (code >= next) throw new Error("an LZW code is not in the table");
    if (next <= CODES) starts[next++] = length;
    if (code === CLEAR) next = FIRST;
    else if (code < CLEAR) out[length++] = code;
    else for (let from = starts[code]; from <= starts[code + 1]; from++) out[length++] = out[from];
  }
  return out.subarray(0, length);
}
