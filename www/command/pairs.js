// descent-lab align FIXED MOVING...

import { basename } from "node:path";
import { readImage } from "../api/images/read.js";
import { encodeOne } from "../api/images/write.js";
import { align } from "../api/align.js";
import { aligned, deeper, encodeAligned, motionTable, openWhole } from "../api/stack-files.js";
import { framesOf } from "../api/stack.js";
import { TRANSFORM_NAMES, matrixJson, writeTransform } from "../api/write-transform.js";
import { writeCsv } from "../formats/csv.js";
import { motionInWords } from "../labs/align/words.js";
import { openFile } from "./files.js";
import { stackEntry } from "./stack.js";

/** @import { Alignment } from "../api/align.js" */
/** @import { Image, Pages } from "../api/images/image.js" */
/** @import { Job } from "./stack.js" */

/**
 * @param {string} fixedPath
 * @param {string[]} paths
 * @param {Job} job
 */
export async function alignPairs(fixedPath, paths, job) {
  const { options, reporter, out } = job;
  const fixed = await readImage(await openFile(fixedPath), { color: true });
  if (fixed.pageCount)
    reporter.warn(`${fixedPath} has ${fixed.pageCount} pages. The first is the fixed image.`);
  const mask = options.mask ? await readImage(await openFile(options.mask)) : undefined;
  if (mask && (mask.width !== fixed.width || mask.height !== fixed.height)) {
    throw new Error(
      `The mask is ${mask.width} × ${mask.height} pixels, but must be ${fixed.width} × ${fixed.height}.`,
    );
  }
  const find = (/** @type {Image} */ moving) => align(fixed, moving, { model: options.model, mask });
  const about = { name: basename(fixedPath), width: fixed.width, height: fixed.height };

  for (const [index, input] of paths.entries()) {
    reporter.progress("Aligning", index / paths.length);
    try {
      const stem = out.stemFor(input);
      const pages = await openWhole(await openFile(input));
      if (pages.count > 1) await alignPages(input, stem, pages, find, job);
      else await alignOne(input, stem, await pages.read(0), find, about, job);
    } catch (error) {
      reporter.fail(input, error);
    }
  }
}

/**
 * @param {string} input
 * @param {string} stem
 * @param {Image} moving
 * @param {(moving: Image) => Alignment} find
 * @param {object} fixed Its name and size.
 * @param {Job} job
 */
async function alignOne(input, stem, moving, find, fixed, { options, reporter, out }) {
  const result = find(moving);
  const shown = { ...result, placement: undefined, bend: undefined };
  if (!result.motion)
    return reporter.add({ input, ...shown, message: `No match. ${result.advice}`, outputs: [] });

  const { interpolation, expand, transform: format } = options;
  const image = aligned(moving, result, { interpolation, expand });
  const { pieces, extension } = encodeOne(image);
  const transform = await writeTransform(result, { format });
  const both = { fixed, moving: { name: basename(input), width: moving.width, height: moving.height } };
  const names = [`${stem}-aligned.${extension}`, `${stem}-${TRANSFORM_NAMES[format]}.${transform.extension}`];
  await out.check(...names);
  const outputs = [
    await out.write(names[0], pieces),
    await out.write(names[1], format === "json" ? matrixJson(result, both) : transform.bytes),
  ];
  reporter.add({ input, ...shown, origin: image.origin, message: motionInWords(result.motion), outputs });
}

/**
 * Moves each frame of a file onto the fixed image. The channels of a frame move together.
 * @param {string} input
 * @param {string} stem
 * @param {Pages} pages
 * @param {(moving: Image) => Alignment} find
 * @param {Job} job
 */
async function alignPages(input, stem, pages, find, { options: { interpolation, expand }, reporter, out }) {
  const names = [`${stem}-aligned.tif`, `${stem}-motions.csv`];
  await out.check(...names);
  const first = await pages.read(0);
  const groups = framesOf(pages.count, first.metadata?.axes);
  if (expand && groups.length > 1)
    throw new Error("--expand cannot be used on many frames, whose canvases would differ.");
  const frames = [];
  let depth = deeper(undefined, first);
  for (const [frame, members] of groups.entries()) {
    const page = await pages.read(members[0]);
    depth = deeper(depth, page);
    frames.push({ frame, pages: members, result: find(page) });
  }
  const outputs = [
    await out.write(names[0], encodeAligned(pages, frames, depth, { interpolation, expand }).pieces),
    await out.write(names[1], writeCsv(motionTable(frames))),
  ];
  reporter.add(stackEntry(input, frames, outputs));
}
