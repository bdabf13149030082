// descent-lab align STACK

import { basename, resolve } from "node:path";
import { MOST_TIFF_BYTES } from "../api/images/tiff/write.js";
import { encodeOne } from "../api/images/write.js";
import {
  aligned,
  encodeAligned,
  findMotions,
  motionTable,
  openStack,
  openWhole,
} from "../api/stack-files.js";
import { writeCsv } from "../formats/csv.js";
import { UsageError } from "./arguments.js";
import { openFile } from "./files.js";

/** @import { FrameReport } from "../api/stack-files.js" */

/**
 * @typedef {object} Job
 * @property {import("./arguments.js").Options} options
 * @property {import("./reporter.js").Reporter} reporter
 * @property {import("./files.js").OutputFolder} out
 */

/**
 * The stack is read twice, a page at a time: once to find the motions, and once to save it.
 * @param {{ path: string, isFolder: boolean, files: string[] }} stack
 * @param {Job} job
 */
export async function alignStack({ path, isFolder, files }, job) {
  const { options, reporter, out } = job;
  const pages = await openStack(files, openFile);
  if (pages.count < 2) throw new UsageError(`${path} holds one image. Give a second, or a stack.`);
  if (options.reference >= pages.count)
    throw new UsageError(`--reference is ${options.reference}, but there are ${pages.count} pages.`);
  const hasFileEach = files.length > 1;
  const stem = hasFileEach ? basename(resolve(path)) : out.stemFor(isFolder ? files[0] : path);
  const names = { image: `${stem}-aligned.tif`, table: `${stem}-motions.csv` };
  await out.check(names.table, ...(hasFileEach ? [] : [names.image]));
  if (!hasFileEach) await checkSize(pages);

  const { reference, channel, interpolation } = options;
  const model = options.model === "deformable" ? "auto" : options.model;
  const onProgress = (/** @type {number} */ done) => reporter.progress("Finding the motions", done);
  const { frames, depth } = await findMotions(pages, { model, reference, channel, onProgress });
  const outputs = [];
  if (hasFileEach) await saveEach(files, frames, job);
  else {
    /** @type {(index: number, error?: string) => void} */
    const onPage = (index, error) => {
      reporter.progress("Saving", (index + 1) / pages.count);
      if (error) reporter.fail(path, new Error(`Page ${index} is left empty. ${error}`));
    };
    outputs.push(
      await out.write(names.image, encodeAligned(pages, frames, depth, { interpolation, onPage }).pieces),
    );
  }
  const table = motionTable(frames, hasFileEach ? files.map((file) => basename(file)) : undefined);
  outputs.push(await out.write(names.table, writeCsv(table)));
  if (!frames[reference].result.matrix)
    reporter.warn("The reference could not be aligned, so the nearest aligned frame stays fixed.");
  reporter.add(stackEntry(path, frames, outputs));
}

/** Refuses a stack that could not be saved, before any work is done on it. @param {import("../api/images/image.js").Pages} pages */
async function checkSize(pages) {
  const first = await pages.read(0).catch(() => undefined);
  const bytes = first ? (pages.count * first.data.length * first.bitDepth) / 8 : 0;
  if (bytes > MOST_TIFF_BYTES)
    throw new Error(`Its pages hold ${bytes} bytes, over the limit of ${MOST_TIFF_BYTES}. Split it.`);
}

/**
 * Saves each frame of a folder as a file of its own.
 * @param {string[]} files
 * @param {FrameReport[]} frames
 * @param {Job} job
 */
async function saveEach(files, frames, { options: { interpolation }, reporter, out }) {
  for (const { frame, result } of frames) {
    reporter.progress("Saving", frame / frames.length);
    const input = files[frame];
    try {
      const stem = out.stemFor(input);
      const { count, read } = await openWhole(await openFile(input));
      if (count > 1) reporter.warn(`${input} has ${count} pages, and only the first is aligned and saved.`);
      const { pieces, extension } = encodeOne(aligned(await read(0), result, { interpolation }));
      const outputs = [await out.write(`${stem}-aligned.${extension}`, pieces)];
      const message = result.matrix ? "Aligned." : `No match (${result.reason}), so it is saved as it is.`;
      reporter.add({ input, ...brief(result), message, outputs });
    } catch (error) {
      reporter.fail(input, error);
    }
  }
}

/** @param {FrameReport["result"]} result */
const brief = ({ status, reason, confidence, model, matrix, motion }) => ({
  status,
  reason,
  confidence,
  model,
  matrix,
  motion,
});

/**
 * @param {string} input
 * @param {FrameReport[]} frames
 * @param {string[]} outputs
 */
export function stackEntry(input, frames, outputs) {
  const flagged = frames.filter(({ result }) => !result.matrix).map(({ frame }) => frame);
  const listed = `${flagged.slice(0, 20).join(", ")}${flagged.length > 20 ? " and more" : ""}`;
  const trouble = flagged.length > 0 ? ` Not aligned: ${listed}. Wrote ${outputs.join(", ")}` : "";
  return {
    input,
    status: /** @type {"aligned" | "no-match"} */ (flagged.length > 0 ? "no-match" : "aligned"),
    message: `Aligned ${frames.length - flagged.length} of ${frames.length} frames.${trouble}`,
    outputs,
    frames: frames.map(({ result }) => brief(result)),
  };
}
