// The study and the tuning of the open experiment.

import { startedApi } from "./bridge.js";

/** @import { StudyResult, TuneResult } from "../../api/study.js" */

/** @template {StudyResult | TuneResult} Result */
export class Batch {
  /** @type {Result | undefined} What is done so far. */
  result;
  /** @type {Result | undefined} The last whole result, of another set-up, to compare with. */
  previous;
  error = "";

  #name;
  #changed;
  /** @type {AbortController | undefined} */
  #running;

  /**
   * @param {"study" | "tune"} name
   * @param {() => void} changed
   */
  constructor(name, changed) {
    this.#name = name;
    this.#changed = changed;
  }

  get isRunning() {
    return this.#running !== undefined;
  }

  /**
   * @param {import("./lab.js").Lab} lab
   * @param {{ realizations?: number }} options
   */
  async run(lab, options) {
    const { config } = lab;
    if (!config) return;
    this.forget();
    const running = (this.#running = new AbortController());
    this.#changed();
    const onProgress = (/** @type {any} */ soFar) => {
      if (running !== this.#running) return;
      this.result = soFar;
      this.#changed();
    };
    try {
      const { signal } = running;
      const api = await startedApi();
      await api[this.#name](lab.endless.runnable(config), {
        ...options,
        length: lab.player.length,
        onProgress,
        signal,
      });
    } catch (error) {
      if (running === this.#running) this.error = /** @type {Error} */ (error).message;
    }
    if (running === this.#running) this.#running = undefined;
    this.#changed();
  }

  /** Stops at once, and keeps what is done. */
  cancel() {
    this.#running?.abort();
  }

  /** Stops, and puts the result aside, since it is no longer of the open experiment. */
  forget() {
    if (this.result && !this.isRunning && !this.result.cancelled) this.previous = this.result;
    this.cancel();
    this.result = this.#running = undefined;
    this.error = "";
  }
}
