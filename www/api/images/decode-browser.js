// JPEG, WebP, GIF, BMP and AVIF, by the browser's own decoders. They apply the EXIF orientation.

import { Refusal } from "./refusal.js";

/** The side of the one small canvas that the pixels pass through. Phones refuse a huge one. */
const TILE = 1024;

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} format
 * @returns {Promise<import("./image.js").Image>}
 */
export async function decodeInBrowser(bytes, format) {
  if (typeof createImageBitmap === "undefined") {
    throw new Refusal(`reading ${format} needs a browser; here, save it as a plain PNG or a TIFF`);
  }
  const bitmap = await createImageBitmap(new Blob([bytes])).catch((cause) => {
    throw format === "HEIC" ? new Refusal("this browser cannot read HEIC; save it as a JPEG") : cause;
  });
  try {
    return withoutSpareChannels(copyPixels(bitmap, format === "JPEG" ? 3 : 4));
  } finally {
    bitmap.close();
  }
}

/**
 * @param {ImageBitmap} bitmap
 * @param {number} channels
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
      for (let y = 0, from = 0; y < down; y++) {
        for (let x = 0, to = ((top + y) * width + left) * channels; x < across; x++, from += 4) {
          for (let channel = 0; channel < channels; channel++) data[to++] = tile[from + channel];
        }
      }
    }
  }
  return { width, height, channels, bitDepth: 8, data };
}

/**
 * A canvas gives colour and alpha, whether or not the file had them.
 * @param {import("./image.js").Image} image
 */
function withoutSpareChannels(image) {
  const { channels, data } = image;
  const anyPixel = (/** @type {(at: number) => boolean} */ test) => {
    for (let at = 0; at < data.length; at += channels) if (test(at)) return true;
    return false;
  };
  const kept = anyPixel((at) => data[at] !== data[at + 1] || data[at] !== data[at + 2]) ? [0, 1, 2] : [0];
  if (channels === 4 && anyPixel((at) => data[at + 3] < 255)) kept.push(3);
  if (kept.length === channels) return image;
  const fewer = new Uint8Array((data.length / channels) * kept.length);
  for (let from = 0, to = 0; from < data.length; from += channels) {
    for (const channel of kept) fewer[to++] = data[from + channel];
  }
  return { ...image, channels: kept.length, data: fewer };
}
