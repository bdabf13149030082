// Spreads the trials of a study over workers.

import source from "#built/trial-worker";
import { bindings, compiled, engineBytes } from "./init.js";
import { WorkerEnded, coreCount, startThread } from "./threads.js";

/** @import { TrialPlan, TrialResult, TuningJob } from "#wasm" */
/** @import { Config } from "./types.js" */

/** @typedef {number | TuningJob} Job The number of a realization, or a job of tuning. */
/** @typedef {{ run(job: Job): Promise<TrialResult[]>, stop(): void }} JobRunner Runs one job at a time. */

/** More than this many are used only when asked for, since each holds its own images. */
const USUAL_MOST = 8;
/** Fewer workers start if together they could take more bytes than this. */
const MOST_BYTES = 2 ** 31;

export class Pool {
  /** @type {JobRunner[]} */
  #runners = [];
  #isStopped = false;

  /**
   * Uses the caller's thread when asked for 0 workers, for a `function` problem, and where workers are forbidden.
   * @param {Config} config
   * @param {TrialPlan} plan
   * @param {{ workers?: number, jobs: number }} options
   */
  async start(config, plan, { workers = Math.min(coreCount(), USUAL_MOST), jobs }) {
    // This thread has just built the problem once, so no worker needs much more memory than it has.
    const affordable = Math.max(1, Math.floor(MOST_BYTES / engineBytes()));
    const count = config.problem.kind === "function" ? 0 : Math.min(workers, jobs, affordable);
    try {
      await Promise.all(Array.from({ length: count }, () => this.#addWorker(config, plan)));
    } catch (error) {
      if (!(error instanceof WorkerEnded || error instanceof DOMException)) throw error;
      for (const runner of this.#runners.splice(0)) runner.stop();
    }
    if (this.#runners.length === 0 && !this.#isStopped) this.#runners.push(ownThread(config, plan));
  }

  /**
   * Runs the jobs, and hands over each result as it comes. It returns early if the pool is stopped.
   * @param {Job[]} jobs
   * @param {(index: number, trial: TrialResult[]) => void} onResult
   */
  async run(jobs, onResult) {
    const queue = jobs.entries();
    const drain = async (/** @type {JobRunner} */ runner) => {
      for (const [index, job] of queue) {
        const trial = await runner.run(job);
        if (this.#isStopped) return;
        onResult(index, trial);
      }
    };
    // Each runner is kept two jobs deep, so that it does not wait for this thread between them.
    await Promise.all([...this.#runners, ...this.#runners].map(drain)).catch((error) => {
      if (!this.#isStopped) throw error;
    });
  }

  stop() {
    this.#isStopped = true;
    for (const runner of this.#runners.splice(0)) runner.stop();
  }

  /**
   * Adds a runner with a worker. If that dies it is replaced, once, and its jobs are run again.
   * @param {Config} config
   * @param {TrialPlan} plan
   */
  async #addWorker(config, plan) {
    const first = startWorker(config, plan);
    let worker = first;
    /** @type {JobRunner["run"]} */
    const run = async (job) => {
      const tried = worker;
      try {
        return await tried.run(job);
      } catch (error) {
        if (!(error instanceof WorkerEnded) || tried !== first || this.#isStopped) throw error;
        first.stop();
        if (worker === first) worker = startWorker(config, plan);
        return run(job);
      }
    };
    this.#runners.push({ run, stop: () => worker.stop() });
    await first.started;
  }
}

/**
 * @param {Config} config
 * @param {TrialPlan} plan
 * @returns {JobRunner & { started: Promise<unknown> }}
 */
function startWorker(config, plan) {
  /** @type {import("./threads.js").Thread<typeof import("./trials.js").trials>} */
  const { remote, guard, stop } = startThread(source());
  const started = guard(compiled().then((module) => remote.start(module, config, plan)));
  return { started, stop, run: (job) => guard(started.then(() => remote.run(job))) };
}

/**
 * @param {Config} config
 * @param {TrialPlan} plan
 * @returns {JobRunner}
 */
function ownThread(config, plan) {
  const runner = new (bindings().TrialRunner)(config, plan);
  let isStopped = false;
  return {
    async run(job) {
      // The pause lets the page answer, and lets a signal arrive.
      await new Promise((resolve) => setTimeout(resolve));
      return isStopped ? [] : runner.run(job);
    },
    stop() {
      isStopped = true;
      runner.free();
    },
  };
}
