// A stack that stays in its files and is read a page at a time, as the page and the command need.

import { ARRAYS, alphaOf, typeOf } from "./images/image.js";
import { openImages } from "./images/read.js";
import { storedType } from "./images/stored.js";
import { commonType, encodeStack } from "./images/write.js";
import { StackJob } from "./stack.js";
import { warp } from "./warp.js";

/** @import { Alignment } from "./align.js" */
/** @import { Image, Pages, SampleType } from "./images/image.js" */

/**
 * @typedef {object} FrameReport
 * @property {number} frame
 * @property {number[]} pages One for each channel.
 * @property {Alignment} result
 * @property {string} [error] Why it could not be read.
 * @property {number} [pageCount] The pages in its file, if that has more than the first, which was used.
 */

/** @typedef {{ type: SampleType, channels: number }} Depth What holds every page of a stack without loss. */

// prettier-ignore
const UNMOVED = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

/**
 * A file's pages with all their bands, and with the values of an ImageJ image in place of its display colours.
 * @param {Blob} file
 */
export function openWhole(file) {
  return openImages(file, { color: true }, { keepsIndices: true });
}

/**
 * The pages of one file, or the first page of each of several.
 * @template Source
 * @param {Source[]} files
 * @param {(file: Source) => Blob | Promise<Blob>} open
 * @returns {Promise<Pages>}
 */
export async function openStack(files, open) {
  if (files.length === 1) return openWhole(await open(files[0]));
  return {
    count: files.length,
    async read(index) {
      const { count, read } = await openWhole(await open(files[index]));
      const image = await read(0);
      return {
        ...image,
        metadata: { ...image.metadata, axes: undefined },
        pageCount: count > 1 ? count : undefined,
      };
    },
  };
}

/**
 * Finds the motion of each frame. One that cannot be read is reported, and the rest go on.
 * @param {Pages} pages
 * @param {import("./stack.js").StackOptions} options
 * @param {(reports: FrameReport[], frameCount: number) => unknown} [onReports] Told of frames as they become final.
 * @returns {Promise<{ frames: FrameReport[], depth: Depth }>}
 */
export async function findMotions(pages, options, onReports) {
  const first = await pages.read(0).catch(() => undefined);
  const job = new StackJob(pages.count, first?.metadata?.axes, options);
  /** @type {Partial<FrameReport>[]} */
  const notes = [];
  /** @type {FrameReport[]} */
  const frames = [];
  /** @type {Depth | undefined} */
  let depth;
  try {
    for (let index; (index = job.wanted()) !== undefined;) {
      const at = index;
      const page = await (at === 0 && first ? Promise.resolve(first) : pages.read(at)).catch((error) => {
        notes[at] = { error: error.message };
        return null;
      });
      if (page) {
        if (page.pageCount) notes[at] = { pageCount: page.pageCount };
        depth = deeper(depth, page);
      }
      const reports = job
        .push(page)
        .map((report) => Object.assign(report, ...report.pages.map((one) => notes[one])));
      for (const report of reports) frames[report.frame] = report;
      if (reports.length > 0) onReports?.(reports, job.frames.length);
    }
  } finally {
    job.free();
  }
  if (!depth) throw new Error(notes[0].error);
  // Frames that were reported before any could be read have no size yet.
  const { width, height } = (frames.find(({ error }) => !error) ?? frames[0]).result;
  for (const { result } of frames) Object.assign(result, { width, height });
  return { frames, depth };
}

/**
 * The depth that holds both the pages so far and one more.
 * @param {Depth | undefined} depth
 * @param {Image} page
 * @returns {Depth}
 */
export function deeper(depth, page) {
  const type = storedType(page);
  const channels = page.channels - Number(Boolean(page.metadata?.addedAlpha));
  if (!depth) return { type, channels };
  // Grey with alpha, and colour, fit together only in four channels.
  const counts = [depth.channels, channels];
  const both = counts.includes(2) && counts.includes(3) ? 4 : Math.max(...counts);
  return { type: commonType([depth.type, type]), channels: both };
}

/**
 * An image on the fixed one's pixels, in its own number type. With no match, it keeps its place.
 * @param {Image} image
 * @param {import("./warp.js").Result} result
 * @param {import("./warp.js").WarpOptions} [options]
 */
export function aligned(image, result, options) {
  return warp(image, result.matrix ? result : { ...result, matrix: UNMOVED }, { keepType: true, ...options });
}

/**
 * Encodes the aligned stack as one TIFF. A page that cannot be read is left empty, and is reported.
 * @param {Pages} pages
 * @param {Pick<FrameReport, "pages" | "result">[]} frames
 * @param {Depth} depth
 * @param {{ onPage?: (index: number, error?: string) => unknown } & import("./warp.js").WarpOptions} [options]
 */
export function encodeAligned(pages, frames, { type, channels }, { onPage, ...options } = {}) {
  /** @type {Alignment[]} */
  const results = [];
  for (const frame of frames) for (const page of frame.pages) results[page] = frame.result;
  async function* alignedPages() {
    for (const [index, result] of results.entries()) {
      /** @type {string | undefined} */
      let error;
      const read = await pages.read(index).catch(({ message }) => void (error = message));
      const page = withChannels(
        read ?? { width: 1, height: 1, channels, bitDepth: 8, data: new Uint8Array(channels) },
        channels,
      );
      // A fill spares the alpha channel, which a stack does not keep.
      const isWhole = !typeOf(page.data).startsWith("Float") && page.metadata?.noData === undefined;
      yield aligned(page, result, { ...options, fill: isWhole ? 0 : undefined });
      onPage?.(index, error);
    }
  }
  return encodeStack(alignedPages(), results.length, type);
}

/**
 * A page with as many channels as the others of its stack. A folder may mix grey files with colour ones.
 * @param {Image} page
 * @param {number} channels
 * @returns {Image}
 */
function withChannels(page, channels) {
  const { width, height, data: own, metadata } = page;
  if (page.channels - Number(Boolean(metadata?.addedAlpha)) === channels) return page;
  const [alpha, ownAlpha] = [alphaOf({ channels }), alphaOf(page)];
  const isGrey = page.channels - Number(ownAlpha !== null) === 1;
  const opaque = own instanceof Uint16Array ? 65535 : 255;
  const data = new ARRAYS[typeOf(own)](width * height * channels);
  for (let at = 0; at < data.length; at++) {
    const [start, channel] = [Math.floor(at / channels) * page.channels, at % channels];
    if (channel === alpha) data[at] = ownAlpha === null ? opaque : own[start + ownAlpha];
    else if (isGrey || channel < page.channels) data[at] = own[start + (isGrey ? 0 : channel)];
  }
  return {
    ...page,
    channels,
    alpha,
    data,
    metadata: { ...metadata, addedAlpha: undefined, palette: undefined },
  };
}

/**
 * The motions as a table, with a row for each frame.
 * @param {FrameReport[]} frames
 * @param {string[]} [names] Of the files, if each frame has its own.
 * @returns {(string | number | undefined)[][]}
 */
export function motionTable(frames, names) {
  const entries = [0, 1, 2].flatMap((row) => [0, 1, 2].map((column) => `m${row}${column}`));
  const terms = /** @type {const} */ (["shiftX", "shiftY", "degreesClockwise", "scale"]);
  const rows = frames.map(({ frame, error, result: { status, reason, confidence, motion, matrix } }) => [
    frame,
    ...(names ? [names[frame]] : []),
    status,
    error ? "unreadable" : (reason ?? undefined),
    confidence,
    ...terms.map((term) => motion?.[term]),
    ...entries.map((_, at) => matrix?.flat()[at]),
  ]);
  return [
    ["frame", ...(names ? ["file"] : []), "status", "reason", "confidence", ...terms, ...entries],
    ...rows,
  ];
}
