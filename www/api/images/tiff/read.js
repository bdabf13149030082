// Opens a TIFF or a BigTIFF: finds its pages, and what it says about them.

import { lettersAt } from "../bytes.js";
import { withMetadata } from "../image.js";
import { Refusal } from "../refusal.js";
import { upright } from "../samples.js";
import { readSamples } from "./blocks.js";
import { checkColourSpace, interpret, paletteOf } from "./colour.js";
import { UNCOMPRESSED } from "./decompress.js";
import { axesOfPages, readDescription } from "./description.js";
import { Directory, MOST_PAGES, readDirectories } from "./directory.js";
import { GEO_TAGS, PHOTOMETRIC, TAG, TYPE, UNITS } from "./tags.js";

/** @import { ByteSource } from "../bytes.js" */
/** @import { Metadata, Pages, Placement } from "../image.js" */

/** The bits of `subfileType` that mark a thumbnail or an overview, and a mask. */
const [REDUCED, MASK] = [1, 4];
/** The photometric interpretations of a sensor's own values. */
const RAW_SPACES = [32803, 34892];

/**
 * @param {ByteSource} source
 * @param {boolean} keepsIndices ImageJ's colour table only shows measured values. With this, they are given as they are.
 * @returns {Promise<Pages>}
 */
export async function openTiff(source, keepsIndices) {
  const all = [];
  for await (const directory of readDirectories(source)) all.push(directory);
  const isRaw = (/** @type {Directory} */ one) =>
    one.list("dngVersion").length > 0 || RAW_SPACES.includes(one.number("photometric"));
  // Canon's raw files say so only in their header.
  if (all.some(isRaw) || lettersAt(await source.read(8, 3), 0, 3) === "CR\x02") {
    throw new Refusal("it is a camera raw file (such as DNG); develop it, and save it as a TIFF or a JPEG");
  }
  const kindOf = (/** @type {Directory} */ one) => one.number("subfileType", 0) & (REDUCED | MASK);
  const full = all.filter((one) => kindOf(one) === 0);
  const [first] = full.length > 0 ? full : all;
  const description = readDescription(first.text("description"));
  const pages = full.length > 1 ? full : followingPages(first, description.images ?? 1);
  const mask = all.find((one) => kindOf(one) === MASK && one.number("width") === first.number("width"));
  const metadata = metadataOf(first, description, pages.length);

  return {
    count: pages.length,
    async read(index) {
      const page = pages[index];
      checkColourSpace(page);
      const stored = await readSamples(source, page, metadata.noData ?? 0);
      const covered = mask && pages.length === 1 ? await readSamples(source, mask, 0) : undefined;
      const isShownInColour =
        first.text("description").startsWith("ImageJ=") && page.number("photometric") === PHOTOMETRIC.palette;
      const image =
        keepsIndices && isShownInColour
          ? withMetadata(stored, { palette: paletteOf(page) })
          : interpret(stored, page, metadata.noData, covered?.data);
      const isGrey = page.number("photometric", PHOTOMETRIC.grey) <= PHOTOMETRIC.grey;
      const isRgb = image.channels >= 3 ? !isGrey : undefined;
      return upright(withMetadata(image, { ...metadata, isRgb }), page.number("orientation"));
    },
  };
}

/**
 * The pages of a file with one directory. ImageJ may write only the first, and put the other pages after it.
 * @param {Directory} first
 * @param {number} count
 */
function followingPages(first, count) {
  if (!(count > 1) || first.number("compression", UNCOMPRESSED) !== UNCOMPRESSED) return [first];
  if (count > MOST_PAGES) throw new Refusal(`it is too large: it has over the limit of ${MOST_PAGES} pages`);
  const samples = first.number("width") * first.number("height") * first.number("samplesPerPixel", 1);
  const length = (samples * first.number("bitsPerSample")) / 8;
  return Array.from({ length: count }, (_, index) => {
    const entries = new Map(first.entries);
    entries.delete(TAG.rowsPerStrip);
    entries.set(TAG.stripOffsets, {
      type: TYPE.long,
      values: [first.number("stripOffsets") + index * length],
    });
    return new Directory(entries, first.isLittleEndian);
  });
}

/**
 * @param {Directory} first
 * @param {import("./description.js").Description} description
 * @param {number} count
 * @returns {Metadata}
 */
function metadataOf(first, { axes, imageJ, ome, placement }, count) {
  const noData = first.text("gdalNoData").replace(/inf$/i, "Infinity");
  return {
    format: "tiff",
    noData: noData ? Number(noData) : undefined,
    profile: first.bytes("profile"),
    // The statistics are of the pixels as they were.
    bandNotes: first.text("gdalMetadata").replace(/\s*<Item name="STATISTICS_.*?<\/Item>/g, "") || undefined,
    axes: axesOfPages(axes, count),
    imageJ,
    ome,
    placement: placementOf(first, placement),
  };
}

/**
 * @param {Directory} page
 * @param {Placement} [described] What the description says, which holds over the tags.
 */
function placementOf(page, described) {
  const resolution = [page.list("xResolution"), page.list("yResolution")].map((ratio) => ratio[0] / ratio[1]);
  const unit = UNITS[page.number("resolutionUnit", 2)];
  const isScaled = resolution.every((one) => one > 0 && one < Infinity);
  const geoTags = [...page.entries].filter(([tag]) => GEO_TAGS.includes(tag));
  /** @type {Placement} */
  const placement = {
    ...(isScaled && (unit || resolution.some((one) => one !== 1)) && { resolution, unit }),
    ...described,
    ...(geoTags.length > 0 && { geoTags: Object.fromEntries(geoTags) }),
  };
  return Object.keys(placement).length > 0 ? placement : undefined;
}
