// Unpacks the blocks of a TIFF, never to more than a block holds. geotiff's own decoders have no such bound.

import { unzlibSync } from "fflate";
import { getDecoder } from "geotiff";
import { imageMeta } from "image-meta";

/** @typedef {Parameters<typeof getDecoder>[1]} BlockLayout */

const [NONE, JPEG] = [1, 7];
/** The predictor that stores each sample less the one before it. */
const DIFFERENCES = 2;

/** @type {Record<number, (packed: Uint8Array, out: Uint8Array) => Uint8Array>} */
const UNPACKERS = {
  5: unpackLzw,
  8: (packed, out) => unzlibSync(packed, { out }),
  32946: (packed, out) => unzlibSync(packed, { out }),
};

/**
 * Stands in for geotiff's pool of decoders. With `swapsBytes`, big-endian samples come out little-endian,
 * which geotiff's predictor takes for granted.
 * @param {boolean} swapsBytes
 */
export function unpacker(swapsBytes) {
  const bindParameters = (/** @type {number} */ compression, /** @type {BlockLayout} */ layout) => ({
    /** @param {ArrayBuffer} block */
    async decode(block) {
      const bytes = await unpack(block, compression, layout);
      if (swapsBytes && layout.predictor === DIFFERENCES) {
        const [size, view] = [bitsOf(layout)[0] / 8, new Uint8Array(bytes)];
        for (let at = 0; size > 1 && at < view.length; at += size) view.subarray(at, at + size).reverse();
      }
      return (await getDecoder(NONE, layout)).decode(bytes);
    },
  });
  return /** @type {import("geotiff").Pool} */ (/** @type {unknown} */ ({ bindParameters }));
}

/** @param {BlockLayout} layout */
function bitsOf({ bitsPerSample }) {
  return Array.from(/** @type {ArrayLike<number>} */ (bitsPerSample));
}

/**
 * @param {ArrayBuffer} block
 * @param {number} compression
 * @param {BlockLayout} layout
 */
async function unpack(block, compression, layout) {
  if (compression === JPEG) {
    const { width = 0, height = 0 } = imageMeta(new Uint8Array(block));
    if (width * height > 2 * layout.tileWidth * layout.tileHeight) throw new Error("a block is too large");
  }
  if (!(compression in UNPACKERS)) return (await getDecoder(compression, layout)).decodeBlock(block);
  const rowBytes = Math.ceil((layout.tileWidth * bitsOf(layout).reduce((a, b) => a + b)) / 8);
  // Neither method packs by a factor of 4096, which bounds a strip that claims endless rows.
  const most = Math.min(rowBytes * layout.tileHeight, 4096 * block.byteLength);
  const bytes = UNPACKERS[compression](new Uint8Array(block), new Uint8Array(most));
  return bytes.length === bytes.buffer.byteLength ? bytes.buffer : bytes.slice().buffer;
}

/**
 * TIFF's LZW. Each entry of its table is a run that has been written already, so only its start is kept.
 * @param {Uint8Array} packed
 * @param {Uint8Array} out
 */
function unpackLzw(packed, out) {
  const [CLEAR, END, FIRST, CODES] = [256, 257, 258, 4096];
  const starts = new Uint32Array(CODES + 1);
  let [next, length] = [FIRST, 0];
  for (let bit = 0; length < out.length;) {
    const width = Math.min(12, 32 - Math.clz32(next));
    if (bit + width > 8 * packed.length) break;
    const three = (packed[bit >>> 3] << 16) | (packed[(bit >>> 3) + 1] << 8) | packed[(bit >>> 3) + 2];
    const code = (three >> (24 - width - (bit & 7))) & ((1 << width) - 1);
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
