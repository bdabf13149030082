// PNG at full depth and with the stored values, which a canvas would not give.

import { unzlibSync } from "fflate";
import { joined, lettersAt, streamOf, viewOf } from "../bytes.js";
import { withMetadata } from "../image.js";
import { checkSize, lookUp, stretchToBytes, unpackBits, upright } from "../samples.js";
import { exifOrientation } from "../tiff/directory.js";
import { COLOUR_CHUNKS, COLOUR_TYPE, NO_DATA, readChunks } from "./chunks.js";

/** @import { Bytes } from "../bytes.js" */
/** @import { Image, Metadata } from "../image.js" */

/** @type {Record<number, number>} For each colour type. */
const CHANNELS = { 0: 1, 2: 3, 3: 1, 4: 2, 6: 4 };
/** The passes of an interlaced file: where each starts, and its steps across and down. */
// prettier-ignore
const ADAM7 = [[0, 0, 8, 8], [4, 0, 8, 8], [0, 4, 4, 8], [2, 0, 4, 4], [0, 2, 2, 4], [1, 0, 2, 2], [0, 1, 1, 2]];
/** Profiles of displays and cameras are far smaller than this. */
const MOST_PROFILE_BYTES = 2 ** 22;

/**
 * The image, which is the first frame of an animation, and the count of frames.
 * @param {Bytes} bytes
 */
export async function decodePng(bytes) {
  const chunks = readChunks(bytes);
  const [[header] = [], [colours] = [], [transparency] = []] = [chunks.IHDR, chunks.PLTE, chunks.tRNS];
  const [width, height] = [viewOf(header).getUint32(0), viewOf(header).getUint32(4)];
  const bits = header[8];
  const colourType = header[9];
  const isInterlaced = header[12] === 1;
  checkSize(width, height);
  const channels = CHANNELS[colourType];
  if (!channels || ![1, 2, 4, 8, 16].includes(bits)) throw new Error("the header is not valid");
  const data = new (bits === 16 ? Uint16Array : Uint8Array)(width * height * channels);
  /** @type {Image} */
  let image = { width, height, channels, bitDepth: Math.max(8, bits), data };
  await readRows(chunks.IDAT ?? [], image, bits, isInterlaced ? ADAM7 : [[0, 0, 1, 1]]);

  if (colourType === COLOUR_TYPE.palette) image = fromPalette(image, colours, transparency);
  else {
    const key = colourKey(chunks);
    if (key?.length === channels) image = withColourKey(image, key, 2 ** bits - 1);
    if (bits < 8) stretchToBytes(image.data, bits);
  }
  const orientation = await exifOrientation(chunks.eXIf?.[0]);
  const frames = chunks.acTL ? viewOf(chunks.acTL[0]).getUint32(0) : 1;
  return { image: upright(withMetadata(image, metadataOf(chunks)), orientation), frames };
}

/**
 * Inflates as much as the header implies, and no more, into the image.
 * @param {Bytes[]} packed
 * @param {Image} image
 * @param {number} bits
 * @param {number[][]} passes
 */
async function readRows(packed, { width, height, channels, data }, bits, passes) {
  // A stream inflates each piece whole, so the pieces are small.
  const PIECE = 1 << 15;
  const pieces = packed.flatMap((part) =>
    Array.from({ length: Math.ceil(part.length / PIECE) }, (_, k) =>
      part.subarray(k * PIECE, (k + 1) * PIECE),
    ),
  );
  const reader = streamOf(pieces.values()).pipeThrough(new DecompressionStream("deflate")).getReader();
  let inflated = new Uint8Array();

  for (const [left, top, across, down] of passes) {
    const columns = Math.ceil((width - left) / across);
    const samples = new (bits === 16 ? Uint16Array : Uint8Array)(Math.max(0, columns) * channels);
    // A row starts with the number of its filter.
    let [row, above] = [0, 1].map(() => new Uint8Array(1 + Math.ceil((samples.length * bits) / 8)));
    for (let y = top; y < height && columns > 0; y += down, [row, above] = [above, row]) {
      for (let filled = 0; filled < row.length;) {
        if (inflated.length === 0) inflated = (await reader.read()).value ?? tooFewPixels();
        const taken = inflated.subarray(0, row.length - filled);
        row.set(taken, filled);
        filled += taken.length;
        inflated = inflated.subarray(taken.length);
      }
      const bytes = row.subarray(1);
      unfilter(row[0], bytes, above.subarray(1), Math.ceil((channels * bits) / 8));
      if (bits === 8) samples.set(bytes);
      else if (bits < 8) unpackBits(bytes, bits, samples);
      else for (let at = 0; at < samples.length; at++) samples[at] = (bytes[2 * at] << 8) | bytes[2 * at + 1];
      if (across === 1) data.set(samples, y * width * channels);
      for (let at = 0; across > 1 && at < samples.length; at++) {
        data[(y * width + left + Math.floor(at / channels) * across) * channels + (at % channels)] =
          samples[at];
      }
    }
  }
  await reader.cancel().catch(() => {});
}

/** @returns {never} */
function tooFewPixels() {
  throw new Error("fewer pixels than the header says");
}

/**
 * Adds back to each byte its prediction from the byte `step` before it, the one above it, or both.
 * @param {number} filter
 * @param {Uint8Array} row
 * @param {Uint8Array} above
 * @param {number} step
 */
function unfilter(filter, row, above, step) {
  const SUB = 1;
  const UP = 2;
  const AVERAGE = 3;
  const PAETH = 4;
  if (filter > PAETH) throw new Error("a row has an unknown filter");
  if (filter === SUB) for (let at = step; at < row.length; at++) row[at] += row[at - step];
  if (filter === UP) for (let at = 0; at < row.length; at++) row[at] += above[at];
  if (filter === AVERAGE) {
    for (let at = 0; at < row.length; at++) row[at] += ((at < step ? 0 : row[at - step]) + above[at]) >> 1;
  }
  if (filter !== PAETH) return;
  for (let at = 0; at < step; at++) row[at] += above[at];
  for (let at = step; at < row.length; at++) {
    const left = row[at - step];
    const up = above[at];
    const corner = above[at - step];
    const toLeft = Math.abs(up - corner);
    const toUp = Math.abs(left - corner);
    const toCorner = Math.abs(left + up - 2 * corner);
    row[at] += toLeft <= toUp && toLeft <= toCorner ? left : toUp <= toCorner ? up : corner;
  }
}

/**
 * @param {Image} indices
 * @param {Bytes} colours
 * @param {Bytes | undefined} opacities
 */
function fromPalette(indices, colours, opacities) {
  if (!opacities) return withMetadata(lookUp(indices, colours, 3), { palette: new Uint8Array(colours) });
  const entries = Array.from({ length: colours.length / 3 }, (_, k) => [
    ...colours.subarray(3 * k, 3 * k + 3),
    opacities[k] ?? 255,
  ]);
  return lookUp(indices, joined(entries), 4);
}

/**
 * The samples of the one colour that stands for no data, if there is one.
 * @param {ReturnType<typeof readChunks>} chunks
 */
function colourKey({ tRNS, tEXt: notes = [] }) {
  const colour = tRNS?.[0];
  if (colour) return Array.from({ length: colour.length >> 1 }, (_, k) => viewOf(colour).getUint16(2 * k));
  const note = notes.find((text) => lettersAt(text, 0, NO_DATA.length) === NO_DATA);
  return note && [Number(lettersAt(note, NO_DATA.length, 5))];
}

/**
 * Adds an alpha channel in which the pixels of one colour are transparent.
 * @param {Image} image
 * @param {number[]} key
 * @param {number} opaque
 * @returns {Image}
 */
function withColourKey(image, key, opaque) {
  const { width, height, channels, bitDepth } = image;
  const data = new (bitDepth === 16 ? Uint16Array : Uint8Array)(width * height * (channels + 1));
  for (let from = 0, to = 0; to < data.length;) {
    let isKey = true;
    for (let channel = 0; channel < channels; channel++, from++) {
      data[to++] = image.data[from];
      isKey &&= image.data[from] === key[channel];
    }
    data[to++] = isKey ? 0 : opaque;
  }
  return { ...image, channels: channels + 1, data, metadata: { addedAlpha: true } };
}

/**
 * @param {ReturnType<typeof readChunks>} chunks
 * @returns {Metadata}
 */
function metadataOf(chunks) {
  const stated = COLOUR_CHUNKS.flatMap((name) =>
    chunks[name] ? [[name, new Uint8Array(chunks[name][0])]] : [],
  );
  const [[profile] = [], [size] = []] = [chunks.iCCP, chunks.pHYs];
  // The size is in pixels a metre, if its last byte is 1.
  const resolution = size?.[8] === 1 ? [0, 4].map((at) => viewOf(size).getUint32(at) / 100) : undefined;
  return {
    profile: profile && inflateProfile(profile),
    colourChunks: stated.length > 0 ? Object.fromEntries(stated) : undefined,
    placement: resolution?.every((one) => one > 0) ? { resolution, unit: "cm" } : undefined,
  };
}

/**
 * A profile that is damaged or too large is left out, since the pixels do not depend on it.
 * @param {Bytes} body A name, two zeros, and the compressed profile.
 */
function inflateProfile(body) {
  try {
    const out = new Uint8Array(Math.min(MOST_PROFILE_BYTES, 1032 * body.length)); // Deflate's greatest ratio.
    const profile = unzlibSync(body.subarray(body.indexOf(0) + 2), { out });
    return viewOf(profile).getUint32(0) <= profile.length ? profile.slice() : undefined;
  } catch {
    return undefined;
  }
}
