// Runs the open experiment's race in a worker, and puts it on a new one if that dies or its code never returns.

import { withOwnDataAndCode } from "../../api/own-data.js";
import { WorkerEnded } from "../../api/threads.js";
import { codeIn, withProblem } from "../../formats/config.js";
import { Bridge, TookTooLong } from "./bridge.js";
import { EndlessCode, TIME_LIMIT } from "./endless-code.js";
import { Player } from "./player.js";

/** @import { Config, FullConfig } from "../../api/types.js" */
/** @import { Session, Setup, ViewRequest } from "../../engine/session.js" */
/** @typedef {{ config: Config, length?: number }} Plan A race, and where its timeline ends if not as usual. */

/** A worker that dies again within this many milliseconds would only do so once more. */
const CRASH_GAP = 2000;

/**
 * @typedef {object} Host
 * @property {() => void} changed
 * @property {(type: "progress" | "finish") => void} announce
 * @property {() => ViewRequest} view What the reader has chosen to see.
 * @property {(task: () => Promise<unknown>) => Promise<boolean>} inTurn Runs a task between the user's actions.
 */

export class Runner {
  /** @type {Setup | undefined} */
  setup;
  /** @type {FullConfig | undefined} The running config, with every default filled in. */
  config;
  player;
  endless = new EndlessCode();

  #host;
  /** @type {Bridge<Session>} */
  #bridge = new Bridge();
  /** @type {Plan | undefined} */
  #plan;
  #isClosed = false;
  /** Whether the worker that held the race has ended. Any call may end it, and the next frame then recovers. */
  #isRaceLost = false;
  #lastCrash = -Infinity;
  #interruptions = 0;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    this.player = new Player({
      ...host,
      advance: async (time, isPlaying) => {
        if (this.#isRaceLost) throw new WorkerEnded("The race's worker has ended");
        return this.call((session) => session.advance({ time, isPlaying, view: host.view() }));
      },
      fail: (error, time) => host.inTurn(() => this.#recover(error, time)),
    });
  }

  /**
   * Calls the race's session. While the user's code can run, the call has a time limit.
   * If the worker that held the race has ended, a new one is first brought to the frame that shows.
   * @template Result
   * @param {(session: Session) => Result} work
   * @param {boolean} [isWatched]
   */
  async call(work, isWatched) {
    if (this.#isRaceLost && this.#plan) {
      const [config, time] = [this.endless.runnable(this.#plan.config), this.player.frame?.time ?? 0];
      await this.#send((session) => session.beginIfEmpty(config));
      while (this.#isRaceLost && !(await this.#send((session) => session.runTowards(time))));
    }
    return this.#send(work, isWatched);
  }

  /**
   * Sets up a race at a time, or at its end if that is sooner. If it is refused, the one that runs stays.
   * @param {Plan} plan
   * @param {{ time: number, view: ViewRequest, isPlain?: boolean }} how `isPlain` asks for a refusal in the page's words.
   * @returns {Promise<{ full: FullConfig, lean: Config, show: () => void }>}
   */
  async load(plan, { time, view, isPlain = false }, isRetry = false) {
    const { config, length } = plan;
    const interruptions = this.#interruptions;
    if (config?.problem?.kind === "function")
      throw new Error('problem.kind is "function", which only the API can run');
    if (codeIn(config).length > 0 && !(await this.#bridge.hasWorker()))
      throw new Error("This page forbids workers, so your own code cannot run here: nothing could stop it.");
    try {
      const request = { time, isPlaying: this.player.isPlaying, view };
      const runnable = this.endless.runnable(config);
      const { setup, frame } = await this.#send(
        (session) => session.load(runnable, request, { length, isPlain }),
        this.endless.watched(config).length > 0,
      );
      // The engine ran a stub in place of any disabled code, and does not send the user's data back.
      const full = withOwnDataAndCode(setup.config, config);
      const lean = withOwnDataAndCode(setup.leanConfig, config);
      const show = () => {
        this.#isRaceLost = false;
        this.setup = setup;
        this.config = full;
        this.#plan = { config: full, length };
        this.player.length = length ?? setup.usualLength;
        this.player.restart(frame, Math.min(time, this.player.length));
      };
      return { full, lean, show };
    } catch (error) {
      if (error instanceof TookTooLong)
        await this.endless.disableCulprits(config, Math.min(time, length ?? time));
      else if (isRetry || interruptions !== this.#interruptions || !(error instanceof WorkerEnded))
        throw error;
      return this.load(plan, { time, view, isPlain }, true);
    }
  }

  /**
   * A config with some of its problem's settings replaced, and those that depend on them put right.
   * @param {Config} config
   * @param {Record<string, unknown>} set
   * @returns {Promise<Config>}
   */
  async withProblemSettings(config, set) {
    // The user's data would come back from the worker as a copy, so an empty object is sent in its place.
    const isOwn = (/** @type {[string, unknown]} */ [, value]) =>
      value instanceof Object && !Array.isArray(value);
    const withoutOwnData = (/** @type {object} */ settings) =>
      Object.fromEntries(Object.entries(settings).map((entry) => (isOwn(entry) ? [entry[0], {}] : entry)));
    const problem = /** @type {Config["problem"]} */ (withoutOwnData(config.problem));
    const edited = await this.#send((session) => session.editProblem(problem, withoutOwnData(set)));
    const own = Object.entries({ ...config.problem, ...set }).filter(
      (entry) => isOwn(entry) && entry[0] in edited,
    );
    return withProblem(config, { ...edited, ...Object.fromEntries(own) }, Object.keys(set));
  }

  /** @param {number} count */
  step(count) {
    return this.#host.inTurn(async () => {
      const { player } = this;
      player.pause();
      const time = await this.call((session) => session.timeAfter(player.time, count));
      player.length = Math.max(player.length, time);
      await player.seek(time);
    });
  }

  /** Ends the worker, so that the edit which it is working on is refused. The race that shows stays. */
  async interrupt() {
    if (!(await this.#bridge.hasWorker())) return;
    this.#interruptions++;
    this.#lastCrash = -Infinity;
    this.#isRaceLost = true;
    this.player.halt();
    this.#bridge.stop();
  }

  /** Ends the worker. */
  close() {
    this.#isClosed = true;
    this.player.halt();
    this.#bridge.stop();
  }

  /** Lets a closed runner start a worker again. */
  allowWork() {
    this.#isClosed = false;
  }

  /** Sets up the race that was running again, on a new worker if the old one is gone. */
  async reload(time = this.player.time) {
    if (!this.#plan) return;
    const plan = { ...this.#plan, length: this.player.length };
    (await this.load(plan, { time, view: this.#host.view() })).show();
  }

  /**
   * @template Result
   * @param {(session: Session) => Result} work
   */
  async #send(work, isWatched = this.endless.watched(this.#plan?.config).length > 0) {
    if (this.#isClosed) throw new WorkerEnded("The race was closed");
    try {
      return await this.#bridge.call(work, isWatched ? TIME_LIMIT : undefined);
    } catch (error) {
      if (error instanceof WorkerEnded || error instanceof TookTooLong) this.#isRaceLost = true;
      throw error;
    }
  }

  /**
   * @param {unknown} error
   * @param {number} time Where the race was going.
   */
  async #recover(error, time) {
    if (this.#isClosed || !this.#plan) return;
    // An edit that was waiting its turn may have set up the race on a new worker already.
    if (error instanceof WorkerEnded && !this.#isRaceLost) return;
    if (error instanceof TookTooLong) await this.endless.disableCulprits(this.#plan.config, time);
    else if (!(error instanceof WorkerEnded)) throw error;
    else if (performance.now() - this.#lastCrash < CRASH_GAP)
      throw new Error(`The engine stopped: ${error.message}`);
    this.#lastCrash = performance.now();
    await this.reload(time);
  }
}
