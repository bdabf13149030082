// PNG at full depth and with exact values, which a canvas would not give.

import { decode } from "fast-png";
import { decodeInBrowser } from "./decode-browser.js";

/** @import { Image } from "./image.js" */

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @returns {Promise<Image>}
 */
export async function decodePng(bytes) {
  const [depthInHeader, isInterlaced] = [bytes[24], bytes[28] === 1];
  // fast-png misreads these.
  if (isInterlaced && depthInHeader < 8) return decodeInBrowser(bytes, "an interlaced PNG of under 8 bits");
  await checkUnpackedSize(bytes);

  const png = decode(withoutLargeProfile(bytes), { checkCrc: true });
  const { width, height, channels, depth, palette, transparency } = png;
  const data = depth < 8 ? unpackBits(png) : png.data;
  const image = { width, height, channels, bitDepth: Math.max(8, depth), data };
  // A colour image may carry a palette too, as a mere suggestion.
  if (palette && channels === 1) return withPalette(image, palette);
  const keyed = transparency ? withColourKey(image, transparency, 2 ** depth - 1) : image;
  return depth < 8 ? { ...keyed, data: keyed.data.map((value) => (value * 255) / (2 ** depth - 1)) } : keyed;
}

/**
 * Where each chunk of one type starts and ends.
 * @param {Uint8Array} bytes
 * @param {string} type
 */
function chunksOf(bytes, type) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const chunks = [];
  for (let start = 8, end; start + 8 <= bytes.length; start = end) {
    end = start + 12 + view.getUint32(start);
    if (String.fromCharCode(...bytes.subarray(start + 4, start + 8)) === type) chunks.push([start, end]);
  }
  return chunks;
}

/**
 * A colour profile is not used, yet fast-png would inflate it, and perhaps a thousandfold.
 * @param {Uint8Array} bytes
 */
function withoutLargeProfile(bytes) {
  const profiles = chunksOf(bytes, "iCCP");
  if (profiles.reduce((total, [start, end]) => total + end - start, 0) < 1 << 15) return bytes;
  if (profiles.length > 1) throw new Error("more than one colour profile");
  const [[start, end]] = profiles;
  return new Uint8Array(bytes).copyWithin(start, end).subarray(0, start - end);
}

/**
 * fast-png inflates whatever it is given, so first make sure that this is no more than the header implies.
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
async function checkUnpackedSize(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const [width, height] = [view.getUint32(16), view.getUint32(20)];
  const samples = { 2: 3, 4: 2, 6: 4 }[bytes[25]] ?? 1;
  const expected = height * (1 + Math.ceil((width * samples * bytes[24]) / 8));
  const parts = chunksOf(bytes, "IDAT").map(([start, end]) => bytes.subarray(start + 8, end - 4));
  // A stream inflates each piece whole, so the pieces are small.
  const PIECE = 1 << 15;
  const pieces = parts.flatMap((part) =>
    Array.from({ length: Math.ceil(part.length / PIECE) }, (_, k) =>
      part.subarray(k * PIECE, (k + 1) * PIECE),
    ),
  );
  let next = 0;
  const packed = new ReadableStream({
    pull: (stream) => (next < pieces.length ? stream.enqueue(pieces[next++]) : stream.close()),
  });
  let size = 0;
  const counter = new WritableStream({
    write(piece) {
      // Interlacing adds a few bytes a row.
      if ((size += piece.length) > expected + 8 * height) throw new Error("more pixels than the header says");
    },
  });
  await packed.pipeThrough(new DecompressionStream("deflate")).pipeTo(counter);
  if (size < expected) throw new Error("fewer pixels than the header says");
}

/**
 * One byte for each sample of 1, 2 or 4 bits.
 * @param {import("fast-png").DecodedPng} png
 */
function unpackBits({ width, height, depth, data }) {
  const samples = new Uint8Array(width * height);
  const rowBytes = Math.ceil((width * depth) / 8);
  for (let y = 0; y < height; y++) {
    for (let x = 0, bit = 0; x < width; x++, bit += depth) {
      samples[y * width + x] =
        (data[y * rowBytes + (bit >> 3)] >> (8 - depth - (bit & 7))) & ((1 << depth) - 1);
    }
  }
  return samples;
}

/**
 * @param {Image} indices
 * @param {number[][]} palette
 */
function withPalette(indices, palette) {
  const channels = palette[0].length;
  const data = new Uint8Array(indices.data.length * channels);
  for (let at = 0; at < data.length; at++)
    data[at] = palette[indices.data[Math.floor(at / channels)]][at % channels];
  return { ...indices, channels, data };
}

/**
 * Adds an alpha channel in which pixels of the `key` colour are transparent.
 * @param {Image} image
 * @param {Uint16Array} key
 * @param {number} opaque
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
  return { ...image, channels: channels + 1, data };
}
