// Writes an uncompressed TIFF, a page at a time. All the pixels lie in one run, which ImageJ needs of a stack.

import { bytesOf, joined, viewOf } from "../bytes.js";
import { alphaOf, typeOf } from "../image.js";
import { writeDescription } from "./description.js";
import { EXTRA_SAMPLE, FORMAT, PHOTOMETRIC, TAG, TYPE, TYPE_LAYOUT, UNITS } from "./tags.js";

/** @import { Image } from "../image.js" */
/** @import { Entry } from "./directory.js" */

/** @typedef {[tag: number, entry: Entry][]} Entries */

/** A TIFF's offsets have 32 bits. This leaves room after the pixels for the directories of the most pages. */
export const MOST_TIFF_BYTES = 2 ** 32 - 2 ** 26;
const HEADER = [0x49, 0x49, 42, 0, 8, 0, 0, 0];

/**
 * Yields the file's bytes. Every page has the size and the number type of the first, whose metadata is saved.
 * @param {AsyncIterable<Image> | Iterable<Image>} pages As `toStored` gives them.
 * @param {number} count
 */
export async function* encodeTiff(pages, count) {
  /** @type {Image | undefined} */
  let first;
  let [start, end] = [0, 0];
  for await (const page of pages) {
    if (!first) {
      first = page;
      const length = count * page.data.byteLength;
      if (length > MOST_TIFF_BYTES) {
        throw new Error(`the pages hold ${length} bytes, over a TIFF's limit of ${MOST_TIFF_BYTES}`);
      }
      const head = (/** @type {number} */ next) =>
        directory([...pageEntries(page, start), ...fileEntries(page, count)], HEADER.length, next);
      start = HEADER.length + head(0).length;
      // A directory starts on an even byte.
      end = start + length + (length % 2);
      yield joined([HEADER, head(count > 1 ? end : 0)]);
    }
    yield bytesOf(page.data);
  }
  if (!first || count === 1) return;
  const { byteLength } = first.data;
  const length = directory(pageEntries(first, 0), 0, 0).length;
  const rest = [new Uint8Array((count * byteLength) % 2)];
  for (let index = 1, at = end; index < count; index++, at += length) {
    rest.push(
      directory(pageEntries(first, start + index * byteLength), at, index < count - 1 ? at + length : 0),
    );
  }
  yield joined(rest);
}

/** @type {(name: keyof typeof TAG, type: number, values: ArrayLike<number> | undefined) => Entries} */
const entry = (name, type, values) => (values?.length ? [[TAG[name], { type, values }]] : []);

/** @type {(name: keyof typeof TAG, text: string | undefined) => Entries} */
const textEntry = (name, text) =>
  text ? entry(name, TYPE.ascii, new TextEncoder().encode(`${text}\0`)) : [];

/**
 * @param {Image} page
 * @param {number} offset Where its pixels start.
 */
function pageEntries(page, offset) {
  const { width, height, channels, data, metadata: { palette, isRgb } = {} } = page;
  const type = typeOf(data);
  const alpha = alphaOf(page);
  const format = type.startsWith("Float")
    ? FORMAT.float
    : type.startsWith("Int")
      ? FORMAT.signed
      : FORMAT.unsigned;
  const colours = channels >= 3 && (isRgb ?? (channels === 3 || alpha === 3)) ? 3 : 1;
  const extras = Array.from({ length: channels - colours }, (_, k) =>
    colours + k === alpha ? EXTRA_SAMPLE.alpha : EXTRA_SAMPLE.other,
  );
  const space = palette ? PHOTOMETRIC.palette : colours === 3 ? PHOTOMETRIC.rgb : PHOTOMETRIC.grey;
  const colourMap =
    palette && Array.from({ length: 768 }, (_, at) => 257 * (palette[3 * (at % 256) + (at >> 8)] ?? 0));
  return [
    ...entry("width", TYPE.long, [width]),
    ...entry("height", TYPE.long, [height]),
    ...entry("bitsPerSample", TYPE.short, Array(channels).fill(8 * data.BYTES_PER_ELEMENT)),
    ...entry("compression", TYPE.short, [1]),
    ...entry("photometric", TYPE.short, [space]),
    ...entry("stripOffsets", TYPE.long, [offset]),
    ...entry("samplesPerPixel", TYPE.short, [channels]),
    ...entry("rowsPerStrip", TYPE.long, [height]),
    ...entry("stripByteCounts", TYPE.long, [data.byteLength]),
    ...entry("colourMap", TYPE.short, colourMap),
    ...entry("extraSamples", TYPE.short, extras),
    ...entry("sampleFormat", TYPE.short, Array(channels).fill(format)),
  ];
}

/**
 * What only the first page says.
 * @param {Image} first
 * @param {number} count
 * @returns {Entries}
 */
function fileEntries(first, count) {
  const {
    noData,
    profile,
    bandNotes,
    placement: { resolution, unit, geoTags = {} } = {},
  } = first.metadata ?? {};
  const unitNumber = unit && UNITS.includes(unit) ? UNITS.indexOf(unit) : 1;
  const marker = noData === undefined ? undefined : String(noData).replace("Infinity", "inf").toLowerCase();
  return [
    ...textEntry("description", writeDescription(first, count, unitNumber === 1 ? unit : undefined)),
    ...entry("xResolution", TYPE.rational, resolution && asRatio(resolution[0])),
    ...entry("yResolution", TYPE.rational, resolution && asRatio(resolution[1])),
    ...entry("resolutionUnit", TYPE.short, resolution && [unitNumber]),
    ...entry("profile", TYPE.bytes, profile),
    ...textEntry("gdalMetadata", bandNotes),
    ...textEntry("gdalNoData", marker),
    .../** @type {Entries} */ (Object.entries(geoTags).map(([tag, value]) => [Number(tag), value])),
  ];
}

/**
 * A positive number as a ratio of two of 32 bits, with as few decimals as are exact and as many as fit.
 * @param {number} value
 */
function asRatio(value) {
  let scale = 1;
  while (!Number.isInteger(value * scale) && 10 * scale * Math.max(1, value) < 2 ** 32) scale *= 10;
  return [Math.round(value * scale), scale];
}

/**
 * A little-endian directory, followed by the values that do not fit in it.
 * @param {Entries} entries
 * @param {number} start Where it will stand in the file.
 * @param {number} next Where the next one stands, or 0.
 */
function directory(entries, start, next) {
  const table = new Uint8Array(2 + 12 * entries.length + 4);
  const view = viewOf(table);
  const parts = [table];
  view.setUint16(0, entries.length, true);
  view.setUint32(table.length - 4, next, true);
  let end = start + table.length;
  for (const [index, [tag, { type, values }]] of entries.toSorted(([a], [b]) => a - b).entries()) {
    const [kind, size, numbers] = TYPE_LAYOUT[type];
    const at = 2 + 12 * index;
    const bytes = new Uint8Array(2 * Math.ceil((values.length * size) / 2));
    const target = /** @type {any} */ (viewOf(bytes));
    for (let k = 0; k < values.length; k++) target[`set${kind}`](k * size, values[k], true);
    view.setUint16(at, tag, true);
    view.setUint16(at + 2, type, true);
    view.setUint32(at + 4, values.length / numbers, true);
    if (bytes.length <= 4) table.set(bytes, at + 8);
    else {
      view.setUint32(at + 8, end, true);
      parts.push(bytes);
      end += bytes.length;
    }
  }
  return joined(parts);
}
