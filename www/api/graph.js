import { MOST_GRAPH_BYTES } from "#limits";
import { bindings, init } from "./init.js";

/** @import { GraphSpec } from "#config" */
/** @import { Decoded, Inferred, States } from "#wasm" */

/**
 * @typedef {object} Question
 * @property {Record<string, string | number | boolean>} [evidence] The known state of some nodes, by name.
 * @property {number} [seed] For a method that draws at random. A fresh one is drawn by default.
 */

/** @typedef {"gibbs" | "blockGibbs" | "metropolis" | "forward" | "rejection"} SamplerName */

/**
 * @typedef {object} InferOptions
 * @property {"exact" | "lbp" | "trbp" | "meanField" | "importance" | SamplerName} [method] "exact" by default.
 * @property {number} [sweeps] The most sweeps of a method that iterates, or the draws of a sampler. By default it is
 *   1000 sweeps, or from 1000 to 100,000 draws: more for a smaller model.
 * @property {number} [burnIn] How many of a Markov chain's first draws are not counted.
 * @property {number} [damping] The share of its old value that a message keeps.
 */

/**
 * @typedef {object} DecodeOptions
 * @property {"exact" | "icm" | "greedy" | "restarts" | "blockIcm" | "annealing" | "maxProduct" | "swap" | "lp"} [method]
 * @property {number} [sweeps] The most sweeps; 1000 by default.
 * @property {number} [restarts] For "restarts"; 20 by default.
 * @property {number} [temperature] Where annealing starts; 2 by default.
 * @property {number} [cooling] What each sweep multiplies that by; 0.95 by default.
 * @property {number} [damping] For "maxProduct".
 */

/** A Bayesian network or a Markov random field. */
export class Graph {
  /** @type {import("#wasm").GraphHandle | undefined} */
  #handle;

  /** @param {GraphSpec} spec */
  constructor(spec) {
    this.#handle = new (bindings().GraphHandle)(spec);
  }

  get #live() {
    if (!this.#handle) throw new Error("This graph has been freed");
    return this.#handle;
  }

  /**
   * Log Z, and the probability of each state of each node.
   * @param {Question & InferOptions} [options]
   * @returns {Inferred}
   */
  infer(options = {}) {
    return this.#live.infer(options);
  }

  /**
   * The most probable joint state, or the best that an approximate method meets.
   * @param {Question & DecodeOptions} [options]
   * @returns {Decoded}
   */
  decode(options = {}) {
    return this.#live.decode(options);
  }

  /**
   * Joint states drawn at random. They are exact and independent by default. "forward" and "rejection" need arrows,
   * and "forward" takes evidence only on nodes whose parents are known.
   * @param {Question & { count?: number, method?: "exact" | SamplerName, burnIn?: number }} [options]
   * @returns {States[]}
   */
  sample(options = {}) {
    return this.#live.sample(options);
  }

  /**
   * The same model with the tables that make some samples most likely. States may be missing from them.
   * With `tied`, tables whose nodes have the same lists of states share their entries. With arrows, `pseudoCount`
   * samples are first put in each entry, and a row that no sample reaches is uniform. Without arrows, twice that many
   * are spread evenly over all joint states.
   * @param {string | States[]} samples The text of a CSV file with a column for each node, or what `sample` gives.
   * @param {{ tied?: boolean, pseudoCount?: number, seed?: number }} [options]
   * @returns {GraphSpec}
   */
  learn(samples, options = {}) {
    return this.#live.learn(samples, options);
  }

  /** Gives back the memory now, without waiting for the garbage collector. Any later use throws. */
  free() {
    this.#handle?.free();
    this.#handle = undefined;
  }
}

/**
 * Checks a model. Throws an `Error` that names the node or the table, if one is wrong.
 * @param {GraphSpec} spec
 */
export function createGraph(spec) {
  return new Graph(spec);
}

/**
 * Reads a BIF or UAI file, which may be compressed by gzip. Rejects with the line or the node at fault.
 * @param {Blob | ArrayBuffer | Uint8Array} source
 * @returns {Promise<GraphSpec>}
 */
export async function readGraph(source) {
  await init();
  return bindings().readGraphFile(await graphBytes(source), false);
}

/**
 * The bytes of a graph's file. Of one that is over the limit, it reads just enough for the engine to refuse.
 * @param {Blob | ArrayBuffer | Uint8Array} source
 */
export async function graphBytes(source) {
  if (!(source instanceof Blob || source instanceof ArrayBuffer || ArrayBuffer.isView(source)))
    throw new TypeError("readGraph takes a Blob, an ArrayBuffer or a Uint8Array");
  const blob = new Blob([/** @type {BlobPart} */ (source)]).slice(0, MOST_GRAPH_BYTES + 1);
  return new Uint8Array(await blob.arrayBuffer());
}
