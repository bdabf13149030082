// The aligner's work: reading files, finding motions and saving. The pixels stay in its workers.

import { proxy } from "comlink";
import { byName } from "../../formats/names.js";
import { isFromFolder, pathOf } from "../../ui/host/dropped.js";
import { Job } from "../../ui/state/job.js";
import { WorkerLink, named } from "./worker-link.js";
import { set, setImages, setStack, stateOf } from "./state.js";

/** @import { Facts, Found } from "./pair-service.js" */
/** @import { Service } from "./worker.js" */

/** @typedef {{ words: string, done?: number }} Progress */
/** @typedef {{ done?: number, found?: Found }} Searched */
/** @typedef {(done: number) => void} Report */

/**
 * Something that the user has asked for, such as reading or saving.
 * @extends {Job<Progress>}
 */
class Task extends Job {}
/** @extends {Job<void>} */
class Rereading extends Job {}
/** @extends {Job<Searched>} */
class Search extends Job {}

const IS_TABLE = /\.(csv|tsv)$/i;

export class Aligner {
  link = new WorkerLink();
  /** A second worker, for what must not wait behind a search. */
  helper = new WorkerLink();
  /** @type {WeakMap<File, Facts>} */
  #facts = new WeakMap();
  /** @type {unknown} What the document kept when a file was last saved. */
  #savedFrom;
  /** @type {Promise<unknown>} */
  #tasks = Promise.resolve();
  #cancels = 0;

  /** @param {import("../../ui/app.js").App} app */
  constructor(app) {
    this.app = app;
  }

  get state() {
    return stateOf(this.app.document);
  }

  /** The files of the pair, as the worker takes them. */
  get pair() {
    return this.state.pair.map((file) => file && named(file));
  }

  /** What is known of the pair's files. After a reload they are read again. */
  facts() {
    const { pair } = this.state;
    const facts = pair.map((file) => (file && this.#facts.get(file)) || undefined);
    if (pair.every((file, side) => !file || facts[side])) return { facts, error: "", isRunning: false };
    const { error, isRunning } = this.app.job(Rereading).ensure(pair, async () => {
      for (const [side, file] of pair.entries()) if (file) await this.#read(file, side);
    });
    return { facts, error, isRunning };
  }

  /** The search for the pair's motion. It starts by itself, and `again` starts it after a Cancel. */
  search() {
    const { pair, regions, model, start, startBend, isForced } = this.state;
    const job = this.app.job(Search);
    const files = this.pair;
    const region = regions[0];
    const inputs = [...pair, region, model, start, startBend, isForced];
    /** @type {Parameters<Search["start"]>[1]} */
    const work = async (signal, report) => {
      const onProgress = proxy((/** @type {number} */ done) => void (signal.aborted || report({ done })));
      const options = { model, start, startBend, isForced, region };
      return {
        found: await this.link.call((service) => service.pair("align", files, options, onProgress), signal),
      };
    };
    const { result, error, isRunning } = job.ensure(inputs, work);
    return { ...result, error, isRunning, cancel: () => job.cancel(), again: () => job.start(inputs, work) };
  }

  /** What the user is waiting for, if anything. */
  task() {
    const job = this.app.job(Task);
    const { result, isRunning } = job.stateFor([]);
    const cancel = () => (this.#cancels++, job.cancel());
    return isRunning && result ? { ...result, cancel } : undefined;
  }

  /**
   * Does something for the user, with progress, and shows what it throws. It waits for what was asked before, so
   * that a second file never displaces a first that is still being read. Cancel drops all that is waiting.
   * @param {string} words
   * @param {(signal: AbortSignal, onProgress: Report) => Promise<unknown>} work
   */
  run(words, work) {
    const cancels = this.#cancels;
    /** @type {Parameters<Task["start"]>[1]} */
    const task = async (signal, report) => {
      report({ words });
      await work(
        signal,
        proxy((done) => void report({ words, done })),
      ).catch((error) => {
        if (!signal.aborted) this.app.refuse(error.message);
      });
      return { words };
    };
    this.app.refuse("");
    const start = () => (cancels === this.#cancels ? this.app.job(Task).start([], task) : undefined);
    return (this.#tasks = this.#tasks.then(start));
  }

  /**
   * Has the worker make a file, and hands it to the user.
   * @param {string} words
   * @param {(service: Service, onProgress: Report) => Promise<{ name: string, blob: Blob }>} make
   */
  save(words, make) {
    const shown = this.app.document.kept.align;
    return this.run(words, async (signal, onProgress) => {
      const { name, blob } = await this.link.call((service) => make(service, onProgress), signal);
      this.#savedFrom = shown;
      await this.app.exporter.save(name, blob);
    });
  }

  /** Whether the last saved file came from what shows now. */
  get isSavedCurrent() {
    return this.#savedFrom === this.app.document.kept.align;
  }

  /**
   * Takes files that were dropped, pasted or picked. Two are a pair, and more are a stack, as is one of many pages.
   * A file that cannot be read is refused, and the other is still taken.
   * @param {File[]} given
   * @param {number} [side] Where one file goes. By default that is the first empty side, or the moving one.
   */
  async take(given, side) {
    const files = given.length > 2 || given.some(isFromFolder) ? await this.#framesAmong(given) : given;
    if (!files) return;
    if (files.length > 2) return this.app.edit(setStack(files));
    if (files.length === 0) return this.app.refuse("None of those files is an image.");
    if (files.length === 1 && IS_TABLE.test(files[0].name))
      return this.app.refuse(
        "To move points, align the images first, and then press “Apply to another file”.",
      );
    return this.run(`Reading ${files.map(({ name }) => name).join(" and ")}`, async (signal) => {
      const sides = files.length === 2 ? [0, 1] : [side ?? (this.state.pair[0] ? 1 : 0)];
      /** @type {(File | null)[]} */
      const taken = [null, null];
      /** @type {string[]} */
      const refusals = [];
      for (const [index, file] of files.entries()) {
        await this.#read(file, sides[index], signal).then(
          () => (taken[sides[index]] = file),
          (error) => refusals.push(error.message),
        );
      }
      signal.throwIfAborted();
      const [only] = files.length === 1 && taken.some(Boolean) ? files : [];
      // A file of many pages is a stack, unless it was given as the partner of an image that is there.
      const isStack = this.#facts.get(only)?.pageCount && (side === undefined || !this.state.pair[1 - side]);
      if (isStack)
        await this.app.edit((now) => setStack(files)(side === undefined ? now : setImages(taken)(now)));
      else if (taken.some(Boolean)) await this.app.edit(setImages(taken));
      if (refusals.length > 0) throw new Error(refusals.join(" "));
    });
  }

  /** @param {string} key */
  async trySample(key) {
    /** @type {File[] | undefined} */
    let files;
    await this.run("Making the sample", async (signal) => {
      files = await this.link.call((service) => service.sample(key), signal);
    });
    if (files) await this.take(files);
  }

  /** The images change roles, and what was placed or chosen is turned round with them. */
  swap() {
    return this.app.edit(async (document) => {
      const { pair, regions, placement, start, startBend, landmarks } = stateOf(document);
      const swapped = {
        pair: pair.toReversed(),
        regions: regions.toReversed(),
        landmarks: landmarks.map(([x, y, u, v]) => [u, v, x, y]),
        // A bend cannot be turned round, so the search takes over from its matrix.
        ...(startBend && { startBend: null, isForced: false }),
      };
      return set({ ...swapped, ...(await this.helper.call((service) => service.swapped(placement, start))) })(
        document,
      );
    });
  }

  close() {
    this.#cancels++;
    this.link.close();
    this.helper.close();
  }

  /**
   * The images among many files, in the order of their names. A folder's notes and hidden files are not frames.
   * There is no list if the user cancels.
   * @param {File[]} files
   */
  async #framesAmong(files) {
    /** @type {File[] | undefined} */
    let frames;
    await this.run("Looking at the files", async (signal) => {
      const areFrames = await this.link.call((service) => service.areFrames(files), signal);
      frames = files.filter((_, at) => areFrames[at]).sort((a, b) => byName(pathOf(a), pathOf(b)));
    });
    return frames;
  }

  /**
   * @param {File} file
   * @param {number} side
   * @param {AbortSignal} [signal]
   */
  async #read(file, side, signal) {
    this.#facts.set(
      file,
      await this.link.call((service) => service.pair("describe", named(file), side), signal),
    );
  }
}
