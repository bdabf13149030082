// Gives a TIFF page's samples their meaning: grey, colours or bands, with opacity and missing data.

import { ARRAYS, alphaOf, rangeOf, typeOf, withMetadata } from "../image.js";
import { Refusal } from "../refusal.js";
import { lookUp, stretchToBytes } from "../samples.js";
import { JPEG } from "./decompress.js";
import { EXTRA_SAMPLE, PHOTOMETRIC } from "./tags.js";

/** @import { Image, Samples } from "../image.js" */
/** @import { Directory } from "./directory.js" */

/** @type {Record<number, string>} */
const OTHER_SPACES = { 8: "Lab", 9: "Lab", 10: "Lab", 32844: "LogL", 32845: "LogLuv" };

/**
 * Refuses a colour space that `interpret` does not know.
 * @param {Directory} page
 */
export function checkColourSpace(page) {
  const space = page.number("photometric", PHOTOMETRIC.grey);
  const channels = page.number("samplesPerPixel", 1);
  const isPlainYCbCr = space === PHOTOMETRIC.yCbCr && page.number("compression") !== JPEG;
  const isSubsampled = page.number("subsampling", 2) > 1 || page.list("subsampling")[1] > 1;
  const name =
    (space > PHOTOMETRIC.yCbCr && (OTHER_SPACES[space] ?? `number ${space}`)) ||
    (isPlainYCbCr && (isSubsampled || page.number("bitsPerSample") !== 8) && "subsampled or deep YCbCr") ||
    (space === PHOTOMETRIC.cmyk && channels < 4 && "inks other than CMYK");
  if (name) throw new Refusal(`its TIFF colour space (${name}) is not supported; save it as RGB`);
}

/**
 * @param {Image} stored The samples as the file has them. They are changed in place where they can be.
 * @param {Directory} page
 * @param {number | undefined} noData
 * @param {Samples} [mask] GDAL's mask, which is 0 where a pixel has no data.
 * @returns {Image}
 */
export function interpret(stored, page, noData, mask) {
  const space = page.number("photometric", PHOTOMETRIC.grey);
  const bits = page.number("bitsPerSample", 1);
  const type = typeOf(stored.data);
  const white = type.startsWith("Uint") ? 2 ** bits - 1 : type.startsWith("Int") ? rangeOf(type)[1] : 1;
  const holes = missingSamples(stored, noData, mask);
  const extras = Array.from(page.list("extraSamples"));
  // libtiff takes a fourth sample of RGB that no tag explains to be alpha.
  if (space === PHOTOMETRIC.rgb && stored.channels === 4 && !extras.length) extras.push(EXTRA_SAMPLE.alpha);
  const alphaExtra = extras.findIndex((kind) => kind !== EXTRA_SAMPLE.other);
  const alphaIn = (/** @type {Image} */ { channels }) =>
    alphaExtra < 0 || channels <= extras.length ? null : channels - extras.length + alphaExtra;

  let image = stored;
  const alpha = alphaIn(stored);
  if (alpha !== null && extras[alphaExtra] === EXTRA_SAMPLE.premultipliedAlpha) {
    divideByAlpha(stored, stored.channels - extras.length, alpha, white);
  }
  const palette = space === PHOTOMETRIC.palette ? paletteOf(page) : undefined;
  if (palette) image = withMetadata(lookUp(stored, palette, 3), { palette });
  else if (space === PHOTOMETRIC.cmyk) image = fromCmyk(stored, white);
  else if (space === PHOTOMETRIC.yCbCr && page.number("compression") !== JPEG) fromYCbCr(stored);
  else if (space === PHOTOMETRIC.whiteIsZero) {
    const { data, channels } = stored;
    for (let at = 0; at < data.length; at += channels)
      data[at] = (type.startsWith("Int") ? -1 : white) - data[at];
  }
  if (bits < 8 && !palette) stretchToBytes(image.data, bits);

  if (alphaIn(image) !== alphaOf(image)) image = { ...image, alpha: alphaIn(image) };
  return holes ? withHoles(image, holes) : image;
}

/**
 * Which samples have no data, if any. A marker that is also an ordinary shade, such as 0, counts only where
 * every band has it: the pixel (200, 90, 0) is orange, and no hole.
 * @param {Image} image
 * @param {number | undefined} noData
 * @param {Samples} [mask]
 */
function missingSamples({ data, channels }, noData, mask) {
  const marker = data instanceof Float32Array ? Math.fround(noData ?? NaN) : (noData ?? NaN);
  if ((Number.isNaN(marker) || !data.includes(marker)) && !mask?.includes(0)) return undefined;
  const isShade = marker === 0 || typeOf(data).startsWith("Uint");
  const holes = new Uint8Array(data.length);
  for (let start = 0; start < data.length; start += channels) {
    let count = 0;
    for (let at = start; at < start + channels; at++) count += holes[at] = Number(data[at] === marker);
    if (mask?.[start / channels] === 0) holes.fill(1, start, start + channels);
    else if (isShade && count > 0 && count < channels) holes.fill(0, start, start + channels);
  }
  return holes.includes(1) ? holes : undefined;
}

/**
 * The image in floats, with NaN in the holes.
 * @param {Image} image
 * @param {Uint8Array} holes For each sample as it was stored, which may have been in other channels.
 */
function withHoles(image, holes) {
  const type = typeOf(image.data);
  const data = type.startsWith("Float")
    ? image.data
    : new ARRAYS[image.data.BYTES_PER_ELEMENT < 4 ? "Float32" : "Float64"](image.data);
  const storedChannels = holes.length / (image.width * image.height);
  for (let at = 0; at < data.length; at++) {
    const from = storedChannels === image.channels ? at : Math.floor(at / image.channels) * storedChannels;
    if (holes[from]) data[at] = NaN;
  }
  return { ...image, data, metadata: { ...image.metadata, sampleType: type } };
}

/**
 * @param {Image} image
 * @param {number} colours
 * @param {number} alpha
 * @param {number} opaque
 */
function divideByAlpha({ data, channels }, colours, alpha, opaque) {
  const isWhole = !typeOf(data).startsWith("Float");
  for (let start = 0; start < data.length; start += channels) {
    const factor = opaque / (data[start + alpha] || opaque);
    for (let at = start; at < start + colours; at++) {
      data[at] = isWhole ? Math.min(opaque, Math.round(data[at] * factor)) : data[at] * factor;
    }
  }
}

/**
 * The red, green and blue of each entry of a page's colour table.
 * @param {Directory} page
 */
export function paletteOf(page) {
  const map = Array.from(page.list("colourMap"));
  // The map lists all reds, all greens and all blues, in 16 bits. Some old writers use only 8 of them.
  const length = map.length / 3;
  const shift = map.some((value) => value > 255) ? 8 : 0;
  return length > 0
    ? Uint8Array.from(map, (_, at) => map[(at % 3) * length + Math.floor(at / 3)] >> shift)
    : undefined;
}

/**
 * The plain conversion that libtiff and Pillow make, with no model of the inks.
 * @param {Image} image
 * @param {number} full
 * @returns {Image}
 */
function fromCmyk(image, full) {
  const { data: inks } = image;
  const data = new ARRAYS[typeOf(inks)]((inks.length / image.channels) * (image.channels - 1));
  const rounding = typeOf(inks).startsWith("Float") ? 0 : 0.5;
  for (let from = 0, to = 0; to < data.length; from += image.channels) {
    for (let k = 0; k < 3; k++)
      data[to++] = ((full - inks[from + k]) * (full - inks[from + 3])) / full + rounding;
    for (let k = 4; k < image.channels; k++) data[to++] = inks[from + k];
  }
  return { ...image, channels: image.channels - 1, data };
}

/**
 * By ITU-R BT.601 at full range, which is TIFF's default.
 * @param {Image} image
 */
function fromYCbCr({ data, channels }) {
  const bytes = new Uint8ClampedArray(data.buffer);
  for (let at = 0; channels >= 3 && at < bytes.length; at += channels) {
    const luma = bytes[at];
    const blue = bytes[at + 1] - 128;
    const red = bytes[at + 2] - 128;
    bytes[at] = luma + 1.402 * red;
    bytes[at + 1] = luma - 0.344136 * blue - 0.714136 * red;
    bytes[at + 2] = luma + 1.772 * blue;
  }
}
