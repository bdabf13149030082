// The experiment that is open: loading it, editing it, and undoing edits.

import { withOwnData } from "../../api/own-data.js";
import { WorkerEnded } from "../../api/threads.js";
import { hasCode } from "../../formats/experiment.js";
import { Bridge, TookTooLong } from "./bridge.js";
import { EndlessCode, PATIENCE } from "./endless-code.js";
import { Player } from "./player.js";

/** @import { Config, FullConfig } from "../../api/types.js" */
/** @import { Experiment } from "../../formats/experiment.js" */

const MOST_UNDOS = 100;

/**
 * @typedef {object} Host
 * @property {() => void} changed
 * @property {(type: "progress" | "finish" | "configchange") => void} announce
 */

export class Lab {
  /** @type {Experiment | undefined} Its config holds only what was chosen, so the rest follows the defaults. */
  experiment;
  /** @type {import("../../engine/session.js").Setup | undefined} */
  setup;
  /** What was last refused, or went wrong. */
  error = "";
  player;
  endless = new EndlessCode();

  #host;
  #bridge = new Bridge("session");
  /** @type {{ experiment: Experiment, time: number }[]} */
  #past = [];
  /** @type {Promise<boolean>} Edits wait their turn, so that each builds on the last. */
  #queue = Promise.resolve(true);
  #isClosed = false;
  #lastCrash = -Infinity;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    this.player = new Player({
      ...host,
      advance: (request) => this.call((session) => session.advance(request)),
      fail: (error) => this.#inTurn(() => this.#recover(error)),
    });
  }

  /**
   * The config with every default filled in.
   * @returns {FullConfig | undefined}
   */
  get config() {
    if (!this.setup || !this.experiment) return undefined;
    const { full } = this.setup;
    const given = this.experiment.config;
    const optimizers = full.optimizers.map((racer, index) => {
      const own = given.optimizers[index];
      return own.kind === "custom" && own.code ? { ...racer, code: own.code } : racer;
    });
    return withOwnData({ ...full, optimizers }, given);
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  /** Resolves once the edits made so far are done. */
  get settled() {
    return this.#queue;
  }

  /**
   * Calls the engine's session.
   * @template Result
   * @param {(session: import("../../engine/session.js").Session) => Result} work
   */
  async call(work, isWatched = this.endless.isSuspect(this.experiment?.config)) {
    if (this.#isClosed) throw new WorkerEnded("The lab was closed");
    return this.#bridge.call(work, isWatched ? PATIENCE : undefined);
  }

  /**
   * Opens an experiment at its start, and says whether it could. If not, the one that is open stays.
   * @param {Experiment} experiment
   * @param {{ followsDefaults?: boolean }} [options] Whether settings that equal their defaults follow them.
   */
  open(experiment, { followsDefaults = false } = {}) {
    return this.#inTurn(async () => {
      this.player.pause();
      await this.#record(() => this.#load(experiment, 0, followsDefaults));
    });
  }

  /**
   * Edits the config, and says whether the edit was taken.
   * @param {(config: Config) => Config} edit
   * @param {{ keepsTime?: boolean, length?: number | null }} [options] A length of null is the usual one.
   */
  edit(edit, { keepsTime = false, length } = {}) {
    return this.#inTurn(async () => {
      const { experiment, player } = this;
      if (!experiment) return;
      const edited = { ...experiment, config: edit(experiment.config) };
      if (length !== undefined) edited.length = length ?? undefined;
      // A reader who has seen the end wants to see how the edit changes it, if that is quick.
      const showsEnd = player.time >= player.length && !this.setup?.about.costlyScore;
      await this.#record(() => this.#load(edited, keepsTime || showsEnd ? player.time : 0));
    });
  }

  /**
   * Changes a racer's settings from its present iteration on.
   * @param {number} racer
   * @param {Record<string, unknown>} set
   */
  changeMidRun(racer, set) {
    return this.#inTurn(async () => {
      const { experiment, setup, player } = this;
      if (!experiment || !setup || !player.frame) return;
      const change = { racer, iteration: player.frame.runs[racer].iteration, set };
      await this.#record(async () => {
        const full = await this.call((session) => session.change(change));
        this.setup = { ...setup, full };
        this.experiment = { ...experiment, config: { ...experiment.config, changes: full.changes } };
        await player.show({});
      });
    });
  }

  undo() {
    return this.#inTurn(async () => {
      const last = this.#past.at(-1);
      if (!last) return;
      this.player.pause();
      await this.#load(last.experiment, last.time);
      this.#past.pop();
      this.#host.announce("configchange");
    });
  }

  /** @param {number} count */
  step(count) {
    return this.#inTurn(async () => {
      const { player } = this;
      player.pause();
      const time = await this.call((session) => session.timeAfter(player.time, count));
      player.length = Math.max(player.length, time);
      await player.seek(time);
    });
  }

  /** Ends the worker. The experiment is kept. */
  close() {
    this.#isClosed = true;
    this.player.halt();
    this.#bridge.stop();
  }

  /** Lets a closed lab start a worker again. */
  allowWork() {
    this.#isClosed = false;
  }

  /** Starts a new worker on the experiment, at the time that it had. */
  reopen() {
    return this.#inTurn(async () => this.experiment && this.#load(this.experiment, this.player.time));
  }

  /**
   * @param {() => Promise<unknown>} task
   * @returns {Promise<boolean>} whether it succeeded
   */
  #inTurn(task) {
    const attempt = async () => {
      try {
        await task();
        this.error = "";
      } catch (error) {
        if (!this.#isClosed) this.error = /** @type {Error} */ (error).message;
        return false;
      } finally {
        this.#host.changed();
      }
      return true;
    };
    return (this.#queue = this.#queue.then(attempt));
  }

  /** @param {() => Promise<unknown>} edit */
  async #record(edit) {
    const [experiment, time] = [this.experiment, this.player.time];
    await edit();
    if (experiment) this.#past = [...this.#past.slice(1 - MOST_UNDOS), { experiment, time }];
    this.#host.announce("configchange");
  }

  /**
   * @param {Experiment} experiment
   * @param {number} time
   * @returns {Promise<void>}
   */
  async #load(experiment, time, followsDefaults = false, isRetry = false) {
    const { config } = experiment;
    if (config?.problem?.kind === "function")
      throw new Error('problem.kind is "function", which only the API can run');
    if (hasCode(config) && !(await this.#bridge.hasWorker())) {
      throw new Error("This page forbids workers, so your own code cannot run here: nothing could stop it.");
    }
    let loaded;
    try {
      const [request, runnable] = [this.player.request(time), this.endless.runnable(config)];
      loaded = await this.call((session) => session.load(runnable, request), this.endless.isSuspect(config));
    } catch (error) {
      if (error instanceof TookTooLong) this.endless.blame(config, this.experiment?.config);
      else if (isRetry || !(error instanceof WorkerEnded)) throw error;
      return this.#load(experiment, time, followsDefaults, true);
    }
    const { setup, frame } = loaded;
    const kept = followsDefaults && !hasCode(config) ? withOwnData(setup.leanConfig, config) : config;
    this.setup = setup;
    this.experiment = { ...experiment, config: { ...kept, seed: setup.full.seed } };
    this.player.length = Math.max(experiment.length ?? setup.usualLength, time);
    this.player.restart(frame, time);
  }

  /**
   * Puts the experiment on a new worker if the old one is gone, unless that has just been tried.
   * @param {unknown} error
   */
  async #recover(error) {
    const { experiment } = this;
    if (!experiment || !(error instanceof TookTooLong || error instanceof WorkerEnded)) throw error;
    if (error instanceof TookTooLong) this.endless.blame(experiment.config);
    else if (performance.now() - this.#lastCrash < 2000)
      throw new Error(`The engine stopped: ${error.message}`);
    this.#lastCrash = performance.now();
    await this.#load(experiment, this.player.time);
  }
}
