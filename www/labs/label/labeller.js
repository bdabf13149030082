// The labeller's work: reading files, training after each stroke, and drawing. The pixels stay in its worker.

import { pathOf } from "../../ui/host/dropped.js";
import { Bridge } from "../../ui/state/bridge.js";
import { Job } from "../../ui/state/job.js";
import { newId } from "../../ui/state/shelf.js";
import { Zoom } from "../strokes/zoom.js";
import { withSources } from "./pairing.js";
import { isPainted, stateOf, update, withCount } from "./state.js";

/** @import { TrainingProgress, Viewed } from "#wasm" */
/** @import { Entry, Source } from "./state.js" */
/** @import { Calls, Service } from "./worker.js" */

/** @typedef {{ words: string, done: number }} Progress */
/** @typedef {{ id: string, viewed: Viewed, image?: ImageBitmap, paint?: ImageBitmap, overlay?: ImageBitmap, strokes: unknown[] }} Drawn */

/**
 * @typedef {object} Learned How far training on the present paint has come.
 * @property {unknown[]} inputs
 * @property {number[]} labels Those that are painted.
 * @property {boolean} isTraining
 * @property {boolean} hasModel
 * @property {TrainingProgress[]} curve
 */

/** @extends {Job<void>} */
class Learning extends Job {}
/** @extends {Job<Drawn>} */
class Drawing extends Job {}
/** @extends {Job<Progress>} */
class Task extends Job {}

/** A picture of the image has at most about this many pixels a side. A larger image is drawn again as it is zoomed. */
const LONGEST_PICTURE = 1600;
/** A message names at most this many of the files that failed. */
const MOST_NAMED = 3;

/** @param {string[]} problems */
export function summary(problems) {
  const more = problems.length > MOST_NAMED ? [`${problems.length - MOST_NAMED} more failed too`] : [];
  return [...problems.slice(0, MOST_NAMED), ...more].map((words) => words.replace(/\.?$/, ".")).join(" ");
}

export class Labeller {
  /** @type {"labels" | "doubt" | "image"} */
  layer = "labels";
  /** The brush's radius on the screen, in CSS pixels. */
  radius = 4;
  /** @type {Learned | undefined} */
  learned;
  /** @type {(Awaited<ReturnType<Calls["show"]>> & Pick<Entry, "strokes">) | undefined} The image that the worker has ready. */
  shown;
  /** @type {Entry[] | undefined} The entries as they were when their strokes were last saved. */
  saved;

  /** @type {Bridge<Service>} */
  #bridge = new Bridge("label");
  #chosen = "";
  /** @type {Entry[]} The entries as they last showed. */
  #seen = [];
  /** Counts the changes to the worker's paint and labels. */
  #revision = 0;
  /** @type {Promise<unknown>} */
  #tasks = Promise.resolve();
  /** @type {Promise<unknown>} */
  #learning = Promise.resolve();

  /** @param {import("../../ui/app.js").App} app */
  constructor(app) {
    this.app = app;
    this.zoom = new Zoom(app);
  }

  get state() {
    return stateOf(this.app.document);
  }

  /** @returns {Entry | undefined} The one that shows. */
  get entry() {
    const { entries, lastPainted } = this.state;
    const withId = (/** @type {string} */ wanted) => entries.find(({ id }) => id === wanted);
    if (entries !== this.#seen) {
      // Undo and Redo show the image that they change, and a reload the one that was painted last.
      const counts = new Map(this.#seen.map(({ id, strokes }) => [id, strokes.length]));
      const changed = entries.find(({ id, strokes }) => counts.has(id) && counts.get(id) !== strokes.length);
      const place = this.#seen.findIndex(({ id }) => id === this.#chosen);
      const next = place < 0 ? (withId(lastPainted) ?? entries[0]) : (entries[place] ?? entries.at(-1));
      this.#chosen = (changed ?? withId(this.#chosen) ?? next)?.id ?? "";
      this.#seen = entries;
    }
    return withId(this.#chosen);
  }

  get hasUnsavedStrokes() {
    const isSaved = (/** @type {Entry} */ { strokes }) => this.saved?.some((one) => one.strokes === strokes);
    return this.state.entries.some((entry) => entry.strokes.length > 0 && !isSaved(entry));
  }

  /**
   * @template {keyof Calls} Name
   * @param {Name} name
   * @param {Parameters<Calls[Name]>} args
   * @returns {Promise<Awaited<ReturnType<Calls[Name]>>>}
   */
  call(name, ...args) {
    return this.#bridge.call((service) => service.call(name, args));
  }

  /** @param {string} id */
  choose(id) {
    if (this.state.entries.some((entry) => entry.id === id)) this.#chosen = id;
    this.app.changed();
  }

  /** Takes images, masks and a saved model. What cannot be read is named, and the rest is taken. @param {File[]} files */
  take(files) {
    return this.run("Reading", async (signal, report) => {
      const [sources, problems] = [/** @type {Source[]} */ ([]), /** @type {string[]} */ ([])];
      let loaded = {};
      for (const [at, file] of files.entries()) {
        signal.throwIfAborted();
        report(at / files.length);
        const found = await this.call("inspect", file).catch((error) => void problems.push(error.message));
        const planes = found?.planes ?? 0;
        if (found?.names) loaded = { model: file, names: found.names };
        for (let plane = 0; plane < planes; plane++)
          sources.push({ id: newId(), file, path: pathOf(file), plane, planes });
      }
      const isEmpty = sources.length === 0 && !("model" in loaded);
      if (isEmpty) throw new Error(summary(problems) || "None of those files is an image or a saved model.");
      // Results that come with their model are its guesses, and not masks to learn from.
      const wanted = sources.filter(({ file }) => !("model" in loaded && /-labels\.\w+$/.test(file.name)));
      let entries = withSources(this.state.entries, wanted);
      const labelCount = await this.call("checkMasks", entries).catch((error) => {
        problems.push(`${error.message} The new masks were left out`);
        entries = entries.map((entry) => ({
          ...entry,
          mask: this.state.entries.find(({ id }) => id === entry.id)?.mask,
        }));
        return 0;
      });
      await this.app.edit(
        update((state) => {
          const { model, names } = { ...state, ...loaded };
          // A stroke may have been painted while the files were read.
          const latest = new Map(state.entries.map(({ id, strokes }) => [id, strokes]));
          const all = entries.map((entry) => ({ ...entry, strokes: latest.get(entry.id) ?? entry.strokes }));
          return { entries: all, model, names: withCount(names, labelCount) };
        }),
      );
      if (problems.length > 0) throw new Error(summary(problems));
    });
  }

  /** What the user is waiting for, if anything. */
  get task() {
    const job = this.app.job(Task);
    const { result, isRunning } = job.stateFor([]);
    return isRunning && result ? { ...result, cancel: () => job.cancel() } : undefined;
  }

  /**
   * Does something for the user, after what was asked before, and shows what it throws.
   * @param {string} words
   * @param {(signal: AbortSignal, report: (done: number) => void) => Promise<unknown>} work
   */
  run(words, work) {
    /** @type {Parameters<Task["start"]>[1]} */
    const task = async (signal, report) => {
      report({ words, done: 0 });
      await work(signal, (done) => report({ words, done })).catch(
        (error) => signal.aborted || this.app.refuse(error.message),
      );
      return { words, done: 1 };
    };
    return (this.#tasks = this.#tasks.then(() => this.app.job(Task).start([], task)));
  }

  /** Waits until the model has learned from every stroke so far. */
  async settle() {
    await this.app.store.settled;
    // Work that a stroke has outdated must end before the next can begin.
    for (let awaited; this.learn(), awaited !== this.#learning;) await (awaited = this.#learning);
  }

  /** What the model depends on. */
  get #paint() {
    const { entries, model } = this.state;
    return [model, ...entries.filter(isPainted).flatMap(({ id, strokes, mask }) => [id, strokes, mask?.id])];
  }

  /** Keeps the model and the labels that show in step with the paint. A view calls it each time that it is drawn. */
  learn() {
    return this.app.job(Learning).ensure([this.entry?.id, ...this.#paint], (signal) => {
      const work = this.#learn(signal);
      // The pause lets the job note that the work is over.
      this.#learning = work.catch(() => {}).then(() => new Promise((resolve) => setTimeout(resolve)));
      return work;
    });
  }

  /** @param {AbortSignal} signal */
  async #learn(signal) {
    const { entry, state } = this;
    if (!entry) return;
    const [painted, inputs] = [state.entries.filter(isPainted), this.#paint];
    this.shown = { ...(await this.call("show", entry, painted)), strokes: entry.strokes };
    this.zoom.follow(entry.id, this.shown);
    await this.#redraw();
    const isSame =
      this.learned?.inputs.length === inputs.length &&
      inputs.every((one, at) => one === this.learned?.inputs[at]);
    if (!this.learned || !isSame) {
      signal.throwIfAborted();
      this.learned = undefined;
      this.learned = { inputs, curve: [], ...(await this.call("begin", painted, state.model)) };
    }
    const { learned } = this;
    if (learned.hasModel) await this.#label(entry, signal, learned.isTraining);
    else if (!learned.isTraining) await this.#redraw();
    while (learned.isTraining) {
      signal.throwIfAborted();
      const { reports, isTraining, isNew } = await this.call("train");
      learned.curve = [...learned.curve, ...reports];
      Object.assign(learned, { isTraining, hasModel: learned.hasModel || isNew });
      this.app.changed();
      if (isNew) await this.#label(entry, signal, learned.isTraining);
    }
  }

  /**
   * Labels the image a tile at a time, from the middle of the view outwards. A draft labels only the first.
   * @param {Entry} entry
   * @param {AbortSignal} signal
   * @param {boolean} isDraft
   */
  async #label({ id }, signal, isDraft) {
    const [x, y] = this.zoom.centre.map((share, axis) => Math.round(share * this.zoom.shape[axis]));
    await this.call("startLabelling", id, x, y);
    for (let left = 1; left > 0; left = isDraft ? 0 : left) {
      signal.throwIfAborted();
      // An image with other bands than the model's must not hold up training.
      left = await this.call("labelTile", id).catch((error) => (isDraft ? 0 : Promise.reject(error)));
      await this.#redraw();
    }
  }

  /** The part of the image that is pictured: all of a small one, and of a large one what is in view. @returns {Viewed} */
  get #viewed() {
    const { shape, visible } = this.zoom;
    const isSmall = Math.max(...shape) <= LONGEST_PICTURE;
    const [left, top, right, bottom] = isSmall ? [0, 0, ...shape] : visible;
    const step = Math.ceil(Math.max(right - left, bottom - top, 1) / LONGEST_PICTURE);
    return {
      left,
      top,
      step,
      width: Math.ceil((right - left) / step) || 1,
      height: Math.ceil((bottom - top) / step) || 1,
    };
  }

  /** @returns {Parameters<Drawing["start"]>} */
  #drawing() {
    const [id, viewed, layer] = [this.shown?.id ?? "", this.#viewed, this.layer];
    const strokes = this.shown?.strokes ?? [];
    const place = JSON.stringify(viewed);
    const work = async () => {
      const last = this.app.job(Drawing).newest;
      const isSamePlace = last?.id === id && JSON.stringify(last.viewed) === place;
      const [image, paint, overlay] = await Promise.all([
        (isSamePlace && last.image) || this.call("picture", id, "image", viewed),
        this.call("picture", id, "paint", viewed),
        layer === "image" ? undefined : this.call("picture", id, layer, viewed),
      ]);
      return { id, viewed, image, paint, overlay, strokes };
    };
    return [[id, place, layer, this.#revision], work];
  }

  #redraw() {
    this.#revision++;
    return this.app.job(Drawing).start(...this.#drawing());
  }

  /** The newest pictures of the image that shows. */
  drawn() {
    const job = this.app.job(Drawing);
    if (this.shown) job.ensure(...this.#drawing());
    return job.newest?.id === this.entry?.id ? job.newest : undefined;
  }

  close() {
    this.#bridge.stop();
    this.learned = this.shown = undefined;
  }
}
