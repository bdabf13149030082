// In the race's worker: the user's own images and masks, as the data of a CRF.

import { MOST_DATA_PIXELS } from "#limits";
import { readImage } from "../../api/images/read.js";
import { imageBlob } from "../../api/images/write.js";
import { bindings } from "../../api/init.js";
import { byName, stemOf } from "../../formats/names.js";

const MOST_FILES = 2000;
const ROLE = /masks?|labels?|truth|seg(mentation)?|gt|images?|img/g;
const MASK_NAME = /mask|label|truth|(^|[^a-z])(seg(mentation)?|gt)([^a-z]|$)/i;

/** Ways to tell that an image and a mask belong together: alike but for their role, or by their numbers. */
const KEYS = [
  (/** @type {string} */ stem) => stem,
  (/** @type {string} */ stem) =>
    stem
      .replace(ROLE, "")
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim(),
  (/** @type {string} */ stem) => stem.match(/\d+/g)?.map(Number).join() ?? stem,
];

/**
 * Each image with its mask, in the order of the images' names.
 * @param {File[]} images
 * @param {File[]} masks
 */
function pairUp(images, masks) {
  if (images.length !== masks.length)
    throw new Error(`Each image needs one mask, but there are ${images.length} and ${masks.length}.`);
  if (images.length > MOST_FILES)
    throw new Error(`${images.length} images are over the limit of ${MOST_FILES}.`);
  if (images.length === 1) return [[images[0], masks[0]]];
  const sorted = images.toSorted((a, b) => byName(a.name, b.name));
  const tries = KEYS.map((key) => {
    const keyOf = (/** @type {File} */ file) => key(stemOf(file.name).normalize().toLowerCase());
    const waiting = new Map(masks.map((mask) => [keyOf(mask), mask]));
    return sorted.map((image) => {
      const mask = waiting.get(keyOf(image));
      waiting.delete(keyOf(image));
      return mask ? [image, mask] : [image];
    });
  });
  const unpaired = (/** @type {File[][]} */ pairs) => pairs.filter((pair) => pair.length < 2);
  const [best] = tries.sort((a, b) => unpaired(a).length - unpaired(b).length);
  const withoutMask = unpaired(best).at(0)?.[0];
  if (withoutMask)
    throw new Error(
      `No mask is named like ${withoutMask.name}. Name each after its image, as in cell1.png and cell1_mask.png.`,
    );
  return best;
}

/**
 * @param {unknown} _race
 * @param {File[]} images
 * @param {File[]} masks
 */
export async function readTrainingData(_race, images, masks) {
  const read = [];
  let pixels = 0;
  for (const [imageFile, maskFile] of pairUp(images, masks)) {
    const [image, mask] = [await readNamed(imageFile), await readNamed(maskFile)];
    if (image.width !== mask.width || image.height !== mask.height) {
      throw new Error(
        `${imageFile.name} is ${image.width} × ${image.height} pixels, but its mask ${maskFile.name} is ${mask.width} × ${mask.height}.`,
      );
    }
    if ((pixels += image.width * image.height) > MOST_DATA_PIXELS) {
      throw new Error(
        `With ${imageFile.name}, the images are over the limit of ${MOST_DATA_PIXELS} pixels in all.`,
      );
    }
    read.push({ image, mask });
  }
  const { palette, labels } = bindings().readMasks(read.map(({ mask }) => mask));
  if (palette.length < 2)
    throw new Error("Every pixel of the masks has the same value, so there is nothing to learn.");
  const [width, height] = [read.map(({ mask }) => mask.width), read.map(({ mask }) => mask.height)];
  const isColour = read.some(({ image }) => bindings().hasColour(image));
  const channels = isColour ? 3 : 1;
  const observed = read.map(({ image }) => bindings().trainingPixels(image, channels, 1));
  return { width, height, channels, observed, labels, palette };
}

/**
 * Tells masks from images: by their names if those differ, and otherwise by whether they have only a few values.
 * A file that is no image is left out, with the reason.
 * @param {unknown} _race
 * @param {File[]} files
 */
export async function sortFiles(_race, files) {
  if (files.length > 2 * MOST_FILES)
    throw new Error(`${files.length} files are over the limit of ${2 * MOST_FILES}.`);
  const readable = /** @type {{ file: File, hasFewValues: boolean }[]} */ ([]);
  const problems = /** @type {string[]} */ ([]);
  for (const file of files) {
    const image = await readNamed(file).catch((error) => void problems.push(error.message));
    if (image) readable.push({ file, hasFewValues: readsAsMask(image) });
  }
  const namesDiffer = new Set(readable.map(({ file }) => MASK_NAME.test(file.name))).size > 1;
  /** @type {import("./training-data.js").Files} */
  const usable = {};
  for (const { file, hasFewValues } of readable)
    (usable[(namesDiffer ? MASK_NAME.test(file.name) : hasFewValues) ? "masks" : "images"] ??= []).push(file);
  return { usable, problems };
}

/** @param {object} image */
function readsAsMask(image) {
  try {
    return Boolean(bindings().readMasks([image]));
  } catch {
    return false;
  }
}

/** @param {File} file */
async function readNamed(file) {
  return { ...(await readImage(file, { color: true })), name: file.name };
}

/**
 * Labels a file with a racer's weights. The saved mask has the values of `palette`, or else the page's colours.
 * @param {import("#wasm").RaceHandle} race
 * @param {{ racer: number, file: File, white: number, palette?: number[][] }} job
 */
export async function labelFile(race, { racer, file, white, palette }) {
  const { observed, picture, labels } = race.crfLabel(racer, await readNamed(file), white);
  const mask = imageBlob(
    // The user may have given the model more labels than the masks have.
    palette && labels.every((label) => label < palette.length)
      ? inPalette(picture, labels, palette)
      : picture,
  );
  return { observed, picture, ...mask };
}

/**
 * @param {{ width: number, height: number }} size
 * @param {Uint8Array} labels
 * @param {number[][]} palette
 */
function inPalette({ width, height }, labels, palette) {
  const isGrey = palette.every(([red, green, blue]) => red === green && green === blue);
  const isOpaque = palette.every((colour) => colour[3] === 1);
  const bitDepth = palette.flat().some((value) => value > 255) ? 16 : 8;
  const pixels = palette.map((colour) => [
    ...colour.slice(0, isGrey ? 1 : 3),
    ...(isOpaque ? [] : [colour[3] * (2 ** bitDepth - 1)]),
  ]);
  const channels = pixels[0].length;
  const data = new Float32Array(labels.length * channels);
  labels.forEach((label, at) => data.set(pixels[label], at * channels));
  return { width, height, channels, bitDepth, data };
}
