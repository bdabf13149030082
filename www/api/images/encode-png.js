// Writes a PNG as a stream of rows. An encoder that holds the whole image would need it three times over.

/** @import { Image } from "./image.js" */

const SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
const COLOUR_TYPES = [NaN, 0, 4, 2, 6];
/** The filter that stores each byte less the one above it. */
const UP = 2;
const CRC_TABLE = Int32Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

/** @param {Image} image With a `bitDepth` of 8 or 16. */
export function encodePng(image) {
  const { width, height, bitDepth, data } = image;
  const addsAlpha = image.channels % 2 === 1 && data.includes(NaN);
  const channels = image.channels + Number(addsAlpha);
  const header = [...bigEndian(width), ...bigEndian(height), bitDepth, COLOUR_TYPES[channels], 0, 0, 0];

  const rows = filteredRows(image, channels);
  const source = new ReadableStream({
    pull(stream) {
      const { done, value } = rows.next();
      return done ? stream.close() : stream.enqueue(value);
    },
  });
  /** @type {(parts: Uint8Array[], stream: TransformStreamDefaultController) => void} */
  const send = (parts, stream) => parts.forEach((part) => part.length > 0 && stream.enqueue(part));
  const chunks = new TransformStream({
    start: (stream) => send([Uint8Array.from(SIGNATURE), ...chunk("IHDR", Uint8Array.from(header))], stream),
    transform: (packed, stream) => send(chunk("IDAT", packed), stream),
    flush: (stream) => send(chunk("IEND", new Uint8Array()), stream),
  });
  return source.pipeThrough(new CompressionStream("deflate")).pipeThrough(chunks);
}

/**
 * @param {Image} image
 * @param {number} stored The channels in the file, which may add alpha.
 */
function* filteredRows({ width, height, channels, bitDepth, data }, stored) {
  const rounded = new Uint16Array(width * stored);
  const above = new Uint8Array((rounded.length * bitDepth) / 8);
  for (let y = 0; y < height; y++) {
    const samples = data.subarray(y * width * channels, (y + 1) * width * channels);
    if (data instanceof Float32Array) round(samples, channels, rounded, stored, 2 ** bitDepth - 1);
    else rounded.set(samples);
    const row = new Uint8Array(1 + above.length);
    row[0] = UP;
    for (let at = 0; at < above.length; at++) {
      const byte = bitDepth === 8 ? rounded[at] : rounded[at >> 1] >> (at & 1 ? 0 : 8);
      row[1 + at] = byte - above[at];
      above[at] = byte;
    }
    yield row;
  }
}

/**
 * Rounds one row into `rounded`, where a pixel with NaN in it is transparent.
 * @param {ArrayLike<number>} samples
 * @param {number} channels
 * @param {Uint16Array} rounded
 * @param {number} stored
 * @param {number} opaque
 */
function round(samples, channels, rounded, stored, opaque) {
  for (let from = 0, to = 0; to < rounded.length; from += channels, to += stored) {
    for (let channel = 0; channel < stored; channel++) {
      const value = channel < channels ? samples[from + channel] : opaque;
      rounded[to + channel] = Math.round(value);
      if (Number.isNaN(value)) {
        rounded.fill(0, to, to + stored);
        break;
      }
    }
  }
}

/**
 * @param {string} type
 * @param {Uint8Array} body
 */
function chunk(type, body) {
  const name = new TextEncoder().encode(type);
  let crc = -1;
  for (const bytes of [name, body]) {
    for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  }
  return [bigEndian(body.length), name, body, bigEndian(~crc)];
}

/** @param {number} number */
function bigEndian(number) {
  return Uint8Array.of(number >>> 24, number >>> 16, number >>> 8, number);
}
