// Turns an image into the numbers that its file will hold: in the file's own type, with a mark for no data.

import { bindings } from "../init.js";
import { lettersAt } from "./bytes.js";
import { ARRAYS, alphaOf, fileTypeOf, rangeOf, typeOf, withMetadata } from "./image.js";

/** @import { Image, SampleType, Samples } from "./image.js" */

/**
 * The type that holds an image without loss: that of the file it came from, unless its values have left that range.
 * @param {Image} image
 */
export function storedType(image) {
  const type = fileTypeOf(image);
  const { data } = image;
  if (type === typeOf(data)) return type;
  const [least, most] = rangeOf(type);
  for (let at = 0; at < data.length; at++) {
    if (data[at] < least - 0.5 || data[at] >= most + 0.5) return typeOf(data);
  }
  return type;
}

/**
 * Pixels with no data are NaN, or are marked by an alpha channel that `warp` added. A colour PNG makes them
 * transparent. Any other file keeps its count of channels, and has `metadata.noData` or else 0 there.
 * @param {Image} image
 * @param {SampleType} type
 * @param {"png" | "tiff" | "stack"} file
 * @returns {Image}
 */
export function toStored(image, type, file) {
  const { addedAlpha, profile, palette } = image.metadata ?? {};
  const bands = image.channels - Number(Boolean(addedAlpha));
  const isFloat = type.startsWith("Float");
  const colours = bands - Number(!addedAlpha && alphaOf(image) !== null) >= 3 ? "RGB " : "GRAY";
  const kept = { profile: profile && lettersAt(profile, 16, 4) === colours ? profile : undefined };

  const indexed = palette && bands === 3 && file !== "stack" && toIndices(image, palette, file);
  if (indexed) return withMetadata(indexed, kept);
  let stored = image;
  let { noData } = image.metadata ?? {};
  const isAsStored =
    typeOf(image.data) === type && (!isFloat || noData === undefined || Number.isNaN(noData));
  const staysAsItIs = isAsStored && (!addedAlpha || (file === "png" && bands === 3));
  if (!staysAsItIs) {
    const holes = holesOf(image);
    const addsAlpha = file === "png" && bands === 3 && holes !== undefined;
    if (holes && !addsAlpha && !isFloat && file !== "stack" && alphaOf(withoutAddedAlpha(image)) === null) {
      noData ??= freeValue(image, type, file, holes);
    }
    const data = convert(image, type, bands + Number(addsAlpha), holes, noData);
    stored = addsAlpha ? { ...image, channels: 4, alpha: 3, data } : { ...withoutAddedAlpha(image), data };
  }
  return withMetadata(stored, {
    ...kept,
    noData,
    palette: bands === 1 && type === "Uint8" ? palette : undefined,
  });
}

/** @param {Image} image */
function withoutAddedAlpha(image) {
  return image.metadata?.addedAlpha ? { ...image, channels: image.channels - 1, alpha: null } : image;
}

/**
 * For each pixel, 1 if no band has data there. Undefined if all pixels have some.
 * @param {Image} image
 */
function holesOf({ channels, data, metadata }) {
  const holes = new Uint8Array(data.length / channels);
  const canBeNaN = typeOf(data).startsWith("Float");
  for (let pixel = 0, at = 0; pixel < holes.length; pixel++, at += channels) {
    let isHole = canBeNaN;
    for (let channel = 0; isHole && channel < channels; channel++) isHole = Number.isNaN(data[at + channel]);
    if (isHole || (metadata?.addedAlpha && !(data[at + channels - 1] > 0))) holes[pixel] = 1;
  }
  return holes.includes(1) ? holes : undefined;
}

/**
 * A value that no pixel has, and that can therefore mark the holes. It is 0 if that is free. A grey PNG can take
 * any, unless it is a mask, where another would read as a new label. A map can take an end of its type's range.
 * @param {Image} image
 * @param {SampleType} type
 * @param {"png" | "tiff"} file
 * @param {Uint8Array} holes
 */
function freeValue(image, type, file, holes) {
  const { channels, data, metadata } = image;
  const bands = withoutAddedAlpha(image).channels;
  const [least, most] = rangeOf(type);
  // One flag for each value of up to 16 bits. Wider values share flags, which can only hide a free one.
  const used = new Uint8Array(1 << 16);
  for (let pixel = 0; pixel < holes.length; pixel++) {
    for (let k = 0; k < bands && !holes[pixel]; k++)
      used[Math.round(data[pixel * channels + k]) & 0xffff] = 1;
  }
  const isFree = (/** @type {number} */ value) => value >= least && value <= most && !used[value & 0xffff];
  if (isFree(0)) return 0;
  if (bindings().isLabelMap(image)) return undefined;
  return (file === "png" ? [used.indexOf(0)] : metadata?.placement?.geoTags ? [least, most] : []).find(
    (value) => isFree(value) && (file !== "png" || value > 0),
  );
}

/**
 * @param {Image} image
 * @param {SampleType} type
 * @param {number} channels Of the result. One more than the image has bands is for alpha.
 * @param {Uint8Array | undefined} holes
 * @param {number | undefined} noData
 */
function convert(image, type, channels, holes, noData) {
  const { data, channels: stride } = image;
  const bands = withoutAddedAlpha(image).channels;
  const isFloat = type.startsWith("Float");
  const [least, most] = rangeOf(type);
  const empty = noData ?? (isFloat ? NaN : 0);
  const stored = new ARRAYS[type]((data.length / stride) * channels);
  for (let pixel = 0, to = 0; to < stored.length; pixel++, to += channels) {
    const isHole = holes?.[pixel] === 1;
    let marked = 0;
    for (let band = 0; band < bands; band++) {
      const value = data[pixel * stride + band];
      const rounded = isFloat ? value : Math.max(least, Math.min(most, Math.round(value)));
      stored[to + band] = isHole || Number.isNaN(value) ? empty : rounded;
      if (rounded === noData) marked++;
    }
    // Interpolation can land on the marker. As in GDAL, such a pixel moves by one, so as not to become a hole.
    if (marked === bands && !isHole && !isFloat) stored[to] += empty < most ? 1 : -1;
    if (channels > bands) stored[to + bands] = isHole ? 0 : most;
  }
  return stored;
}

/**
 * The image as indices into the colour table that it came with, if all its colours are still in that. This keeps
 * the numbers of a mask's labels. In a PNG the holes take entry 0, which is a mask's background.
 * @param {Image} image
 * @param {Uint8Array} palette
 * @param {"png" | "tiff"} file
 * @returns {Image | undefined}
 */
function toIndices(image, palette, file) {
  const { channels, data, metadata } = image;
  const pack = (/** @type {Samples} */ from, /** @type {number} */ at) =>
    (from[at] * 256 + from[at + 1]) * 256 + from[at + 2];
  const holes = holesOf(image);
  if (palette.length > 3 * 256 || (holes && file === "png" && !bindings().isLabelMap(image)))
    return undefined;
  const entries = new Map();
  for (let index = palette.length / 3 - 1; index >= 0; index--) {
    if (index !== metadata?.noData) entries.set(pack(palette, 3 * index), index);
  }
  const indices = new Uint8Array(data.length / channels);
  for (let pixel = 0; pixel < indices.length; pixel++) {
    const index = holes?.[pixel] ? (metadata?.noData ?? 0) : entries.get(pack(data, pixel * channels));
    if (index === undefined) return undefined;
    indices[pixel] = index;
  }
  return { ...image, channels: 1, alpha: null, data: indices };
}
