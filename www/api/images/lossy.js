// JPEG, WebP, GIF, BMP and AVIF, by the browser's own decoders. Node has none, so there a library reads JPEG.

import { joined } from "./bytes.js";
import { inspectGif, inspectJpeg, inspectWebp } from "./containers.js";
import { withMetadata } from "./image.js";
import { Refusal } from "./refusal.js";
import { checkSize, upright } from "./samples.js";
import { statedSize } from "./stated-size.js";
import { exifOrientation } from "./tiff/directory.js";

/** @import { Bytes } from "./bytes.js" */
/** @import { Contents } from "./containers.js" */
/** @import { Image } from "./image.js" */

/** The side of the one small canvas that the pixels pass through. Phones refuse a huge one. */
const TILE = 1024;
/** @type {Record<string, ((bytes: Bytes) => Contents) | undefined>} */
const INSPECTORS = { JPEG: inspectJpeg, WebP: inspectWebp, GIF: inspectGif };
const hasDecoders = typeof createImageBitmap !== "undefined";

/**
 * The image, which is the first frame of an animation, and the count of frames.
 * @param {Bytes} bytes
 * @param {string} format
 */
export async function decodeLossy(bytes, format) {
  const contents = INSPECTORS[format]?.(bytes) ?? {};
  const [width = 0, height = 0] =
    format === "JPEG" ? [contents.width, contents.height] : statedSize(bytes, format);
  checkSize(width, height);
  const { plain = bytes, exif, profile, placement, frames = 1 } = contents;
  let image = withMetadata(await decode(plain, format), { profile, placement });
  // Browsers turn a JPEG upright themselves.
  if (!(format === "JPEG" && hasDecoders)) image = upright(image, await exifOrientation(exif));
  return { image: withoutSpareChannels(image), frames };
}

/**
 * One frame of an animated GIF, WebP or PNG, as it is shown.
 * @param {Bytes} data
 * @param {string} format
 * @returns {(index: number) => Promise<Image>}
 */
export function frameReader(data, format) {
  /** @type {ImageDecoder | undefined} */
  let decoder;
  return async (frameIndex) => {
    if (typeof ImageDecoder === "undefined") {
      throw new Refusal(`the later frames of an animated ${format} cannot be read here; save it as a TIFF`);
    }
    decoder ??= new ImageDecoder({
      data,
      type: `image/${format.toLowerCase()}`,
      colorSpaceConversion: "none",
    });
    const { image } = await decoder.decode({ frameIndex });
    return withoutSpareChannels(copyPixels(await createImageBitmap(image).finally(() => image.close()), 4));
  };
}

/**
 * The samples of a strip or a tile of a TIFF.
 * @param {Bytes} jpeg
 * @param {import("./tiff/decompress.js").Block} block
 * @param {boolean} isYCbCr Otherwise its components are the bands themselves.
 */
export async function decodeJpegBlock(jpeg, { width, rows, channels }, isYCbCr) {
  const { width: across = 0, height: down = 0 } = inspectJpeg(jpeg);
  checkSize(across, down);
  if (across !== width || down < rows) throw new Error("a block is not of its stated size");
  // Adobe's marker tells a decoder to leave the components as they are.
  const untransformed = [0xff, 0xee, 0, 14, ...new TextEncoder().encode("Adobe"), 0, 100, 0, 0, 0, 0, 0];
  const marked = isYCbCr ? jpeg : joined([jpeg.subarray(0, 2), untransformed, jpeg.subarray(2)]);
  const image = await decode(marked, "JPEG");
  return /** @type {Uint8Array} */ (channels === 1 ? withChannels(image, [0]).data : image.data);
}

/**
 * @param {Bytes} bytes
 * @param {string} format
 * @returns {Promise<Image>}
 */
async function decode(bytes, format) {
  if (!DESCENT_LAB_IN_PAGE && !hasDecoders && format === "JPEG") {
    const { default: decodeJpeg } = await import("jpeg-js/lib/decoder.js");
    const colorTransform = inspectJpeg(bytes).isRgb ? false : undefined;
    const options = { formatAsRGBA: false, maxMemoryUsageInMB: 4096, colorTransform };
    const { width, height, data } = decodeJpeg(bytes, { ...options, useTArray: true });
    return { width, height, channels: 3, bitDepth: 8, data };
  }
  if (!hasDecoders) throw new Refusal(`reading ${format} needs a browser; here, save it as a PNG or a TIFF`);
  // Where the profile is kept, the stored values are wanted. Other formats are converted to sRGB.
  const colorSpaceConversion = format in INSPECTORS ? "none" : "default";
  const bitmap = await createImageBitmap(new Blob([bytes]), { colorSpaceConversion }).catch((cause) => {
    throw format === "HEIC" ? new Refusal("this browser cannot read HEIC; save it as a JPEG") : cause;
  });
  return copyPixels(bitmap, format === "JPEG" ? 3 : 4);
}

/**
 * Copies a bitmap, and closes it.
 * @param {ImageBitmap} bitmap
 * @param {3 | 4} channels
 */
function copyPixels(bitmap, channels) {
  const { width, height } = bitmap;
  const canvas = new OffscreenCanvas(Math.min(TILE, width), Math.min(TILE, height));
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true })
  );
  context.globalCompositeOperation = "copy";
  const data = new Uint8Array(width * height * channels);
  for (let top = 0; top < height; top += TILE) {
    for (let left = 0; left < width; left += TILE) {
      const [across, down] = [Math.min(TILE, width - left), Math.min(TILE, height - top)];
      context.drawImage(bitmap, left, top, across, down, 0, 0, across, down);
      const tile = context.getImageData(0, 0, across, down).data;
      for (let y = 0; y < down; y++) {
        const row = tile.subarray(4 * y * across, 4 * (y + 1) * across);
        const start = ((top + y) * width + left) * channels;
        if (channels === 4) data.set(row, start);
        else copyColours(row, data, start);
      }
    }
  }
  bitmap.close();
  return { width, height, channels, bitDepth: 8, data };
}

/**
 * @param {Uint8ClampedArray} rgba
 * @param {Uint8Array} rgb
 * @param {number} to
 */
function copyColours(rgba, rgb, to) {
  for (let from = 0; from < rgba.length; from += 4, to += 3) {
    rgb[to] = rgba[from];
    rgb[to + 1] = rgba[from + 1];
    rgb[to + 2] = rgba[from + 2];
  }
}

/**
 * The decoders give colour, and a canvas gives alpha, whether or not the file had them.
 * @param {Image} image
 */
function withoutSpareChannels(image) {
  const { channels, data } = image;
  const anyPixel = (/** @type {(at: number) => boolean} */ test) => {
    for (let at = 0; at < data.length; at += channels) if (test(at)) return true;
    return false;
  };
  const kept = anyPixel((at) => data[at] !== data[at + 1] || data[at] !== data[at + 2]) ? [0, 1, 2] : [0];
  if (channels === 4 && anyPixel((at) => data[at + 3] < 255)) kept.push(3);
  return kept.length === channels ? image : withChannels(image, kept);
}

/**
 * @param {Image} image
 * @param {number[]} kept
 * @returns {Image}
 */
function withChannels(image, kept) {
  const { channels, data } = image;
  const fewer = new Uint8Array((data.length / channels) * kept.length);
  for (let from = 0, to = 0; from < data.length; from += channels) {
    for (let k = 0; k < kept.length; k++) fewer[to++] = data[from + kept[k]];
  }
  return { ...image, channels: kept.length, data: fewer };
}
