// A student's code that did not return. It stays in the experiment, and is not run again until they ask.

/** @import { Config } from "../../api/types.js" */

/** Code is stopped when a call that should take a moment has taken this many milliseconds. */
export const PATIENCE = 4000;

const EXCUSE = `function step() {
  throw "it ran for ${PATIENCE / 1000} seconds without returning, and was stopped. Is there an endless loop?";
}`;

/** @param {Config | undefined} config */
const rulesIn = (config) =>
  (config?.optimizers ?? []).flatMap((racer) => (racer.kind === "custom" && racer.code) || []);

export class EndlessCode {
  /** @type {Set<string>} */
  #stopped = new Set();

  /**
   * Whether a config has code that will run, and so must be watched.
   * @param {Config | undefined} config
   */
  isSuspect(config) {
    const hasChangedCode = !this.#stopped.size && config?.changes?.some(({ set }) => "code" in Object(set));
    return Boolean(hasChangedCode) || rulesIn(config).some((code) => !this.#stopped.has(code));
  }

  /**
   * Stops the code that is new since `before`, or if none is, all of it.
   * @param {Config} config
   * @param {Config} [before]
   */
  blame(config, before) {
    const running = rulesIn(config).filter((code) => !this.#stopped.has(code));
    const fresh = running.filter((code) => !rulesIn(before).includes(code));
    for (const code of fresh.length > 0 ? fresh : [...running, ""]) this.#stopped.add(code);
  }

  /** @param {string} code */
  forgive(code) {
    this.#stopped.delete(code);
  }

  /**
   * The config as it may be run: code that was stopped is replaced by code that says so.
   * @template {Config} Given
   * @param {Given} config
   * @returns {Given}
   */
  runnable(config) {
    if (this.#stopped.size === 0) return config;
    const optimizers = config.optimizers?.map((racer) =>
      racer.kind === "custom" && racer.code && this.#stopped.has(racer.code)
        ? { ...racer, code: EXCUSE }
        : racer,
    );
    return { ...config, optimizers, changes: config.changes?.filter(({ set }) => !("code" in Object(set))) };
  }
}
