// One race as the page sees it: moved in short slices, and reported as frames to draw.

import { bindings, compiled } from "../api/init.js";
import { labelFile, readTrainingData } from "./training-data.js";

/** @import { Config, Entry, FullConfig, Run, StepReport } from "../api/types.js" */
/** @import { Scene, View, ViewRequest } from "./pictures.js" */

/** @typedef {import("#wasm").RaceInfo & { full: FullConfig, scene: Scene }} Setup What stays the same while a race runs. */
/** @typedef {import("#wasm").Columns} Columns */
/** @typedef {import("#wasm").Diagnosis} Diagnosis */

/**
 * @typedef {object} Frame The race at one time.
 * @property {number} time On the config's clock.
 * @property {boolean} isScored Whether the curves reach that time.
 * @property {Run[]} runs
 * @property {Columns[]} traces
 * @property {(Diagnosis | null)[]} diagnoses
 * @property {(import("#wasm").Solves | null)[]} solves
 * @property {Entry[][]} [racerSheets] Sent only when they may have changed.
 * @property {View} view
 * @property {StepReport | null} step
 */

/** @typedef {{ time: number, isPlaying: boolean, view: ViewRequest }} Request */
/** @typedef {import("#wasm").Window} Window */

/** How long one call works before it answers, in milliseconds. Where there is no worker, the page waits as long. */
const SLICE = 10;

export class Session {
  /** @type {import("#wasm").RaceHandle | undefined} */
  #handle;
  /** @type {FullConfig | undefined} */
  #config;
  #params = new Uint32Array();
  #time = 0;
  /** Up to this time there are snapshots to jump to. */
  #furthest = 0;
  /** How much time one seek covers. It adapts to the speed of the problem. */
  #stride = 1;

  get #race() {
    if (!this.#handle) throw new Error("No race is loaded");
    return this.#handle;
  }

  /** @type {typeof compiled} */
  start(known) {
    return compiled(known);
  }

  /**
   * Replaces the race. If the config is refused, the old race stays.
   * @param {Config} config
   * @param {Request} request
   * @returns {{ setup: Setup, frame: Frame }}
   */
  load(config, request) {
    const race = new (bindings().RaceHandle)(config);
    this.free();
    [this.#handle, this.#time, this.#furthest, this.#stride] = [race, 0, 0, 1];
    const info = race.info();
    this.#config = info.config;
    this.#params = Uint32Array.from(info.about.params.keys());
    const scene = race.scene({});
    const frame = this.advance(request);
    return {
      setup: { ...info, full: info.config, scene },
      frame: { ...frame, racerSheets: race.racerSheets() },
    };
  }

  /**
   * Moves towards a time for one slice.
   * @param {Request} request
   * @returns {Frame}
   */
  advance({ time, isPlaying, view }) {
    const [race, deadline] = [this.#race, performance.now() + SLICE];
    this.#seek(Math.min(time, this.#furthest));
    while (this.#time < time && performance.now() < deadline) {
      const [began, stride] = [performance.now(), Math.min(this.#stride, time - this.#time)];
      this.#seek(this.#time + stride);
      const isQuick = performance.now() - began < SLICE / 4;
      this.#stride = isQuick ? Math.min(Math.max(2 * stride, this.#stride), 1e5) : Math.ceil(stride / 2);
    }
    let isScored = race.scoreTraces(1);
    while (!isScored && performance.now() < deadline + SLICE) isScored = race.scoreTraces(1);
    // While it plays, a costly score is taken only on its grid.
    if (isScored && this.#time === time && !isPlaying) race.measure();

    /** @type {Run[]} */
    const runs = race.runs();
    const racer = Math.min(view.racer, runs.length - 1);
    const step = view.withStep ? race.inspect(racer) : null;
    return {
      time: this.#time,
      isScored,
      runs,
      traces: race.scoredTraces(this.#params),
      diagnoses: race.diagnose(),
      solves: race.solves(),
      racerSheets: this.#config?.changes.length ? race.racerSheets() : undefined,
      view: race.view({ ...view, racer, sampled: view.withStep }),
      step,
    };
  }

  /**
   * The time at which the racer with the cheapest steps has made `count` more, from `time`.
   * @param {number} time
   * @param {number} count
   */
  timeAfter(time, count) {
    if (this.#config?.clock !== "cost") return time + count;
    this.#seek(time);
    const [first, costs] = [
      this.#race.nextCost(),
      /** @type {Run[]} */ (this.#race.runs()).map((run) => run.cost),
    ];
    if (first === undefined) return time;
    const each = first - Math.max(...costs.filter((cost) => cost < first));
    return first + (count - 1) * each;
  }

  /**
   * Makes a change mid-run.
   * @param {import("#config").Change} change
   */
  change(change) {
    this.#race.change(change);
    this.#furthest = this.#time;
    return (this.#config = this.#race.info().config);
  }

  /** @param {number[]} axes @returns {Window} */
  window([first, second]) {
    return this.#race.window(first, second);
  }

  /**
   * As many rows of a landscape, from `row` on, as fit in one slice.
   * @param {{ racer: number, window: Window, isOneSample: boolean, size: number }} landscape
   * @param {number} row
   */
  landscapeRows({ racer, window, isOneSample, size }, row) {
    const [rows, deadline] = [/** @type {Float32Array[]} */ ([]), performance.now() + SLICE];
    do rows.push(this.#race.landscapeRow(racer, window, isOneSample, row + rows.length, size));
    while (row + rows.length < size && performance.now() < deadline);
    return rows;
  }

  /**
   * @param {Float32Array} heights
   * @param {number} size
   * @returns {import("./pictures.js").Picture}
   */
  contourMap(heights, size) {
    return bindings().contourMap(heights, size, 560, 420);
  }

  /** @type {typeof readTrainingData} */
  readTrainingData(images, masks) {
    return readTrainingData(images, masks);
  }

  /** @param {Parameters<typeof labelFile>[1]} job */
  labelFile(job) {
    return labelFile(this.#race, job);
  }

  free() {
    this.#handle?.free();
    this.#handle = undefined;
  }

  /** @param {number} time */
  #seek(time) {
    if (this.#config?.clock === "cost") this.#race.seekCost(time);
    else this.#race.seek(time);
    this.#time = time;
    this.#furthest = Math.max(this.#furthest, time);
  }
}
