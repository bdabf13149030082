// Aligning the frames of a movie, or a list of images, to one of them.

import { describe, withPlacementOf, withTypedData } from "./images/image.js";
import { bindings } from "./init.js";

/** @import { Alignment, Model } from "./align.js" */
/** @import { ImageInput, Metadata } from "./images/image.js" */

/**
 * @typedef {object} StackOptions
 * @property {Exclude<Model, "deformable">} [model] The simplest that fits, unless given.
 * @property {number} [reference] The index of the frame that stays fixed: 0 unless given.
 * @property {number} [channel] Which channel the motion is found on, if the file's pages have channels: 0 unless given.
 * @property {(done: number) => void} [onProgress] Told rising numbers, the last of which is 1.
 */

/**
 * Finds the motion of each frame from the reference. A frame that cannot be aligned is "no-match".
 *
 * The pages of a file with channels are grouped by `metadata.axes`, and all channels of a frame get one motion.
 * @param {ImageInput[]} frames
 * @param {StackOptions} [options]
 * @returns {Alignment[]} One for each of `frames`, as `warp` and `mapPoints` take them.
 */
export function registerStack(frames, options = {}) {
  if (!Array.isArray(frames)) throw new Error(`frames is ${describe(frames)}, but must be a list of images`);
  // A bad frame is found now, and not after minutes of work.
  const typed = Array.from(frames, (frame, index) => withTypedData(`frames[${index}]`, frame));
  typed.forEach((frame, index) => bindings().channelsOf(`frames[${index}]`, frame));
  const job = new StackJob(frames.length, frames[0]?.metadata?.axes, options);
  const results = Array(frames.length);
  try {
    for (let page; (page = job.wanted()) !== undefined;) {
      for (const { pages, result } of job.push(typed[page])) pages.forEach((one) => (results[one] = result));
    }
  } finally {
    job.free();
  }
  return results;
}

/**
 * The alignment of a stack whose pages are handed over one at a time, so that they need not be held together.
 * @internal
 */
export class StackJob {
  /** For each frame, the indices of its pages: one for each channel. */
  frames;
  #channel;
  #onProgress;
  #handle;
  #pushed = 0;
  /** @type {{ metadata?: Metadata } | undefined} */
  #reference;

  /**
   * @param {number} count The count of pages.
   * @param {Metadata["axes"]} axes
   * @param {StackOptions} options
   */
  constructor(count, axes, options) {
    if (Object(options) !== options)
      throw new Error(`options is ${describe(options)}, but must be an object`);
    const { channel = 0, onProgress, ...others } = options;
    this.frames = framesOf(count, axes);
    const channels = this.frames[0]?.length ?? 1;
    if (!(Number.isInteger(channel) && channel >= 0 && channel < channels)) {
      throw new Error(
        `options.channel is ${describe(channel)}, but must be a whole number from 0 to ${channels - 1}`,
      );
    }
    if (onProgress !== undefined && typeof onProgress !== "function") {
      throw new Error(`options.onProgress is ${describe(onProgress)}, but must be a function`);
    }
    this.#channel = channel;
    this.#onProgress = onProgress;
    this.#handle = new (bindings().StackHandle)(this.frames.length, others);
  }

  /** The index of the page to push next, until there is none. */
  wanted() {
    const frame = this.#handle.wanted();
    return frame === undefined ? undefined : this.frames[frame][this.#channel];
  }

  /**
   * @param {ImageInput | null} page Null if it could not be read.
   * @returns {{ frame: number, pages: number[], result: Alignment }[]} The frames whose results have become final.
   */
  push(page) {
    this.#reference ??= page ? { metadata: page.metadata } : undefined;
    const reports = this.#handle.push(page).map((outcome) => ({
      frame: outcome.index,
      pages: this.frames[outcome.index],
      result: withPlacementOf(this.#reference ?? {}, /** @type {Alignment} */ (outcome.take())),
    }));
    this.#onProgress?.(++this.#pushed / this.frames.length);
    return reports;
  }

  free() {
    this.#handle.free();
  }
}

/**
 * Groups the pages that differ only in their channel.
 * @internal
 * @param {number} count
 * @param {Metadata["axes"]} axes
 */
export function framesOf(count, axes = []) {
  const product = (/** @type {typeof axes} */ some) => some.reduce((pages, [, length]) => pages * length, 1);
  // Some of a file's pages, such as those of one channel, are not in the order that its axes give.
  const at = product(axes) === count ? axes.findIndex(([axis]) => axis === "C") : -1;
  const [channels, stride] = at < 0 ? [1, 1] : [axes[at][1], product(axes.slice(at + 1))];
  return Array.from({ length: count / channels }, (_, frame) => {
    const first = Math.floor(frame / stride) * stride * channels + (frame % stride);
    return Array.from({ length: channels }, (_, channel) => first + channel * stride);
  });
}
