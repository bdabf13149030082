// A student's code that did not return. It stays in the experiment, and is not run again until they ask.

import { withCode, withoutRacers } from "../../formats/config.js";
import { Bridge, TookTooLong } from "./bridge.js";

/** @import { Config } from "../../api/types.js" */
/** @import { Session } from "../../engine/session.js" */

/** Code is stopped when a call that should take a moment has taken this many milliseconds. */
export const TIME_LIMIT = 4000;

export const ENDLESS = `it ran for ${TIME_LIMIT / 1000} seconds without returning. Is there an endless loop?`;
const TIMEOUT_STUB = `function step() { throw ${JSON.stringify(ENDLESS)}; }`;

/**
 * The code that a racer runs, at the start and after its mid-run changes.
 * @param {Config} config
 * @param {number} racer
 * @returns {string[]}
 */
function codeOf({ optimizers, changes = [] }, racer) {
  const sets = changes.filter((change) => change.racer === racer).map(({ set }) => set);
  return /** @type {any[]} */ ([optimizers[racer], ...sets]).flatMap((holder) => holder?.code ?? []);
}

/**
 * Runs a race to a time, a slice a call, so that each call can be held to the time limit.
 * @param {Bridge<Session>} bridge
 * @param {Config} config
 * @param {number} time
 * @param {AbortSignal} [signal]
 */
export async function runWatched(bridge, config, time, signal) {
  await bridge.call((session) => session.begin(config), TIME_LIMIT);
  while (!(await bridge.call((session) => session.runTowards(time), TIME_LIMIT))) signal?.throwIfAborted();
}

export class EndlessCode {
  /** @type {Set<string>} */
  #disabled = new Set();

  /**
   * @param {Config} config
   * @param {number} racer
   */
  isDisabled(config, racer) {
    return codeOf(config, racer).some((code) => this.#disabled.has(code));
  }

  /**
   * The racers whose own code will run, and so must be watched.
   * @param {Config | undefined} config
   */
  watched(config) {
    const racers = [...(config?.optimizers?.keys() ?? [])];
    return racers.filter(
      (racer) => config && codeOf(config, racer).length > 0 && !this.isDisabled(config, racer),
    );
  }

  /**
   * Finds which code ran past the limit on the way to a time, by running each racer alone, and disables it.
   * @param {Config} config
   * @param {number} time
   */
  async disableCulprits(config, time) {
    const suspects = this.watched(config);
    /** @type {Bridge<Session>} */
    const bridge = new Bridge();
    const culprits = [];
    for (const racer of suspects.length > 1 ? suspects : []) {
      const alone = withoutRacers(config, (_, index) => index !== racer);
      const failure = await runWatched(bridge, alone, time).catch((error) => error);
      if (failure instanceof TookTooLong) culprits.push(racer);
    }
    bridge.stop();
    for (const racer of culprits.length > 0 ? culprits : suspects)
      for (const code of codeOf(config, racer)) this.#disabled.add(code);
  }

  /** @param {string} code */
  enable(code) {
    this.#disabled.delete(code);
  }

  /**
   * The config as it may be run: disabled code is replaced by code that says why.
   * @template {Config} Given
   * @param {Given} config
   * @returns {Given}
   */
  runnable(config) {
    if (this.#disabled.size === 0) return config;
    return withCode(config, (code) => (this.#disabled.has(code) ? TIMEOUT_STUB : code));
  }
}
