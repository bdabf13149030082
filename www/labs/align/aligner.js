// "Align my images": the two files, the alignment, and the work under way. The pixels stay in a worker.

import { proxy } from "comlink";
import { Bridge } from "../../ui/state/bridge.js";
import { Viewport } from "./viewport.js";

/** @import { Alignment, Matrix, Model } from "../../api/align.js" */
/** @import { Desk, Facts } from "../../engine/desk.js" */

export const UNMOVED = [0, 0, 0, 1];

export class Aligner {
  /** @type {({ file: File, facts: Facts } | undefined)[]} The fixed image, then the moving one. */
  sides = [undefined, undefined];
  /** @type {Model} */
  model = "similarity";
  /** @type {Alignment | undefined} */
  result;
  /** How the reader has placed the moving image by hand: a shift, a turn and a scale. */
  placement = UNMOVED;
  /** @type {{ words: string, done?: number } | undefined} What is under way. */
  task;
  error = "";
  viewport;

  /** @type {Bridge<Desk>} */
  #bridge = new Bridge("align");
  #changed;
  /** @type {(File | undefined)[]} The files that the worker holds. A new worker holds none. */
  #held = [];
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #cancels = 0;

  /** @param {import("../../ui/app.js").App} app */
  constructor({ changed }) {
    this.#changed = changed;
    this.viewport = new Viewport(changed);
  }

  /**
   * Takes files that were dropped, pasted or picked. One goes to `side`, or else to the first empty one.
   * @param {File[]} files
   * @param {number} [side]
   */
  take(files, side) {
    return this.#run(async (step) => {
      if (files.length > 2)
        throw new Error(`That is ${files.length} files. Give two: the fixed image, then the moving one.`);
      await this.#read(
        files.length === 2 ? files : Object.assign([], { [side ?? (this.sides[0] ? 1 : 0)]: files[0] }),
        step,
      );
      await this.#align(step);
    });
  }

  /** @param {Parameters<Desk["sample"]>} sample */
  trySample(...sample) {
    return this.#run(async (step) => {
      await this.#read(await step("Making the sample", (desk) => desk.sample(...sample)), step);
      await this.#align(step);
    });
  }

  swap() {
    return this.#run(async (step) => {
      await step("Swapping", (desk) => desk.swap());
      [this.sides, this.#held] = [this.sides.toReversed(), [this.#held[1], this.#held[0]]];
      this.#forget();
      await this.#align(step);
    });
  }

  /** @param {{ model?: Model, isFromPlacement?: boolean }} [how] */
  align({ model = this.model, isFromPlacement = false } = {}) {
    this.model = model;
    return this.#run(async (step) => {
      await this.#restore(step);
      await this.#align(step, isFromPlacement ? await this.#matrix(null) : undefined);
    });
  }

  /** @param {number[]} placement */
  place(placement) {
    this.placement = placement;
    this.#changed();
  }

  /** The aligned image as a file. */
  alignedFile() {
    return this.#withMatrix("Saving at full size", (desk, matrix) => desk.aligned(matrix));
  }

  /** The pair as a problem for the lab. */
  problem() {
    return this.#withMatrix("Preparing the race", (desk, matrix) => desk.problem(matrix));
  }

  /** Draws the pictures again if they are not of the present alignment and window. */
  refresh() {
    const [fixed] = this.sides;
    if (!fixed || !this.result || this.task) return;
    const { matrix } = this.result;
    this.viewport.refresh(fixed.facts, [this.result, this.placement], async (window, size) => {
      if (this.#held.length === 0) await this.#run((step) => this.#restore(step));
      const shown = await this.#matrix(matrix);
      return this.#bridge.call((desk) => desk.compare(shown, window, size));
    });
  }

  /** Stops at once by ending the worker. The files are kept, and read again when next needed. */
  cancel() {
    this.#cancels++;
    this.#bridge.stop();
    [this.#held, this.task] = [[], undefined];
    this.#changed();
  }

  close() {
    this.cancel();
  }

  /** @typedef {<Result>(words: string, work: (desk: Desk) => Result) => Promise<Awaited<Result>>} Step */

  /**
   * Runs a task once the earlier ones are done, unless all are cancelled first.
   * @template Result
   * @param {(step: Step) => Promise<Result>} task
   */
  #run(task) {
    const cancels = this.#cancels;
    const result = this.#queue.then(() => (cancels === this.#cancels ? this.#runNow(task) : undefined));
    this.#queue = result;
    return result;
  }

  /**
   * @template Result
   * @param {(step: Step) => Promise<Result>} task
   */
  async #runNow(task) {
    const mine = (this.task = { words: "" });
    this.error = "";
    /** @type {Step} */
    const step = async (words, work) => {
      Object.assign(mine, { words, done: undefined });
      this.#changed();
      const result = /** @type {any} */ (await this.#bridge.call(work));
      if (this.task !== mine) throw new Error("Cancelled");
      return result;
    };
    try {
      return await task(step);
    } catch (error) {
      if (this.task === mine) this.error = /** @type {Error} */ (error).message;
      if (this.task === mine && !this.#bridge.isRunning) this.#held = [];
      return undefined;
    } finally {
      if (this.task === mine) this.task = undefined;
      this.#changed();
    }
  }

  /**
   * Reads new files. If one is refused, both sides stay as they were.
   * @param {(File | undefined)[]} files
   * @param {Step} step
   */
  async #read(files, step) {
    const sides = [...this.sides];
    try {
      for (const side of [0, 1]) {
        const file = files[side] ?? sides[side]?.file;
        if (!file || file === this.#held[side]) continue;
        sides[side] = { file, facts: await step(`Reading ${file.name}`, (desk) => desk.load(side, file)) };
        this.#held[side] = file;
      }
    } catch (error) {
      // The first of two may have been taken already.
      if (this.#held[0] && this.sides[0] && this.#held[0] !== this.sides[0].file) await this.#restore(step);
      throw error;
    }
    this.sides = sides;
    if (files.length > 0) this.#forget();
  }

  /** @param {Step} step */
  #restore(step) {
    return this.#read([], step);
  }

  #forget() {
    [this.result, this.placement] = [undefined, UNMOVED];
    this.viewport.reset();
  }

  /**
   * @param {Step} step
   * @param {Matrix} [start]
   */
  async #align(step, start) {
    if (!this.sides.every(Boolean)) return;
    await this.#restore(step);
    const { task, model } = this;
    const report = proxy((/** @type {number} */ done) => {
      if (task) task.done = done;
      this.#changed();
    });
    this.result = await step("Aligning", (desk) => desk.align({ model, start }, report));
  }

  /**
   * The matrix that was found, or else the one placed by hand.
   * @param {Matrix | null | undefined} found
   */
  async #matrix(found) {
    const { placement } = this;
    return found ?? this.#bridge.call((desk) => desk.placed(placement));
  }

  /**
   * @template Result
   * @param {string} words
   * @param {(desk: Desk, matrix: Matrix) => Result} work
   */
  #withMatrix(words, work) {
    return this.#run(async (step) => {
      await this.#restore(step);
      const matrix = await this.#matrix(this.result?.matrix);
      return step(words, (desk) => work(desk, matrix));
    });
  }
}
