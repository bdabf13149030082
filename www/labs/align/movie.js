// The stack's work and its playback. One worker finds the motions, and a second draws the frames as they come.

import { proxy } from "comlink";
import { Job } from "../../ui/state/job.js";
import { Aligner } from "./aligner.js";

/** @import { FrameReport, Motions } from "./stack-service.js" */
/** @import { BeforeAndAfter } from "#wasm" */

/**
 * @typedef {object} SoFar
 * @property {FrameReport[]} frames Those that are done and drawn, by their index.
 * @property {number} count
 * @property {Record<number, BeforeAndAfter | undefined>} [means] For each series.
 * @property {Motions} [motions] It is there once all are done.
 */

/** @typedef {{ stack: unknown, frame: number, pictures?: BeforeAndAfter }} DrawnFrame */

/** @extends {Job<SoFar>} */
class Tracking extends Job {}
/** @extends {Job<DrawnFrame>} */
class FrameDrawing extends Job {}

const FRAMES_A_SECOND = 12;
/** The second worker takes this many frames at a time, and so is soon free to draw the one that is wanted. */
const BATCH = 24;
/** It takes fewer large ones, so that a batch has about this many pixels. */
const BATCH_PIXELS = 6e6;
/** It waits this long for a batch to fill, since each one redraws the means and the plot. */
const BATCH_WAIT_MS = 80;

export class Movie {
  /** The frame that is wanted on the screen. */
  frame = 0;
  isPlaying = false;
  showsMeans = false;

  #app;
  #timer = 0;

  /** @param {import("../../ui/app.js").App} app */
  constructor(app) {
    this.#app = app;
  }

  /** The search for the stack's motions. It starts by itself, and `again` starts it after a Cancel. */
  tracking() {
    const { link, helper, state } = this.#app.part(Aligner);
    const job = this.#app.job(Tracking);
    const { stack, model, reference, channel, axes } = state;
    const files = stack ?? [];
    const inputs = [stack, model, reference, channel, axes];
    /** @type {Parameters<Tracking["start"]>[1]} */
    const work = async (signal, report) => {
      Object.assign(this, { frame: reference, isPlaying: false });
      /** @type {SoFar} */
      let soFar = { frames: [], count: 0 };
      /** @type {FrameReport[]} */
      const waiting = [];
      const drawSome = async () => {
        const { width = 1, height = 1 } = waiting[0]?.result ?? {};
        const size = Math.min(BATCH, Math.ceil(BATCH_PIXELS / (width * height)));
        if (waiting.length > 0 && waiting.length < size)
          await new Promise((go) => setTimeout(go, BATCH_WAIT_MS));
        const batch = waiting.splice(0, size);
        if (batch.length === 0 || signal.aborted) return;
        const means = await helper.call((service) => service.stack("addFrames", batch));
        const frames = soFar.frames.slice();
        for (const one of batch) frames[one.frame] = one;
        report((soFar = { ...soFar, frames, means: { ...soFar.means, ...means } }));
      };
      /** @type {Promise<unknown>} */
      let drawing = helper.call((service) => service.stack("openMovie", files, channel));
      const seen = new Set();
      const take = (/** @type {FrameReport[]} */ reports, /** @type {number} */ count) => {
        soFar.count = count;
        for (const one of reports.filter(({ frame }) => !seen.has(frame) && seen.add(frame))) {
          waiting.push(one);
          drawing = drawing.then(drawSome);
        }
        // A failure is thrown where the drawing is awaited.
        drawing.catch(() => {});
      };
      take([], 0);
      const options = { model, reference, channel, axes };
      const motions = await link.call(
        (service) => service.stack("findMotions", files, options, proxy(take)),
        signal,
      );
      // The last reports come by another channel than the answer, and may not be here yet.
      take(motions.frames, motions.frames.length);
      await drawing;
      signal.throwIfAborted();
      return { ...soFar, motions };
    };
    const { result, error, isRunning } = job.ensure(inputs, work);
    // A reference that is typed before the frames are counted can only be refused by the engine.
    const message = error
      .replace("options.reference", "The reference frame")
      .replace("options.axes", "The order of the pages")
      .replace(/^the /, "The ");
    return {
      ...result,
      error: message,
      isRunning,
      cancel: () => job.cancel(),
      again: () => job.start(inputs, work),
    };
  }

  /**
   * The pictures of the wanted frame, or of the last one of this stack while those are drawn.
   * @param {FrameReport | undefined} report
   */
  pictures(report) {
    const { helper, state } = this.#app.part(Aligner);
    const job = this.#app.job(FrameDrawing);
    const { stack } = state;
    if (!report) return undefined;
    job.ensure([report], async () => {
      const pictures = await helper.call((service) => service.stack("frame", report));
      return { stack, frame: report.frame, pictures };
    });
    return job.newest?.stack === stack ? job.newest : undefined;
  }

  /** @param {Partial<Pick<Movie, "frame" | "isPlaying" | "showsMeans">>} choices */
  choose(choices) {
    Object.assign(this, choices);
    this.#app.changed();
  }

  /**
   * For the view to call when it is drawn: while playing, moves on once the wanted frame is on the screen.
   * @param {number | undefined} shown
   * @param {number} count
   */
  advance(shown, count) {
    if (!this.isPlaying || this.#timer || shown !== this.frame) return;
    this.#timer = window.setTimeout(() => {
      this.#timer = 0;
      if (this.isPlaying) this.choose({ frame: (this.frame + 1) % count });
    }, 1000 / FRAMES_A_SECOND);
  }

  close() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.isPlaying = false;
  }
}
