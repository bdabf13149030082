// One race as the page sees it: moved in short slices, and reported as frames to draw.

import { transfer } from "comlink";
import { bindings, compiled } from "../api/init.js";
import { withOwnDataAndCode } from "../api/own-data.js";
import { withCode } from "../formats/config.js";
import { curveBuffers } from "./buffers.js";

/** @import { Columns, Diagnosis, RaceHandle, RaceInfo, Refusal, Scene, Solves, View, Window } from "#wasm" */
/** @import { Config, Entry, Run, StepReport } from "../api/types.js" */

/**
 * What stays the same while a race runs. With the option `preview`, that includes its curves to the end, or as far
 * as there was time for.
 * @typedef {RaceInfo & { scene: Scene, preview?: Columns[] }} Setup
 */

/**
 * @typedef {object} Frame The race at one time.
 * @property {number} time On the config's clock.
 * @property {boolean} isScored Whether the curves reach that time.
 * @property {Run[]} runs
 * @property {Columns[]} traces They have a column for each of the setup's `shownParams`.
 * @property {(Diagnosis | null)[]} diagnoses
 * @property {(Solves | null)[]} solves
 * @property {Entry[][]} [racerSheets] Sent only when they may have changed.
 * @property {View} view
 * @property {StepReport | null} step
 * @property {{ text: string, plot?: import("#wasm").Plot, mistake?: string }[]} [plots] One for each expression that was asked for.
 */

/**
 * @typedef {object} ViewRequest What the reader has chosen to see.
 * @property {number} racer
 * @property {boolean} withStep Whether to look inside that racer's next step.
 * @property {Record<string, any>} options Those of the lab's scene and view.
 * @property {string[]} [plots] The expressions to plot.
 */

/** @typedef {{ time: number, isPlaying: boolean, view: ViewRequest }} Request */

/** How long one call works before it answers, in milliseconds. Where there is no worker, the page waits as long. */
const SLICE = 10;
/** In a worker, a new race may take this long to reach its time, so that a drag shows whole paths where it can. */
const FIRST_SLICE = "document" in globalThis ? SLICE : 80;
/** A lesson that asks for a preview of its curves waits up to this long for it. */
const PREVIEW_SLICE = "document" in globalThis ? SLICE : 1000;
/** A cheap score is taken at this many points of the curves between looks at the clock. A costly one is taken at one. */
const POINTS_PER_CALL = 256;
/** One seek covers at most this much time, so that a slice never overruns by much. */
const LONGEST_STRIDE = 1e5;

/**
 * Asks something of a race in which a rule that stands still takes the place of the user's code.
 * @template Result
 * @param {Config} config
 * @param {(race: RaceHandle) => Result} ask
 */
function withCodeUnrun(config, ask) {
  const race = new (bindings().RaceHandle)(withCode(config, () => "const step = ({ x }) => ({ x });"));
  try {
    return ask(race);
  } finally {
    race.free();
  }
}

export class Session {
  /** @type {RaceHandle | undefined} */
  #handle;
  /** @type {RaceInfo | undefined} */
  #info;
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
  start(code) {
    return compiled(code);
  }

  /**
   * Replaces the race, at its start. If the config is refused, the old race stays.
   * @param {Config} config
   * @param {Record<string, unknown>} [options] Those of the scene, if one is wanted.
   */
  begin(config, options) {
    const race = new (bindings().RaceHandle)(config);
    try {
      const setup = { ...race.info(), scene: options && race.scene(options) };
      if (options) race.view({ ...options, racer: 0 });
      this.free();
      this.#handle = race;
      this.#info = setup;
      this.#time = 0;
      this.#furthest = 0;
      this.#stride = 1;
      return setup;
    } catch (error) {
      race.free();
      throw error;
    }
  }

  /**
   * Sets up a race in a new worker, unless another has been loaded there first.
   * @param {Config} config
   */
  beginIfEmpty(config) {
    if (!this.#handle) this.begin(config);
  }

  /**
   * Replaces the race, and gives its first frame.
   * @param {Config} config
   * @param {Request} request
   * @param {{ length?: number, isPlain: boolean }} how `isPlain` words a refusal with the labels of the page.
   * @returns {{ setup: Setup, frame: Frame }}
   */
  load(config, request, { length, isPlain }) {
    try {
      const setup = /** @type {Setup} */ (this.begin(config, request.view.options));
      const advance = (/** @type {number} */ time, slice = FIRST_SLICE) =>
        this.advance({ ...request, time: Math.min(time, length ?? setup.usualLength) }, slice);
      const wantsPreview = request.view.options.preview && request.time < (length ?? setup.usualLength);
      const preview = wantsPreview ? advance(Infinity, PREVIEW_SLICE).traces : undefined;
      const frame = advance(request.time);
      return { setup: { ...setup, preview }, frame: { ...frame, racerSheets: this.#race.racerSheets() } };
    } catch (cause) {
      const { plainMessage } = /** @type {Refusal} */ (cause);
      throw isPlain && plainMessage ? new Error(plainMessage, { cause }) : cause;
    }
  }

  /**
   * Moves towards a time for one slice, and says whether it is there.
   * @param {number} time
   */
  runTowards(time, slice = SLICE) {
    const deadline = performance.now() + slice;
    this.#seek(Math.min(time, this.#furthest));
    while (this.#time < time && performance.now() < deadline) {
      const began = performance.now();
      const stride = Math.min(this.#stride, time - this.#time);
      this.#seek(this.#time + stride);
      const isQuick = performance.now() - began < SLICE / 4;
      this.#stride = isQuick
        ? Math.min(Math.max(2 * stride, this.#stride), LONGEST_STRIDE)
        : Math.ceil(stride / 2);
    }
    return this.#time === time;
  }

  /**
   * Moves towards a time for one slice, and gives the frame that it has reached.
   * @param {Request} request
   * @returns {Frame}
   */
  advance({ time, isPlaying, view: { racer: chosen, withStep, options, plots } }, slice = SLICE) {
    const race = this.#race;
    const deadline = performance.now() + slice + SLICE;
    const isThere = this.runTowards(time, slice);
    const pointsPerCall = this.#info?.about.costlyScore ? 1 : POINTS_PER_CALL;
    let isScored = race.scoreTraces(pointsPerCall);
    while (!isScored && performance.now() < deadline) isScored = race.scoreTraces(pointsPerCall);
    // A curve has a costly score only at intervals. Once the race rests, the present point is scored too.
    if (isScored && isThere && !isPlaying) race.measure();

    const runs = race.runs();
    const racer = Math.min(chosen, runs.length - 1);
    const frame = {
      time: this.#time,
      isScored,
      runs,
      traces: race.scoredTraces(),
      diagnoses: race.diagnose(),
      solves: race.solves(),
      plots: plots?.map((text) => this.#plot(text)),
      racerSheets: this.#info?.config.changes.length ? race.racerSheets() : undefined,
      view: race.view({ sampled: withStep, ...options, racer }),
      step:
        withStep || options.withStep
          ? race.inspect(racer, Uint32Array.from(this.#info?.shownParams ?? []))
          : null,
    };
    return transfer(frame, curveBuffers(frame));
  }

  /**
   * The time at which the racer with the cheapest steps has made `count` more, from `time`.
   * @param {number} time
   * @param {number} count
   */
  timeAfter(time, count) {
    this.#seek(time);
    return this.#race.timeAfter(time, count);
  }

  /** Where each racer stands. */
  runs() {
    return this.#race.runs();
  }

  /**
   * Each racer's scores at exactly a time. The race does not move.
   * @param {number} time
   */
  scoresAt(time) {
    return this.#race.scoresAt(time);
  }

  /** @param {number} racer */
  pytorch(racer) {
    return this.#race.pytorch(racer);
  }

  /** The curves, with every parameter. */
  trace() {
    return this.#race.trace();
  }

  /**
   * The scene under other options than those that it was loaded with.
   * @param {Record<string, unknown>} options
   */
  scene(options) {
    return this.#race.scene(options);
  }

  /**
   * What the engine makes of another config, with every default filled in. Its code is not run.
   * @param {Config} config
   */
  describe(config) {
    return withCodeUnrun(config, (race) => {
      const info = race.info();
      return { info, sheets: race.racerSheets(), full: withOwnDataAndCode(info.config, config) };
    });
  }

  /**
   * The scores of another config's first racer if it stood at a point. Its code is not run.
   * @param {Config} config
   * @param {Float64Array} params
   */
  scoresOf(config, params) {
    return withCodeUnrun(config, (race) => race.scoresOf(params));
  }

  /**
   * A problem with some settings replaced, and those that depend on them put right.
   * @param {Config["problem"]} problem
   * @param {Record<string, unknown>} set
   */
  editProblem(problem, set) {
    return bindings().editProblem(problem, set);
  }

  /**
   * Calls a function of a lab's worker.js with the race, and then some arguments.
   * @param {string} lab
   * @param {string} name
   * @param {unknown[]} values
   */
  async ask(lab, name, ...values) {
    return (await import(`../labs/${lab}/worker.js`))[name](this.#race, ...values);
  }

  /** @param {Record<string, number>} options */
  profile(options) {
    return this.#race.profile(options);
  }

  /** @param {number[]} axes */
  window([first, second]) {
    return this.#race.window(first, second);
  }

  /**
   * As many rows of a landscape, from `row` on, as fit in one slice.
   * @param {{ racer: number, window: Window, isOneSample: boolean, size: number }} landscape
   * @param {number} row
   */
  landscapeRows({ racer, window, isOneSample, size }, row) {
    const rows = /** @type {Float32Array[]} */ ([]);
    const deadline = performance.now() + SLICE;
    do rows.push(this.#race.landscapeRow(racer, window, isOneSample, row + rows.length, size));
    while (row + rows.length < size && performance.now() < deadline);
    return rows;
  }

  /**
   * @param {Float32Array} heights A square grid, whose first row is the lowest.
   * @param {number} size
   */
  contourMap(heights, size) {
    return bindings().contourMap(heights, size);
  }

  free() {
    this.#handle?.free();
    this.#handle = undefined;
  }

  /** @param {string} text */
  #plot(text) {
    try {
      return { text, plot: this.#race.plot(text) };
    } catch (error) {
      return { text, mistake: /** @type {Error} */ (error).message };
    }
  }

  /** @param {number} time */
  #seek(time) {
    if (this.#info?.config.clock === "cost") this.#race.seekCost(time);
    else this.#race.seek(time);
    this.#time = time;
    this.#furthest = Math.max(this.#furthest, time);
  }
}
