// The study and the tuning of the open race.

import { Bridge, TookTooLong, startedApi } from "./bridge.js";
import { ENDLESS, TIME_LIMIT, runWatched } from "./endless-code.js";
import { Job } from "./job.js";

/** @import { StudyResult, TuneResult } from "../../api/study.js" */
/** @import { FullConfig } from "../../api/types.js" */
/** @import { Runner } from "./runner.js" */

/** With own code, work is stopped once it has been silent for as long as this many whole races take. */
const SILENT_RACES = 20;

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
 * @param {{ realizations?: number }} options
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
  /** @type {{ config: unknown, result: StudyResult }[]} Whole studies of the last two set-ups, the newest last. */
  #finished = [];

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

  /** The last whole study of another set-up, if its figures mean what the present ones do. */
  get baseline() {
    const { result } = this.study;
    const earlier = this.#finished.findLast(({ config }) => config !== this.#runner.config)?.result;
    const meaning = (/** @type {StudyResult} */ { score, clock, goal, times }) =>
      [score, clock, goal, times.at(-1)].join();
    return result && earlier && meaning(result) === meaning(earlier) ? earlier : undefined;
  }

  /**
   * @param {number} realizations
   * @param {"start" | "ensure"} [how] "ensure" leaves a study of this race alone, even a cancelled one.
   */
  runStudy(realizations, how = "start") {
    const { config } = this.#runner;
    if (how === "start") this.wasCancelled = false;
    this.#study[how](this.#inputs, async (signal, report) => {
      const result = await repeatRace("study", this.#runner, { realizations })(signal, report);
      const other = this.#finished.filter((earlier) => earlier.config !== config).slice(-1);
      if (!result.cancelled) this.#finished = [...other, { config, result }];
      return result;
    });
  }

  runTuning() {
    this.#tuning.start(this.#tuningInputs, repeatRace("tune", this.#runner, {}));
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
