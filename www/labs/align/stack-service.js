// In a worker: a stack. One worker finds the motions, while another draws the frames and adds up their means.

import { bindings } from "../../api/init.js";
import { deeper, encodeAligned, findMotions, motionTable, openStack } from "../../api/stack-files.js";
import { csvFile } from "../../formats/csv.js";
import { stemOf } from "../../formats/names.js";
import { fileOf } from "./pair-service.js";
import { isTable, movePoints } from "./points.js";

/** @import { Depth, FrameReport } from "../../api/stack-files.js" */
/** @import { BeforeAndAfter, MovieHandle } from "#wasm" */

/** @typedef {{ frames: FrameReport[], depth: Depth }} Motions */

/** Drawn frames are kept up to this many bytes. The rest are drawn again each time that they are shown. */
const MOST_KEPT_BYTES = 2 ** 28;

const asItIs = (/** @type {File} */ file) => file;

export class StackService {
  /** @type {{ pages: import("../../api/images/image.js").Pages, channel: number, movie?: MovieHandle } | undefined} */
  #open;
  /** @type {Map<number, BeforeAndAfter>} */
  #drawn = new Map();

  /**
   * @param {File[]} files
   * @param {import("../../api/stack.js").StackOptions} options
   * @param {(reports: FrameReport[], frameCount: number) => unknown} onReports
   */
  async findMotions(files, options, onReports) {
    return findMotions(await openStack(files, asItIs), options, (...reported) => void onReports(...reported));
  }

  /**
   * Starts to draw a stack, with no frame in its means.
   * @param {File[]} files
   * @param {number} channel
   */
  async openMovie(files, channel) {
    this.free();
    this.#open = { pages: await openStack(files, asItIs), channel };
  }

  /**
   * Adds frames to the means, and gives those.
   * @param {FrameReport[]} reports
   */
  async addFrames(reports) {
    for (const report of reports) await this.#draw(report, true);
    return this.#open?.movie?.means();
  }

  /** @param {FrameReport} report */
  async frame(report) {
    return this.#drawn.get(report.frame) ?? this.#draw(report, false);
  }

  /**
   * @param {File[]} files
   * @param {Motions} motions
   * @param {(done: number) => void} report
   * @param {File} [other] A stack of the same frames, such as their masks, or a table of points, to move instead.
   */
  async alignedStack(files, { frames, depth }, report, other) {
    if (other && isTable(other))
      return movePoints(
        other,
        frames.map(({ result }) => result),
      );
    const pages = await openStack(other ? [other] : files, asItIs);
    if (pages.count !== frames.length && pages.count !== frames.length * frames[0].pages.length) {
      throw new Error(
        `${other?.name} has ${pages.count} pages, but must have one for each of the ${frames.length} frames.`,
      );
    }
    const groups =
      pages.count === frames.length
        ? frames.map(({ frame, result }) => ({ pages: [frame], result }))
        : frames;
    const first = other && (await pages.read(0));
    const { width, height } = frames[0].result;
    if (first && (first.width !== width || first.height !== height)) {
      throw new Error(
        `${other.name} is ${first.width} × ${first.height} pixels, but the frames are ${width} × ${height}.`,
      );
    }
    const onPage = (/** @type {number} */ index, /** @type {string | undefined} */ error) => {
      // A frame that was reported as unreadable is left empty. Any other loss must not pass in silence.
      if (error && (other || !frames.some((frame) => frame.error === error))) throw new Error(error);
      report((index + 1) / pages.count);
    };
    const encoding = encodeAligned(pages, groups, first ? deeper(undefined, first) : depth, { onPage });
    return fileOf(`${stemOf((other ?? files[0]).name)}-aligned`, encoding);
  }

  /**
   * @param {string[]} names Of the stack's files.
   * @param {FrameReport[]} frames
   */
  async motionFile(names, frames) {
    const blob = csvFile(motionTable(frames, names.length > 1 ? names : undefined));
    return { name: `${stemOf(names[0])}-motions.csv`, blob };
  }

  free() {
    this.#open?.movie?.free();
    this.#open = undefined;
    this.#drawn.clear();
  }

  /**
   * @param {FrameReport} report
   * @param {boolean} counts
   */
  async #draw({ frame, pages, result, error }, counts) {
    const open = this.#open;
    if (!open || error) return undefined;
    const image = await open.pages.read(pages[open.channel]);
    open.movie ??= new (bindings().MovieHandle)(result.width, result.height);
    const pictures = open.movie.draw(image, result.matrix, counts);
    if (2 * pictures.before.data.length * this.#drawn.size < MOST_KEPT_BYTES)
      this.#drawn.set(frame, pictures);
    return pictures;
  }
}
