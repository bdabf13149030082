// In a worker: the user's files as the engine takes them, and its results as files.

import { MOST_TABLE_BYTES } from "#limits";
import { BlobSink, hostFile } from "../../api/images/host.js";
import { readFirstPage } from "../../api/images/read.js";
import { imageBlob } from "../../api/images/write.js";
import { bindings } from "../../api/init.js";
import { csvBlob } from "../../formats/csv.js";
import { stemOf } from "../../formats/names.js";

/** @import { FileHandle, FileType, Sink, StackHandle } from "#wasm" */

/** @param {File} file */
export const isTable = (file) => /\.(csv|tsv|txt)$/i.test(file.name);

/**
 * @template Answer
 * @param {File} file
 * @param {(handle: FileHandle) => Answer} question
 */
function ask(file, question) {
  const handle = new (bindings().FileHandle)(hostFile(file));
  try {
    return question(handle);
  } finally {
    handle.free();
  }
}

/** Whether each of the files in a folder is one of its images. @param {File[]} files */
export const areFrames = (files) => files.map((file) => ask(file, (handle) => handle.isFrame()));

/**
 * The caller frees it. A file that only the browser can decode is first turned into a PNG.
 * @param {File[]} files
 * @param {string} [axes] The order of their pages, if the user has stated it.
 */
export async function openStack(files, axes) {
  const readable = [];
  for (const file of files) {
    const convert = async () =>
      ask(file, (handle) => handle.browserFormat())
        ? new File([imageBlob(await readFirstPage(file, "colour")).blob], file.name)
        : file;
    // The engine reports a file that cannot be read in its place among the frames.
    readable.push(await convert().catch(() => file));
  }
  const stack = new (bindings().StackHandle)(readable.map(hostFile));
  try {
    if (axes) stack.stateAxes(axes);
  } catch (error) {
    stack.free();
    throw error;
  }
  return stack;
}

/**
 * @template Result
 * @param {File[]} files
 * @param {(stack: StackHandle) => Result} work
 * @param {string} [axes]
 * @returns {Promise<Awaited<Result>>}
 */
export async function withStack(files, work, axes) {
  const stack = await openStack(files, axes);
  try {
    return await work(stack);
  } finally {
    stack.free();
  }
}

/**
 * What `write` makes of a file, as a file to save.
 * @param {{ name: string }} source
 * @param {(sink: Sink) => FileType} write
 */
export function alignedFile({ name }, write) {
  const sink = new BlobSink();
  const { type, extension } = write(sink);
  return { name: `${stemOf(name)}-aligned.${extension}`, blob: sink.blob(type) };
}

/**
 * A table of points with their aligned places, as a file to save.
 * @param {File} file
 * @param {(name: string, table: Uint8Array) => string} move
 */
export async function movedPoints(file, move) {
  if (file.size > MOST_TABLE_BYTES)
    throw new Error(`${file.name} is over ${MOST_TABLE_BYTES / 1e6} MB, which is the limit.`);
  const text = move(file.name, new Uint8Array(await file.arrayBuffer()));
  return { name: `${stemOf(file.name)}-aligned.csv`, blob: csvBlob(text) };
}
