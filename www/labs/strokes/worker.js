// What the strokes lab runs in the race's worker: reading a photograph, and saving its labels at full size.

import { alphaOf, withTypedData } from "../../api/images/image.js";
import { readImage } from "../../api/images/read.js";
import { imageBlob } from "../../api/images/write.js";
import { bindings } from "../../api/init.js";

/** @import { ImageInput } from "../../api/images/image.js" */

/**
 * @param {unknown} _race
 * @param {{ file: File, longestSide: number }} job
 */
export async function readPhotograph(_race, { file, longestSide }) {
  return bindings().shrinkPhotograph(await readImage(file, { color: true }), longestSide);
}

/**
 * The mask or the cut-out, as a file.
 * @param {import("#wasm").RaceHandle} race
 * @param {{ kind: "mask" | "cut-out", source?: File | ImageInput, racer: number }} job The sample needs no source.
 */
export async function saveLabels(race, { kind, source, racer }) {
  const {
    labels: painted,
    colours,
    photograph,
  } = /** @type {import("#wasm").StrokesScene} */ (race.scene({}));
  const image =
    source instanceof Blob
      ? await readImage(source, { color: true })
      : withTypedData("image", source ?? photograph);
  const { width, height, labels } = race.segmentWith(Float64Array.from(race.runs()[racer].params), image);
  const isObject = (/** @type {number} */ label) => label !== 0;
  // One object on the background gives black and white. Other labels keep their numbers, with a colour table to see them by.
  const mask =
    painted.length === 2 && painted[0] === 0
      ? { width, height, data: labels.map((label) => 255 * Number(isObject(label))) }
      : { width, height, data: labels, metadata: { palette: Uint8Array.from(colours.flat()) } };
  return imageBlob(kind === "mask" ? mask : cutOut(image, (at) => isObject(labels[at])));
}

/**
 * The image at its own depth, and transparent but for the pixels that are kept.
 * @param {ImageInput & { data: import("../../api/images/image.js").Samples }} image
 * @param {(pixel: number) => boolean} isKept
 */
function cutOut(image, isKept) {
  const pixels = image.width * image.height;
  const before = image.data.length / pixels;
  const alpha = alphaOf({ ...image, channels: before }) ?? before;
  const channels = Math.max(before, alpha + 1);
  const opaque = bindings().opaqueValue(image);
  const data = new /** @type {any} */ (image.data.constructor)(pixels * channels);
  for (let pixel = 0; pixel < pixels; pixel++) {
    if (!isKept(pixel)) continue;
    data[pixel * channels + alpha] = opaque;
    for (let channel = 0; channel < before; channel++)
      data[pixel * channels + channel] = image.data[pixel * before + channel];
  }
  const { width, height, bitDepth, metadata } = image;
  return { width, height, channels, alpha, bitDepth, data, metadata: { ...metadata, palette: undefined } };
}
