// What a worker does to run the trials of a study.

import instantiate, { TrialRunner } from "#wasm";

/** @import { TrialPlan } from "#wasm" */
/** @import { Config } from "./types.js" */

/** @type {TrialRunner} */
let runner;

export const trials = {
  /**
   * @param {WebAssembly.Module} module
   * @param {Config} config
   * @param {TrialPlan} plan
   */
  async start(module, config, plan) {
    await instantiate({ module_or_path: module });
    runner = new TrialRunner(config, plan);
  },

  /** @param {import("./pool.js").Job} job */
  run: (job) => runner.run(job),
};
