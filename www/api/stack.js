// Aligning the frames of a movie, or a list of images, to one of them.

import { describe, withTypedData } from "./images/image.js";
import { bindings } from "./init.js";
import { warp } from "./warp.js";

/** @import { Alignment, Model } from "./align.js" */
/** @import { ImageInput } from "./images/image.js" */

/**
 * @typedef {object} StackOptions
 * @property {Model} [model] The simplest matrix that the frames prove, unless given. "deformable" adds a bend to it.
 * @property {string | null} [axes] The order of the frames, slowest first, such as "T, Z=12, C=2". It overrides the metadata.
 * @property {number} [reference] The index of the frame that stays fixed, or of the time in a hyperstack: 0 unless given.
 * @property {number} [channel] Which channel the motion is found on, if the file's pages have channels: 0 unless given.
 * @property {(done: number) => void} [onProgress] Told rising numbers, the last of which is 1.
 */

/**
 * In a hyperstack, `shiftZ` is how many slices further on a time shows what the reference shows. `source` is the index of
 * the image that belongs in this one's place once that is corrected, or null if that slice has left the volume.
 * @typedef {Alignment & { shiftZ: number, source: number | null, channel: number }} FrameAlignment
 */

/**
 * Finds the motion of each frame from the reference. A frame that cannot be aligned is "no-match".
 *
 * The pages of a file with channels are grouped by `metadata.axes`, and all channels of a frame get one motion.
 * So do all the slices of a time.
 * Each `metadata.series` is aligned by itself, and `reference` counts within it, unless every series is one frame.
 *
 * A frame's `residual` is the standard error of its motion from the reference, in pixels at its corners. It includes
 * the error that has added up on the way. If the reference cannot be aligned, the nearest aligned frame stays fixed.
 * @param {ImageInput[]} frames
 * @param {StackOptions} [options]
 * @returns {FrameAlignment[]} One for each of `frames`, as `warp` and `mapPoints` take them.
 */
export function registerStack(frames, options = {}) {
  if (!Array.isArray(frames)) throw new Error(`frames is ${describe(frames)}, but must be a list of images`);
  const typed = Array.from(frames, (frame, index) => withTypedData(`frames[${index}]`, frame));
  return bindings().registerStack(typed, options);
}

/**
 * Resamples each frame through its result, and corrects any drift in depth. A frame with no match stays where it is,
 * and a slice that has left the volume has no data. All frames of a channel are resampled alike, as a mask or as a picture.
 * @param {ImageInput[]} frames
 * @param {FrameAlignment[]} results From `registerStack`, on these frames or on others in the same order.
 * @param {import("./warp.js").WarpOptions} [options]
 */
export function warpStack(frames, results, options = {}) {
  if (!Array.isArray(frames) || frames.length !== results?.length)
    throw new Error("frames must be a list of images, with one for each of the results");
  // prettier-ignore
  const shift = (/** @type {number} */ x) => [[1, 0, x], [0, 1, 0], [0, 0, 1]];
  const typed = Array.from(frames, (frame, index) => withTypedData(`frames[${index}]`, frame));
  /** @type {Map<number, import("./warp.js").WarpOptions["interpolation"]>} */
  const interpolations = new Map();
  for (const channel of new Set(results.map((result) => result.channel))) {
    const isOwn = (/** @type {unknown} */ _, /** @type {number} */ index) =>
      results[index].channel === channel;
    interpolations.set(channel, bindings().commonInterpolation(typed.filter(isOwn), results.filter(isOwn)));
  }
  return results.map((result, index) => {
    const frame = typed[result.source ?? index];
    const matrix = result.source === null ? shift(2 * frame.width) : (result.matrix ?? shift(0));
    const given = options.interpolation ?? "auto";
    const interpolation = given === "auto" ? interpolations.get(result.channel) : given;
    return warp(frame, { ...result, matrix }, { ...options, interpolation });
  });
}
