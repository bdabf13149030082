// In a worker: a stack. One worker finds the motions, while another draws the frames and adds up their means.

import { BlobSink } from "../../api/images/host.js";
import { stemOf } from "../../formats/names.js";
import { bindings } from "../../api/init.js";
import { alignedFile, isTable, movedPoints, openStack, withStack } from "./files.js";

/** @import { BeforeAndAfter, MovieHandle, StackHandle } from "#wasm" */
/** @import { Image } from "../../api/images/image.js" */

/**
 * @typedef {object} FrameReport
 * @property {number} frame
 * @property {number} file The index of its file.
 * @property {number} series The frames of one series are aligned to one another.
 * @property {number[]} pages One for each channel.
 * @property {number | null} source The page that takes its place once the drift in depth is corrected.
 * @property {number} slices How many frames share its motion, as the slices of a time do.
 * @property {import("../../api/align.js").Alignment & { shiftZ: number }} result
 * @property {unknown} shape The size and the depth at which the engine saves it.
 * @property {string} [error] Why it could not be read.
 */

/**
 * @typedef {object} Motions
 * @property {FrameReport[]} frames
 * @property {string} table The motions as CSV.
 * @property {string[]} losses A sentence for each file that is cut short.
 * @property {string[]} remarks Sentences on what else the user might not expect.
 */

/** Drawn frames are kept up to this many bytes. The rest are drawn again each time that they are shown. */
const MOST_KEPT_BYTES = 2 ** 28;
/** A frame of more pixels than this would be too slow to read again during play, so it is drawn as soon as it is read. */
const SLOW_TO_READ = 1e6;

export class StackService {
  /** @type {{ stack: StackHandle, channel: number, movies: MovieHandle[] } | undefined} There is a movie for each series. */
  #open;
  /** @type {Map<number, BeforeAndAfter>} */
  #drawn = new Map();

  /**
   * @param {File[]} files
   * @param {import("../../api/stack.js").StackOptions} options
   * @param {(reports: FrameReport[], frameCount: number) => unknown} onReports
   * @returns {Promise<Motions>}
   */
  findMotions(files, options, onReports) {
    /** @type {typeof onReports} */
    const tell = (reports, count) => void onReports(reports, count);
    return withStack(files, (stack) => stack.findMotions(options, tell), options.axes ?? "");
  }

  /**
   * Starts to draw a stack, with no frame in its means.
   * @param {File[]} files
   * @param {number} channel
   */
  async openMovie(files, channel) {
    this.free();
    this.#open = { stack: await openStack(files), channel, movies: [] };
  }

  /**
   * Adds frames to the means, and gives those of their series, by its index.
   * @param {FrameReport[]} reports
   */
  async addFrames(reports) {
    for (const report of reports.filter(({ error }) => this.#open && !error)) {
      const [page, { result }] = [this.#read(report.pages), report];
      if (result.matrix) this.#movieOf(report).add(page, result);
      if (page.width * page.height > SLOW_TO_READ) this.#draw(report, page);
    }
    const changed = [...new Set(reports.map(({ series }) => series))];
    return Object.fromEntries(changed.map((series) => [series, this.#open?.movies[series]?.means()]));
  }

  /** @param {FrameReport} report */
  async frame(report) {
    if (!this.#open || report.error) return undefined;
    return this.#drawn.get(report.frame) ?? this.#draw(report, this.#read(report.pages));
  }

  /**
   * @param {{ files: File[], axes: string, frames: FrameReport[] }} aligned
   * @param {(done: number) => void} report
   * @param {File} [other] A stack of the same frames, such as their masks, or a table of points, to move instead.
   */
  alignedStack({ files, axes, frames }, report, other) {
    const tell = (/** @type {number} */ done) => void report(done);
    return withStack(
      files,
      async (stack) => {
        if (!other) return alignedFile(files[0], (sink) => stack.save(frames, sink, tell));
        if (isTable(other)) return movedPoints(other, (...table) => stack.movePoints(...table, frames));
        return withStack([other], (own) =>
          alignedFile(other, (sink) => own.saveLike(stack, frames, sink, tell)),
        );
      },
      axes,
    );
  }

  /**
   * @param {{ files: File[], axes: string, frames: FrameReport[] }} aligned
   * @param {(done: number) => void} report
   */
  async meanImage({ files, axes, frames }, report) {
    const [sink, tell] = [new BlobSink(), (/** @type {number} */ done) => void report(done)];
    await withStack(files, (stack) => stack.saveMean(frames, sink, tell), axes);
    return { name: `${stemOf(files[0].name)}-mean.tif`, blob: sink.blob("image/tiff") };
  }

  free() {
    this.#open?.movies.forEach((movie) => movie.free());
    this.#open?.stack.free();
    this.#open = undefined;
    this.#drawn.clear();
  }

  get #opened() {
    if (!this.#open) throw new Error("No stack is open.");
    return this.#open;
  }

  /** The page of the channel that is shown. @param {number[]} pages */
  #read(pages) {
    return /** @type {Image} */ (this.#opened.stack.read(pages[this.#opened.channel]));
  }

  /** @param {FrameReport} report */
  #movieOf({ series, result }) {
    return (this.#opened.movies[series] ??= new (bindings().MovieHandle)(result.width, result.height));
  }

  /**
   * @param {FrameReport} report
   * @param {Image} page Its own.
   */
  #draw(report, page) {
    const { frame, pages, source, result } = report;
    const draw = (/** @type {object} */ image) => this.#movieOf(report).draw(image, result.matrix && result);
    const pictures = draw(page);
    if (source === null) pictures.after.data.fill(0);
    else if (!pages.includes(source)) pictures.after = draw(this.#opened.stack.read(source)).after;
    if (2 * pictures.before.data.length * this.#drawn.size < MOST_KEPT_BYTES)
      this.#drawn.set(frame, pictures);
    return pictures;
  }
}
