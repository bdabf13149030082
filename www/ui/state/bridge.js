// Calls a service of the engine in a worker, or on this thread where the host forbids workers.

import engineScript from "#built/engine";
import payload from "#built/payload";
import { WorkerEnded, startThread } from "../../api/threads.js";

/** @typedef {ReturnType<typeof engineScript>} Engine */

/** @type {Engine | undefined} */
let ownEngine;
/** @type {WebAssembly.Module | undefined} The first worker unpacks and compiles it, for all threads. */
let shared;

/** Lets the page answer messages and draw. */
const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** The engine on the page's thread. Its WebAssembly starts only if something uses it. */
export function engine() {
  return (ownEngine ??= engineScript(payload));
}

/** The package's functions on the page's thread, started. */
export async function startedApi() {
  // Each of these takes a few milliseconds the first time, so the page draws in between.
  await nextTask();
  await engine().compiled(shared);
  await nextTask();
  return engine().api();
}

/** Why a call has no answer: it ran past its time limit, and its worker was ended. */
export class TookTooLong extends Error {}

/** @template Service The class that `Service` names in a lab's worker.js, or the race's own session. */
export class Bridge {
  #name;
  /** @type {Promise<any> | undefined} */
  #service;
  /** @type {import("../../api/threads.js").Thread<any> | undefined} */
  #thread;

  /** @param {string} [name] The folder of the lab whose service it is. Without one, it is a race's session. */
  constructor(name) {
    this.#name = name;
  }

  /** Starts the service, and says whether it has a worker of its own. */
  async hasWorker() {
    await (this.#service ??= this.#start());
    return this.#thread !== undefined;
  }

  /**
   * Runs `work` on the service. If the worker dies or the engine crashes, the call fails with `WorkerEnded`,
   * and the next call starts afresh.
   * @template Result
   * @param {(service: Service) => Result} work It makes one call, whose result is awaited.
   * @param {number} [timeLimit] The milliseconds with no answer after which the worker is ended.
   * @returns {Promise<Awaited<Result>>}
   */
  async call(work, timeLimit) {
    const started = (this.#service ??= this.#start());
    const { service } = await started;
    if (started !== this.#service) throw new WorkerEnded("The engine was stopped");
    const thread = this.#thread;
    if (!thread) {
      // The pause lets the page draw between slices.
      await nextTask();
      return await work(service);
    }
    let isLate = false;
    const timer = timeLimit && setTimeout(() => ((isLate = true), thread.stop()), timeLimit);
    try {
      return await thread.guard(Promise.resolve(work(service)));
    } catch (error) {
      const hasCrashed = error instanceof Error && error.name === "RuntimeError";
      if (!(error instanceof WorkerEnded) && !hasCrashed) throw error;
      if (thread === this.#thread) this.stop();
      throw isLate ? new TookTooLong() : new WorkerEnded(/** @type {Error} */ (error).message);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Ends the worker, and frees all that the service holds. */
  stop() {
    if (!this.#thread) this.#service?.then(({ service }) => service.free()).catch(() => {});
    this.#thread?.stop();
    this.#thread = this.#service = undefined;
  }

  /** The service is wrapped, since awaiting a worker's proxy would call `then` on it. */
  async #start() {
    /** @type {import("../../api/threads.js").Thread<any> | undefined} */
    let thread;
    try {
      thread = this.#thread = startThread(`(${engineScript})().serve(${JSON.stringify(this.#name) ?? ""})`);
      shared = await thread.guard(thread.remote.start(shared ?? payload));
      return { service: thread.remote };
    } catch (error) {
      const wasStopped = thread && thread !== this.#thread;
      if (wasStopped || !(error instanceof WorkerEnded || error instanceof DOMException)) throw error;
      thread?.stop();
      this.#thread = undefined;
      return this.#startHere();
    }
  }

  async #startHere() {
    const service = await engine().createService(this.#name);
    await service.start(shared);
    return { service };
  }
}
