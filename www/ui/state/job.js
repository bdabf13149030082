// Work that takes a while, such as a study. Its result carries the inputs that made it, and shows only for those.

/**
 * @template Result
 * @typedef {(signal: AbortSignal, report: (soFar: Result) => void) => Promise<Result>} Work
 */

/**
 * @template Result
 * @typedef {{ result?: Result, error: string, isRunning: boolean }} JobState
 */

/** @type {(a: unknown[] | undefined, b: unknown[]) => boolean} */
const areSame = (a, b) => a?.length === b.length && b.every((input, index) => Object.is(input, a[index]));

/** @template Result */
export class Job {
  /** @type {Result | undefined} The newest result, of whatever inputs, for a picture that must not blink in a drag. */
  newest;

  #changed;
  /** @type {(JobState<Result> & { inputs?: unknown[], stopper: AbortController }) | undefined} */
  #run;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /**
   * How the work on these inputs stands. Inputs are compared by identity.
   * @param {unknown[]} inputs
   * @returns {JobState<Result>}
   */
  stateFor(inputs) {
    return this.#run && areSame(this.#run.inputs, inputs) ? this.#run : { error: "", isRunning: false };
  }

  /**
   * Cancels any earlier work, and starts this. It resolves when this is over, and never rejects.
   * @param {unknown[]} inputs
   * @param {Work<Result>} work
   */
  async start(inputs, work) {
    this.cancel();
    const stopper = new AbortController();
    this.#run = { inputs, stopper, error: "", isRunning: true };
    const run = this.#run;
    const report = (/** @type {Result} */ result) => {
      // A worker's progress comes by another channel than its answer, and so can come after it.
      if (!run.isRunning) return;
      run.result = result;
      if (run === this.#run) this.newest = result;
      this.#changed();
    };
    this.#changed();
    try {
      report(await work(stopper.signal, report));
    } catch (error) {
      if (!stopper.signal.aborted) run.error = /** @type {Error} */ (error).message;
    }
    run.isRunning = false;
    this.#changed();
  }

  /**
   * For a view to call each time that it is drawn: starts the work unless it has been started on these inputs.
   * Earlier work is cancelled and must end first, so that requests never pile up.
   * @param {unknown[]} inputs
   * @param {Work<Result>} work
   */
  ensure(inputs, work) {
    const run = this.#run;
    if (areSame(run?.inputs, inputs)) return this.stateFor(inputs);
    if (run?.isRunning) {
      // It will end unfinished, so it must not count as the work on its inputs if those come back.
      run.inputs = undefined;
      this.cancel();
    } else this.start(inputs, work);
    return this.stateFor(inputs);
  }

  /** Asks the work to stop. What it has reported stays. */
  cancel() {
    this.#run?.stopper.abort();
  }

  /** Stops the work, and forgets it. */
  close() {
    this.cancel();
    this.#run = this.newest = undefined;
  }
}
