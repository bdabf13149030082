import { bindings } from "./init.js";
import { withOwnData, withPlainImages } from "./own-data.js";
import { plainTraces } from "./traces.js";

/** @import { Config, FullConfig, Run, StepReport } from "./types.js" */

/** @typedef {Record<string, number>} Scores A racer's scores by key, such as `mismatch`, `nll` or `value`. */

/** @import { Trace } from "./traces.js" */

/** Several optimizers on one problem. Its state is a pure function of its config and its iteration. */
export class Race {
  /** @type {import("#wasm").RaceHandle | undefined} */
  #handle;
  #given;

  /** @param {Config} config */
  constructor(config) {
    this.#handle = new (bindings().RaceHandle)(withPlainImages(config));
    this.#given = { ...config, problem: { ...config.problem } };
  }

  get #live() {
    if (!this.#handle) throw new Error("This race has been freed");
    return this.#handle;
  }

  /**
   * The config, with the seed and every default filled in.
   * @returns {FullConfig}
   */
  get config() {
    return withOwnData(this.#live.info().config, this.#given);
  }

  /**
   * Where each racer stands, in the order given.
   * @returns {Run[]}
   */
  get runs() {
    return this.#live.runs();
  }

  /** Every racer that is still running makes `count` iterations. */
  step(count = 1) {
    this.#live.step(count);
  }

  /**
   * Each racer goes on as far as it can without its cost passing `cost`.
   * @param {number} cost
   */
  advanceTo(cost) {
    this.#live.advanceTo(cost);
  }

  /**
   * Goes back or forward to exactly the state of an iteration.
   * @param {number} iteration
   */
  seek(iteration) {
    this.#live.seek(iteration);
  }

  /**
   * Goes back or forward to each racer's last state whose cost does not pass `cost`.
   * @param {number} cost
   */
  seekCost(cost) {
    this.#live.seekCost(cost);
  }

  /**
   * Adds a change to the config. The race is then as if it had always been there.
   * @param {import("#config").Change} change
   */
  change(change) {
    this.#live.change(change);
  }

  /**
   * Each racer's scores now. They are never counted as cost.
   * @returns {Scores[]}
   */
  measure() {
    return this.#live.measure();
  }

  /**
   * Each racer's curve so far.
   * @returns {Trace[]}
   */
  trace() {
    return plainTraces(this.#live.trace(), this.#live.info().about);
  }

  /**
   * An expression such as "f - fstar" or "gradient", at the points of each racer's curve so far.
   * It may name t, cost, f, f0, fstar, gradient, distance, nonzero, a score's key, or a parameter as p1, p2 and so on.
   * @param {string} expression
   * @returns {import("#wasm").Plot}
   */
  plot(expression) {
    this.#live.scoreTraces(2 ** 31);
    this.#live.measure();
    return this.#live.plot(String(expression));
  }

  /**
   * A racer's objective along a parameter, or else along a random direction, through the point where it stands.
   * @param {{ racer?: number, parameter?: number, direction?: number, zoom?: number, points?: number }} [options]
   * @returns {import("#wasm").Profile}
   */
  profile(options = {}) {
    return this.#live.profile(options);
  }

  /**
   * The numbers of a racer's next step, or null if it has stopped. The race does not move.
   * @param {number} racer
   * @returns {StepReport | null}
   */
  inspect(racer) {
    return this.#live.inspect(racer);
  }

  /**
   * The name of each of a fit's `weights`, which every run has in the table's own units.
   * @returns {string[]}
   */
  get weightNames() {
    return this.#live.info().about.weights;
  }

  /**
   * What a racer of a fit now predicts for new rows. A row with a missing cell gets null.
   * @param {number} racer
   * @param {ArrayLike<number | string | null>[]} rows They are given as the fit's own `features` are.
   * @returns {(import("#wasm").Prediction | null)[]}
   */
  predict(racer, rows) {
    return this.#live.predict(racer, rows);
  }

  /**
   * Python that follows a racer's path in PyTorch, with its present settings, or null if PyTorch cannot.
   * The code makes up for two differences. PyTorch's Nesterov keeps the look-ahead point as its parameters. And our
   * momentum keeps the step size inside the velocity, so a schedule scales only new gradients.
   * @param {number} racer
   */
  pytorch(racer) {
    return this.#live.pytorch(racer) ?? null;
  }

  /** Gives back the race's memory. Any later use throws, except another `free`. */
  free() {
    this.#handle?.free();
    this.#handle = undefined;
  }
}

/**
 * Sets up a race. Throws an `Error` that names the key, the value and what is allowed, if a setting is wrong.
 * @param {Config} config
 */
export function createRace(config) {
  return new Race(config);
}
