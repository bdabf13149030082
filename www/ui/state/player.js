// The clock of a race on the page: what time is wanted, and the frame that is shown.

import { freeFrame } from "../../engine/buffers.js";

/** @import { Frame } from "../../engine/session.js" */

/** How long a whole race takes to watch at normal speed, in milliseconds. */
const WATCH_TIME = 10_000;
/** For a reader who prefers reduced motion, this many milliseconds pass between frames. */
const REDUCED_MOTION_GAP = 500;

/**
 * @typedef {object} Host
 * @property {(time: number, isPlaying: boolean) => Promise<Frame>} advance
 * @property {(error: unknown, time: number) => void} fail
 * @property {() => void} changed
 * @property {(type: "progress" | "finish") => void} announce
 */

export class Player {
  /** @type {Frame | undefined} */
  frame;
  /** @type {import("../../api/types.js").Entry[][]} Each racer's settings at the frame's time. */
  racerSheets = [];
  length = 1;
  speed = 1;
  isPlaying = false;

  #host;
  /** The time that is wanted. Playing moves it by fractions. */
  #wanted = 0;
  /** It rises whenever a frame that was already asked for would be out of date. */
  #epoch = 0;
  #isStale = false;
  #isResting = false;
  /** Whether the end was reached, and is to be announced once its scores are in. */
  #isFinishDue = false;
  #animation = 0;
  /** @type {Promise<void> | undefined} */
  #catchingUp;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /** The time that the timeline shows: where the race is, or is going. */
  get time() {
    return Math.floor(this.#wanted);
  }

  get isFinished() {
    const { frame } = this;
    return (
      frame !== undefined &&
      (frame.time >= this.length || frame.runs.every((run) => run.status !== "running"))
    );
  }

  /**
   * Takes the first frame of a new race, and goes on to `time`.
   * @param {Frame} frame
   * @param {number} time
   */
  restart(frame, time) {
    this.#epoch++;
    this.#take(frame);
    if (frame.time === time && frame.isScored && !this.isPlaying)
      [this.#wanted, this.#isStale] = [time, false];
    else this.#goTo(time);
  }

  play() {
    if (this.isPlaying || !this.frame) return;
    const isOver = this.isFinished;
    this.isPlaying = true;
    this.#epoch++;
    this.#goTo(isOver ? 0 : this.time);
    this.#animate();
  }

  /** Stops on the frame that is shown. */
  pause() {
    if (!this.isPlaying) return;
    this.isPlaying = false;
    this.#epoch++;
    this.#goTo(this.frame?.time ?? 0);
  }

  /**
   * Pauses, and goes to a time. It resolves when that is shown.
   * @param {number} time
   */
  seek(time) {
    this.pause();
    return this.#goTo(time);
  }

  /** Asks for the frame again, since something else is wanted of it. */
  refresh() {
    return this.#goTo(this.#wanted);
  }

  /**
   * Holds the clock while the lab cannot be seen, and lets it go on after.
   * @param {boolean} isResting
   */
  rest(isResting) {
    this.#isResting = isResting;
    this.#animate();
  }

  /** Pauses with no further call to the engine, which is gone. */
  halt() {
    this.isPlaying = this.#isStale = false;
    this.#epoch++;
    this.#wanted = this.frame?.time ?? 0;
  }

  #animate() {
    cancelAnimationFrame(this.#animation);
    const isMotionReduced = matchMedia("(prefers-reduced-motion: reduce)").matches;
    let last = performance.now();
    const tick = () => {
      if (!this.isPlaying || this.#isResting) return;
      this.#animation = requestAnimationFrame(tick);
      const elapsed = performance.now() - last;
      if (this.#catchingUp || (isMotionReduced && elapsed < REDUCED_MOTION_GAP)) return;
      last += elapsed;
      // Most happens early in a race, so the clock starts slowly: time grows as the square of the wait.
      const share =
        Math.sqrt(this.#wanted / this.length) +
        (this.speed * Math.min(elapsed, REDUCED_MOTION_GAP)) / WATCH_TIME;
      const time = Math.min(share * share, 1) * this.length;
      if (Math.floor(time) === this.time) this.#wanted = time;
      // The page is drawn when the frame comes, and need not be before.
      else this.#request(time);
    };
    tick();
  }

  /** @param {number} time */
  #goTo(time) {
    this.#host.changed();
    return this.#request(time);
  }

  /** @param {number} time */
  #request(time) {
    this.#wanted = time;
    this.#isStale = true;
    return (this.#catchingUp ??= this.#catchUp());
  }

  /** Keeps one request in flight until the frame is the one wanted. */
  async #catchUp() {
    await null;
    while (this.#isStale) {
      this.#isStale = false;
      const [epoch, wasFinished] = [this.#epoch, this.isFinished];
      try {
        const frame = await this.#host.advance(this.time, this.isPlaying);
        if (epoch !== this.#epoch) continue;
        const hasMoved = frame.time !== this.frame?.time;
        this.#take(frame);
        this.#isStale ||= frame.time !== this.time || !frame.isScored;
        if (hasMoved) this.#host.announce("progress");
        if (this.isFinished && !wasFinished) this.#isFinishDue = true;
        if (this.isFinished && !this.#isStale) this.pause();
      } catch (error) {
        if (epoch !== this.#epoch) continue;
        const { time } = this;
        this.halt();
        this.#host.fail(error, time);
      }
    }
    this.#catchingUp = undefined;
    const isDue = this.#isFinishDue && this.isFinished;
    this.#isFinishDue = false;
    if (isDue) this.#host.announce("finish");
  }

  /** @param {Frame} frame */
  #take(frame) {
    if (this.frame && this.frame !== frame) freeFrame(this.frame);
    this.frame = frame;
    this.racerSheets = frame.racerSheets ?? this.racerSheets;
    this.#host.changed();
  }
}
