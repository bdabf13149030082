// Aligning the frames of a movie, or a list of images, to one of them.

import { describe, withTypedData } from "./images/image.js";
import { bindings } from "./init.js";

/** @import { Alignment, Model } from "./align.js" */
/** @import { ImageInput } from "./images/image.js" */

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
 * Each `metadata.series` is aligned by itself.
 * @param {ImageInput[]} frames
 * @param {StackOptions} [options]
 * @returns {Alignment[]} One for each of `frames`, as `warp` and `mapPoints` take them.
 */
export function registerStack(frames, options = {}) {
  if (!Array.isArray(frames)) throw new Error(`frames is ${describe(frames)}, but must be a list of images`);
  const typed = Array.from(frames, (frame, index) => withTypedData(`frames[${index}]`, frame));
  return bindings().registerStack(typed, options);
}
