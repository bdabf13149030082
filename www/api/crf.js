import { bindings } from "./init.js";

/**
 * @typedef {object} CrfData Images and their labels, row by row.
 * @property {number | ArrayLike<number>} width One for all images, or one for each.
 * @property {number | ArrayLike<number>} height
 * @property {number} [channels] How many values each pixel has, from 1 (the default) to 16.
 * @property {ArrayLike<number>[]} observed
 * @property {ArrayLike<number>[]} labels Whole numbers from 0 to 7, or 255 for "not labelled".
 */

/**
 * @typedef {object} CrfOptions
 * @property {number} [labelCount] From 2 to 8. By default, as many as the labels need.
 * @property {"pixel" | "photo"} [features] By default, "pixel" for grey images and "photo" for others.
 * @property {"intensities" | "contrast" | "gaussian"} [edgeFeatures]
 * @property {number} [seed] For Gibbs sampling; 0 by default.
 */

/**
 * An index into the data, or a new image of any size, in the units of the data.
 * @typedef {number | { width: number, height: number, channels?: number, data: ArrayLike<number> }} Subject
 */

/**
 * @typedef {object} Budget
 * @property {number} [tolerance] The largest change at which a sweep has converged; 1e-8 by default.
 * @property {number} [maxSweeps] 1000 by default. For Gibbs sampling, the length of each chain.
 */

/** @typedef {"trbp" | "lbp" | "meanField" | "exact" | "gibbs"} Inference */
/** @typedef {"auto" | "graphCut" | "alphaExpansion" | "icm" | "maxProduct" | "marginals" | "exact"} Decoder */

/**
 * @typedef {object} LossOptions
 * @property {"likelihood" | "pseudo" | "maxMargin" | "contrastive"} [loss]
 * @property {Inference} [inference] For the likelihood; "trbp" by default.
 * @property {Decoder} [decoder] For max-margin.
 * @property {number} [gibbsSweeps] For contrastive divergence; 1 by default.
 * @property {number} [l2] Adds this times the sum of the squared weights.
 */

/** A conditional random field over images. Each answer is a pure function of the arguments. */
export class Crf {
  /** @type {import("#wasm").CrfHandle | undefined} */
  #handle;

  /**
   * @param {CrfData} data
   * @param {CrfOptions} options
   */
  constructor(data, options) {
    this.#handle = new (bindings().CrfHandle)(data, options);
  }

  get #live() {
    if (!this.#handle) throw new Error("This CRF has been freed");
    return this.#handle;
  }

  /**
   * The name of each weight, in order.
   * @returns {string[]}
   */
  get weightNames() {
    return this.#live.weightNames();
  }

  get labelCount() {
    return this.#live.labelCount();
  }

  /**
   * A loss and its gradient, summed over the images. Contrastive divergence has no value.
   * @param {ArrayLike<number>} weights
   * @param {LossOptions & Budget} [options]
   * @returns {{ value: number | null, gradient: number[], converged: boolean }}
   */
  evaluate(weights, options = {}) {
    return this.#live.evaluate(weights, options);
  }

  /**
   * The probability of each label, as `marginals[pixel * labelCount + label]`.
   * @param {ArrayLike<number>} weights
   * @param {Subject} image
   * @param {{ inference?: Inference } & Budget} [options]
   * @returns {{ logZ: number, marginals: number[], converged: boolean }}
   */
  infer(weights, image, options = {}) {
    const found = this.#live.infer(weights, image, options);
    return { ...found, marginals: Array.from(found.marginals) };
  }

  /**
   * A label for each pixel, and the score of that labelling. Throws the reason if the method cannot run.
   * @param {ArrayLike<number>} weights
   * @param {Subject} image
   * @param {{ method?: Decoder, inference?: Inference } & Budget} [options] `inference` is for "marginals".
   * @returns {{ labels: number[], score: number }}
   */
  decode(weights, image, options = {}) {
    const found = this.#live.decode(weights, image, options);
    return { ...found, labels: Array.from(found.labels) };
  }

  /** Gives back the memory now, without waiting for the garbage collector. Any later use throws. */
  free() {
    this.#handle?.free();
    this.#handle = undefined;
  }
}

/**
 * Builds the CRF of a data set. Throws an `Error` that names the field, if the data or an option is wrong.
 * @param {CrfData} data
 * @param {CrfOptions} [options]
 */
export function createCrf(data, options = {}) {
  return new Crf(data, options);
}
