// The user's two images, at full size: aligning them, looking at them, and saving the result.

import { register } from "../api/align.js";
import { warp } from "../api/warp.js";
import { readImage } from "../api/images/read.js";
import { encodeImage, writeImage } from "../api/images/write.js";
import { bindings, compiled } from "../api/init.js";
import { createRace } from "../api/race.js";

/** @import { Matrix, Model } from "../api/align.js" */
/** @import { Image } from "../api/images/image.js" */
/** @import { Picture } from "#wasm" */

/** @typedef {{ name: string, width: number, height: number, channels: number, bitDepth: number, thumbnail: Picture }} Facts */
/** @typedef {{ fixed: Picture, moving: Picture, difference: Picture }} Comparison */

/** Correlation can align a pair whose 1 − r is under this at the answer. Others need mutual information. */
const CORRELATES = 0.6;

export class Desk {
  /** @type {{ image: Image, shown: import("#wasm").Shown }[]} The fixed one, then the moving one. */
  #held = [];

  /** @type {typeof compiled} */
  start(known) {
    return compiled(known);
  }

  /**
   * Reads a file into one side. If it is refused, the image that is there stays.
   * @param {number} side
   * @param {File} file
   * @returns {Promise<Facts>}
   */
  async load(side, file) {
    const image = await readImage(file, { color: true });
    const shown = new (bindings().Shown)(image);
    this.#held[side]?.shown.free();
    this.#held[side] = { image, shown };
    const { width, height, channels, bitDepth } = image;
    return { name: file.name, width, height, channels, bitDepth, thumbnail: shown.thumbnail(240) };
  }

  swap() {
    this.#held = [this.#held[1], this.#held[0]];
  }

  /**
   * One of the lab's pairs under a large motion, as two files.
   * @param {"satellite" | "twoDates" | "brain"} images
   * @param {number[]} truth
   */
  async sample(images, truth) {
    const race = new (bindings().RaceHandle)({
      problem: { kind: "registration", images, truth },
      optimizers: [{ kind: "sgd" }],
    });
    const scene = /** @type {import("#wasm").RegistrationScene} */ (race.scene({}));
    race.free();
    const file = async (/** @type {string} */ side) =>
      new File(
        [(await writeImage(scene[/** @type {"fixed" | "moving"} */ (side)])).bytes],
        `${images}-${side}.png`,
      );
    return Promise.all(["fixed", "moving"].map(file));
  }

  /**
   * @param {{ model: Model, start?: Matrix }} options
   * @param {(done: number) => void} report
   */
  align(options, report) {
    const [fixed, moving] = this.#held;
    return register(fixed.image, moving.image, { ...options, onProgress: (done) => void report(done) });
  }

  /**
   * @param {number[]} placement The moving image's shift from the fixed one's centre, its turn and its scale.
   * @returns {Matrix}
   */
  placed(placement) {
    const [fixed, moving] = this.#held;
    return fixed.shown.placed(moving.shown, Float64Array.from(placement));
  }

  /**
   * @param {Matrix} matrix
   * @param {number[]} window The fixed pixel at the centre, and how many of them make one of the pictures.
   * @param {number[]} size
   * @returns {Comparison}
   */
  compare(matrix, window, [width, height]) {
    const [fixed, moving] = this.#held;
    return fixed.shown.compare(moving.shown, matrix, Float64Array.from(window), width, height);
  }

  /**
   * The moving image on the fixed one's pixels, in its own colour and depth.
   * @param {Matrix} matrix
   */
  async aligned(matrix) {
    const [fixed, moving] = this.#held.map(({ image }) => image);
    const { file, extension } = await encodeImage(warp(moving, matrix, { onto: fixed, keepType: true }));
    return { blob: await file.blob(), extension };
  }

  /**
   * The pair as a problem to race on, which starts a few pixels from `matrix`.
   * @param {Matrix} matrix
   * @returns {import("#config").Problem}
   */
  problem(matrix) {
    const [fixed, moving] = this.#held;
    const { images, found, start } = fixed.shown.forRace(moving.shown, matrix);
    const trial = createRace({
      problem: { kind: "registration", images, start: found },
      optimizers: [{ kind: "sgd" }],
    });
    const [{ value }] = trial.measure();
    trial.free();
    return {
      kind: "registration",
      images,
      start,
      measure: value < CORRELATES ? "correlation" : "mutualInformation",
    };
  }

  free() {
    for (const held of this.#held.splice(0)) held?.shown.free();
  }
}
