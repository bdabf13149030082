// A worker of the aligner. Its work cannot be interrupted, so to cancel is to end it. It starts again when needed.

import { WorkerEnded } from "../../api/threads.js";
import { Bridge } from "../../ui/state/bridge.js";

/** @import { Service } from "./worker.js" */

/** @typedef {{ id: number, file: File }} Named A file is a new object in each message, so a worker knows it by its id. */

/** @type {WeakMap<File, Named>} */
const names = new WeakMap();
let count = 0;

/** @param {File} file */
export function named(file) {
  if (!names.has(file)) names.set(file, { id: count++, file });
  return /** @type {Named} */ (names.get(file));
}

export class WorkerLink {
  /** @type {Bridge<Service>} */
  #bridge = new Bridge("align");
  #cancels = 0;
  #closes = 0;

  /**
   * Makes one call. If the worker is ended to cancel another, this one is made again.
   * @template Result
   * @param {(service: Service) => Result} work
   * @param {AbortSignal} [signal] Ends the worker.
   * @returns {Promise<Awaited<Result>>}
   */
  async call(work, signal) {
    const closes = this.#closes;
    const cancel = () => (this.#cancels++, this.#bridge.stop());
    signal?.addEventListener("abort", cancel);
    try {
      for (;;) {
        signal?.throwIfAborted();
        const cancels = this.#cancels;
        try {
          const result = await this.#bridge.call(work);
          signal?.throwIfAborted();
          return result;
        } catch (error) {
          if (!(error instanceof WorkerEnded) || cancels === this.#cancels || closes !== this.#closes)
            throw error;
        }
      }
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  close() {
    this.#closes++;
    this.#bridge.stop();
  }
}
