// The study and the tuning of the open race.

import { differences } from "../../formats/homework.js";
import { Bridge, TookTooLong, startedApi } from "./bridge.js";
import { ENDLESS, TIME_LIMIT, runWatched } from "./endless-code.js";
import { Job } from "./job.js";

/** @import { StudyResult, TuneResult } from "../../api/study.js" */
/** @import { FullConfig } from "../../api/types.js" */
/** @import { Runner } from "./runner.js" */

/** @typedef {{ realizations: number, goal: number | null }} StudyOptions */

/** With own code, work is stopped once it has been silent for as long as this many whole races take. */
const SILENT_RACES = 20;

/**
 * Whether two studies measure the same thing: one score, on the same data and from the same start, over as many runs.
 * Only the racers, and the problem's numbers and switches, may differ.
 * @param {StudyResult} a
 * @param {StudyResult} b
 */
function areComparable(a, b) {
  const meaning = (/** @type {StudyResult} */ { score, clock, goal, times, done, racers }) =>
    [score, clock, goal, times.at(-1), done, racers[0].curve.median[0]].join();
  const isData = (/** @type {unknown} */ value) => typeof value === "string" || value instanceof Object;
  const changesData = () =>
    differences(a.config, b.config, []).some(
      ({ owner, from, to }) => owner === "problem" && [from, to].some(isData),
    );
  return meaning(a) === meaning(b) && !changesData();
}

/**
 * Runs one race with the user's code under the time limit, and gives the milliseconds that it took.
 * @param {FullConfig} config
 * @param {number} length
 * @param {AbortSignal} signal
 */
async function timeOneRace(config, length, signal) {
  /** @type {Bridge<import("../../engine/session.js").Session>} */
  const bridge = new Bridge();
  const began = performance.now();
  signal.addEventListener("abort", () => bridge.stop());
  await runWatched(bridge, config, length, signal).finally(() => bridge.stop());
  return performance.now() - began;
}

/**
 * Calls the API's `study` or `tune` on the running race. Own code that never returns ends it with a message.
 * @param {"study" | "tune"} name
 * @param {Runner} runner
 * @param {StudyOptions} options
 * @returns {import("./job.js").Work<any>}
 */
const repeatRace =
  (name, { config: given, endless, player: { length } }, options) =>
  async (signal, report) => {
    const config = endless.runnable(/** @type {FullConfig} */ (given));
    const api = await startedApi();
    const stopper = new AbortController();
    signal.throwIfAborted();
    signal.addEventListener("abort", () => stopper.abort());
    let timer = 0;
    try {
      const isWatched = endless.watched(given).length > 0;
      const silence = isWatched && TIME_LIMIT + SILENT_RACES * (await timeOneRace(config, length, signal));
      const watch = () => {
        clearTimeout(timer);
        if (silence) timer = Number(setTimeout(() => stopper.abort(), silence));
      };
      watch();
      const onProgress = (/** @type {unknown} */ soFar) => (watch(), report(soFar));
      const result = await api[name](config, { ...options, length, onProgress, signal: stopper.signal });
      if (result.cancelled && !signal.aborted) throw new TookTooLong();
      return result;
    } catch (error) {
      throw error instanceof TookTooLong ? new Error(`Your code was stopped: ${ENDLESS}`) : error;
    } finally {
      clearTimeout(timer);
    }
  };

export class Studies {
  /** Whether the reader cancelled the last study, so that none should start by itself. */
  wasCancelled = false;

  #runner;
  /** @type {Job<StudyResult>} */
  #study;
  /** @type {Job<TuneResult>} */
  #tuning;
  /** @type {StudyResult[]} Whole studies of the last two races that differ, the newest last. */
  #finished = [];
  /** @type {import("../../formats/homework.js").Difference[]} How those two differ. */
  #changes = [];

  /**
   * @param {Runner} runner
   * @param {() => void} changed
   */
  constructor(runner, changed) {
    this.#runner = runner;
    this.#study = new Job(changed);
    this.#tuning = new Job(changed);
  }

  get #inputs() {
    return [this.#runner.config, this.#runner.player.length];
  }

  /** A tuning tries steps of its own, so it holds whatever the racers' steps are. */
  get #tuningInputs() {
    const { config, setup, player } = this.#runner;
    const withoutSteps = JSON.stringify(setup?.config, (key, value) =>
      key === "stepSize" ? undefined : value,
    );
    // The engine's copy of the config leaves out the user's own data, which is compared by identity.
    const ownData = Object.entries(config?.problem ?? {})
      .filter(([key, part]) => part !== Reflect.get(setup?.config.problem ?? {}, key))
      .map(([, part]) => part);
    return [withoutSteps, player.length, ...ownData];
  }

  get study() {
    return this.#study.stateFor(this.#inputs);
  }

  get tuning() {
    return this.#tuning.stateFor(this.#tuningInputs);
  }

  /** The last study, of whatever set-up. */
  get newestStudy() {
    return this.#study.newest;
  }

  /** The whole study before the present one, and what has changed since, if their figures can be compared. */
  get baseline() {
    const [earlier, latest] = this.#finished;
    return latest && latest === this.study.result ? { earlier, changes: this.#changes } : undefined;
  }

  /**
   * @param {StudyOptions} options
   * @param {"start" | "ensure"} [how] "ensure" leaves a study of this race alone, even a cancelled one.
   */
  runStudy(options, how = "start") {
    if (how === "start") this.wasCancelled = false;
    this.#study[how](this.#inputs, async (signal, report) => {
      const result = await repeatRace("study", this.#runner, options)(signal, report);
      if (!result.cancelled) this.#remember(result);
      return result;
    });
  }

  /** @param {StudyOptions} options Each step gets the study that they describe. */
  runTuning(options) {
    this.#tuning.start(this.#tuningInputs, repeatRace("tune", this.#runner, options));
  }

  /** @param {StudyResult} result */
  #remember(result) {
    const since = (/** @type {StudyResult} */ earlier) => differences(earlier.config, result.config, []);
    const earlier = this.#finished.findLast((other) => since(other).length > 0);
    this.#finished = earlier && areComparable(earlier, result) ? [earlier, result] : [result];
    this.#changes = earlier ? since(earlier) : [];
  }

  cancelStudy() {
    this.wasCancelled = true;
    this.#study.cancel();
  }

  cancelTuning() {
    this.#tuning.cancel();
  }

  /** Stops work on a race that is no longer the open one. */
  cancelStale() {
    if (!this.study.isRunning) this.#study.cancel();
    if (!this.tuning.isRunning) this.#tuning.cancel();
  }

  close() {
    this.#study.close();
    this.#tuning.close();
    this.#finished = [];
  }
}
