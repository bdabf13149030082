// TIFF and BigTIFF, in the file's own number type. Of a stack, the first page is read.

import { fromArrayBuffer } from "geotiff";
import { warp } from "../warp.js";
import { Refusal } from "./refusal.js";
import { unpacker } from "./unpack-tiff.js";

/** @import { Image, Samples } from "./image.js" */

const [WHITE_IS_ZERO, BLACK_IS_ZERO, RGB, PALETTE, CMYK, YCBCR] = [0, 1, 2, 3, 5, 6];
const BITS_PER_SAMPLE = 258;
const MOST_BLOCKS = 2 ** 18;
const MOST_UNPACKED_BYTES = 2 ** 30;
const COMPRESSIONS = { 1: "none", 5: "LZW", 7: "JPEG", 8: "Deflate", 32946: "Deflate", 32773: "PackBits" };
const OTHER_COMPRESSIONS = {
  2: "CCITT",
  3: "CCITT",
  4: "CCITT",
  6: "old JPEG",
  34887: "LERC",
  50000: "ZSTD",
  50001: "WebP",
};

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {(width: number, height: number) => void} checkSize
 * @returns {Promise<Image>}
 */
export async function decodeTiff(bytes, checkSize) {
  const isWhole = bytes.length === bytes.buffer.byteLength;
  const page = await (await fromArrayBuffer(isWhole ? bytes.buffer : bytes.slice().buffer)).getImage();
  const [width, height, tags] = [page.getWidth(), page.getHeight(), page.getFileDirectory()];
  checkSize(width, height);
  checkSize(page.getTileWidth(), page.getTileHeight());
  const compression = tags.getValue("Compression") ?? 1;
  if (!(compression in COMPRESSIONS)) {
    const name =
      /** @type {Record<number, string>} */ (OTHER_COMPRESSIONS)[compression] ?? `number ${compression}`;
    throw new Refusal(`its TIFF compression (${name}) is not supported; save it with LZW, Deflate or none`);
  }

  // The standard's default, which geotiff lacks.
  if (!tags.hasTag(BITS_PER_SAMPLE)) tags.actualizedFields.set(BITS_PER_SAMPLE, [1]);
  checkBlocks(page, bytes.length);
  return upright(await readPixels(page), Number((await tags.loadValue("Orientation")) ?? 1));
}

/**
 * geotiff believes the header, and starts work on every strip or tile that it implies.
 * @param {import("geotiff").GeoTIFFImage} page
 * @param {number} fileBytes
 */
function checkBlocks(page, fileBytes) {
  const block = [page.getTileWidth(), page.getTileHeight()];
  const [across, down] = [page.getWidth(), page.getHeight()].map((side, k) => Math.ceil(side / block[k]));
  const blocks =
    across * down * (page.planarConfiguration === 2 ? Math.min(4, page.getSamplesPerPixel()) : 1);
  // Each block has an offset and a length in the file, of two bytes at least.
  if (!(4 * blocks <= fileBytes)) throw new Error("more blocks than the file can list");
  const unpacked = across * down * block[0] * block[1] * page.getBytesPerPixel();
  if (blocks > MOST_BLOCKS || !(unpacked <= MOST_UNPACKED_BYTES)) {
    const limits = `${MOST_BLOCKS} blocks and ${MOST_UNPACKED_BYTES} bytes`;
    throw new Refusal(
      `it is too large: ${blocks} blocks of ${unpacked} bytes in all, over the limit of ${limits}`,
    );
  }
}

/**
 * @param {import("geotiff").GeoTIFFImage} page
 * @returns {Promise<Image>}
 */
async function readPixels(page) {
  const [width, height, tags] = [page.getWidth(), page.getHeight(), page.getFileDirectory()];
  const bits = page.getBitsPerSample();
  const pool = unpacker(!page.littleEndian);
  // What comes out of a predictor is little-endian.
  page.littleEndian ||= Number(await tags.loadValue("Predictor")) > 1;
  const photometric = tags.getValue("PhotometricInterpretation") ?? BLACK_IS_ZERO;
  if (photometric > RGB) {
    if (photometric !== PALETTE && !([CMYK, YCBCR].includes(photometric) && bits === 8)) {
      throw new Refusal("its TIFF colour space (such as Lab, or deep CMYK) is not supported; save it as RGB");
    }
    const data = await inBands(page, 3, (window) => page.readRGB({ window, pool, interleave: true }));
    return { width, height, channels: 3, bitDepth: 8, data };
  }
  // Further bands that are not alpha, as in a satellite scene, are left out.
  const count = page.getSamplesPerPixel();
  const colours = count >= 3 ? 3 : 1;
  const hasAlpha =
    count === colours + 1 && Number(Array.from((await tags.loadValue("ExtraSamples")) ?? []).at(-1)) > 0;
  const channels = colours + Number(hasAlpha);
  const samples = [0, 1, 2, 3].slice(0, channels);
  const data = await inBands(page, channels, (window) =>
    page.readRasters({ window, pool, samples, interleave: true }),
  );

  if (photometric === WHITE_IS_ZERO) {
    const white = page.getSampleFormat() === 1 ? 2 ** bits - 1 : -1;
    for (let at = 0; at < data.length; at += channels) data[at] = white - data[at];
  }
  if (bits < 8) data.forEach((value, at) => (data[at] = Math.round((value * 255) / (2 ** bits - 1))));
  return {
    width,
    height,
    channels,
    bitDepth: 8 * data.BYTES_PER_ELEMENT,
    data: withNoData(data, page.getGDALNoData()),
  };
}

/**
 * Applies an EXIF orientation: 2 to 4 flip the picture, and 5 to 8 also swap its rows and columns.
 * @param {Image} image
 * @param {number} orientation
 */
function upright(image, orientation) {
  if (!(orientation >= 2 && orientation <= 8)) return image;
  const isSwapped = orientation >= 5;
  const source = (/** @type {number[]} */ flipped, /** @type {number} */ length) =>
    flipped.includes(orientation) ? [-1, length - 1] : [1, 0];
  const [[across, left], [down, top]] = [
    source([2, 3, 7, 8], image.width),
    source([3, 4, 6, 7], image.height),
  ];
  const matrix = isSwapped
    ? [
        [0, across, left],
        [down, 0, top],
        [0, 0, 1],
      ]
    : [
        [across, 0, left],
        [0, down, top],
        [0, 0, 1],
      ];
  const [width, height] = isSwapped ? [image.height, image.width] : [image.width, image.height];
  const isFloat = image.data[Symbol.toStringTag].startsWith("Float");
  return warp(image, matrix, { width, height, keepType: true, fill: isFloat ? undefined : 0 });
}

/**
 * Reads a few strips at a time, since geotiff would hold them all, packed and unpacked, at once.
 * @param {import("geotiff").GeoTIFFImage} page
 * @param {number} channels
 * @param {(window: number[]) => Promise<Samples>} read
 */
async function inBands(page, channels, read) {
  const [width, height] = [page.getWidth(), page.getHeight()];
  const rows = Math.ceil(256 / page.getTileHeight()) * page.getTileHeight();
  const first = await read([0, 0, width, Math.min(rows, height)]);
  const Type = /** @type {new (source: number | ArrayBufferLike) => Samples} */ (first.constructor);
  if (rows >= height) return new Type(first.buffer);
  const data = new Type(width * height * channels);
  data.set(first);
  for (let top = rows; top < height; top += rows) {
    data.set(await read([0, top, width, Math.min(top + rows, height)]), top * width * channels);
  }
  return data;
}

/**
 * Turns the value that a GeoTIFF names as no data into NaN.
 * @param {Samples} data
 * @param {number | null} marker
 */
function withNoData(data, marker) {
  if (marker === null) return data;
  const stored = data instanceof Float32Array ? Math.fround(marker) : marker;
  if (!data.includes(stored)) return data;
  const floats = data instanceof Float32Array || data instanceof Float64Array ? data : new Float32Array(data);
  for (let at = 0; at < data.length; at++) if (data[at] === stored) floats[at] = NaN;
  return floats;
}
