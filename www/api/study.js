import { bindings, init } from "./init.js";
import { withOwnData, withPlainImages } from "./own-data.js";
import { Pool } from "./pool.js";

/** @import { Config, FullConfig, Tuned } from "./types.js" */

/** @typedef {import("#wasm").Summary & { config: FullConfig, cancelled: boolean }} StudyResult */

/**
 * @typedef {object} TuneResult
 * @property {FullConfig} config The config with the best steps put in.
 * @property {Tuned[]} racers
 * @property {number} done Jobs finished.
 * @property {number} total Jobs planned so far. It grows when the grid is widened.
 * @property {boolean} cancelled
 */

/**
 * @template Result
 * @typedef {object} Options
 * @property {number} [realizations] How many seeds to run.
 * @property {number} [length] How long each run is, on the config's clock.
 * @property {number | null} [goal] A run has converged once its first score stays under this.
 * @property {number} [workers] How many workers to use; 0 for the caller's thread. The result is the same.
 * @property {(soFar: Result) => void} [onProgress] Gets the result so far, a few times a second and at the end.
 * @property {AbortSignal} [signal] Stops the work at once. The promise then resolves with what is done.
 */

/**
 * @typedef {object} TuneOptions
 * @property {"reached" | "converged"} [rankBy] A study's `medianReached`, which is the default, or the mean time to
 *   converge, a failure counting as twice the run.
 * @property {boolean} [heldOutSeeds] Whether to search on seeds that no study uses, so that a later study is unbiased.
 */

/** Results so far take time to summarize, so reports are at least this many milliseconds apart. */
const REPORT_GAP = 80;
/** After a slow report, the next waits this many times as long as it took, so that most time goes to the runs. */
const REPORT_BACKOFF = 10;
const MOST_WORKERS = 64;

/**
 * Runs `work` with a pool, reports progress, and cleans up however it ends.
 * @template Result
 * @param {Options<Result>} options
 * @param {() => Result} resultSoFar
 * @param {(pool: Pool, report: () => void) => Promise<void>} work
 */
async function supervise({ onProgress, signal }, resultSoFar, work) {
  const pool = new Pool();
  const stop = () => pool.stop();
  let due = 0;
  const report = () => {
    const began = performance.now();
    if (!onProgress || began < due) return;
    onProgress(resultSoFar());
    due = performance.now() + Math.max(REPORT_GAP, REPORT_BACKOFF * (performance.now() - began));
  };
  signal?.addEventListener("abort", stop);
  try {
    if (!signal?.aborted) await work(pool, report);
  } finally {
    signal?.removeEventListener("abort", stop);
    stop();
  }
  const result = resultSoFar();
  onProgress?.(result);
  return result;
}

/**
 * Checks the options that are for this side, and returns those that the engine checks.
 * @param {Options<any>} options
 */
function forEngine(options) {
  if (Object(options) !== options) throw new Error(`options is ${options}, but must be an object`);
  const { workers, onProgress, signal, ...rest } = options;
  const refusal = (/** @type {keyof Options<any>} */ key, /** @type {string} */ allowed) =>
    new Error(`options.${key} is ${String(options[key])}, but must be ${allowed}`);
  if (workers !== undefined && !(Number.isInteger(workers) && workers >= 0 && workers <= MOST_WORKERS)) {
    throw refusal("workers", `a whole number from 0 to ${MOST_WORKERS}`);
  }
  if (onProgress && typeof onProgress !== "function") throw refusal("onProgress", "a function");
  if (signal && !signal.addEventListener) throw refusal("signal", "an AbortSignal");
  return rest;
}

/**
 * Runs a race on many seeds: the config's, and those after it.
 * A curve has 201 evenly spaced points, and with a goal also early ones that are 2% apart. A costly score has 21.
 * A run that has stopped keeps its last score. Standard deviations have the divisor n − 1.
 * @param {Config} config
 * @param {Options<StudyResult>} [options]
 * @returns {Promise<StudyResult>}
 */
export async function study(config, options = {}) {
  await init();
  const planner = new (bindings().StudyPlanner)(withPlainImages(config), forEngine(options));
  const full = withOwnData(planner.config(), config);
  const jobs = Array.from({ length: planner.realizations() }, (_, realization) => realization);
  const resultSoFar = () => {
    const summary = planner.summary();
    return {
      ...summary,
      config: full,
      cancelled: Boolean(options.signal?.aborted) && summary.done < jobs.length,
    };
  };
  return supervise(options, resultSoFar, async (pool, report) => {
    await pool.start(withPlainImages(full), planner.plan(), {
      workers: options.workers,
      jobs: jobs.length,
    });
    await pool.run(jobs, (index, trial) => {
      planner.record(index, trial);
      report();
    });
  }).finally(() => planner.free());
}

/**
 * Finds a step size for each racer, with the same budget for all. Each step is ranked by the figure that its study gives.
 * @param {Config} config
 * @param {Options<TuneResult> & TuneOptions} [options]
 * @returns {Promise<TuneResult>}
 */
export async function tune(config, options = {}) {
  await init();
  const planner = new (bindings().TuningPlanner)(withPlainImages(config), forEngine(options));
  const full = withOwnData(planner.config(), config);
  const progress = { done: 0, total: 0 };
  const resultSoFar = () => {
    const racers = planner.results();
    const optimizers = full.optimizers.map((racer, index) => ({
      ...racer,
      stepSize: racers[index].stepSize,
    }));
    return {
      config: { ...full, optimizers },
      racers,
      ...progress,
      cancelled: Boolean(options.signal?.aborted),
    };
  };
  return supervise(options, resultSoFar, async (pool, report) => {
    let jobs = planner.nextRound();
    await pool.start(withPlainImages(full), planner.plan(), {
      workers: options.workers,
      jobs: jobs.length,
    });
    for (; jobs.length > 0; jobs = planner.nextRound()) {
      progress.total += jobs.length;
      await pool.run(jobs, (index, trial) => {
        planner.record(index, trial);
        progress.done++;
        report();
      });
      if (options.signal?.aborted) return;
    }
  }).finally(() => planner.free());
}
