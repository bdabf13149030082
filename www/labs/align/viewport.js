// The part of a pair that is looked at, how it is compared, and the pictures of it.

import { Job } from "../../ui/state/job.js";
import { Aligner } from "./aligner.js";

/** @import { Facts } from "./pair-service.js" */

/** @typedef {Parameters<import("./pair-service.js").PairService["compare"]>[1]} Shown */
/** @typedef {{ pair: unknown, motion: unknown, pictures: Record<keyof import("#wasm").Comparison, ImageBitmap>, window: number[] }} Drawn */

/** @extends {Job<Drawn>} */
class Drawing extends Job {}

/** The pictures have at most this many pixels across. */
const WIDEST = 1400;
/** At the most zoom, this many of the image's pixels span the view. */
const FEWEST_ACROSS = 40;

export class Viewport {
  mode = "swipe";
  /** Where the swipe divides the images, as a share of the width. */
  swipe = 0.5;
  zoom = 1;
  /** The point at the centre, as shares of the fixed image's width and height. */
  centre = [0.5, 0.5];
  /** The view's size in CSS pixels. */
  size = [0, 0];
  /** @type {"" | "place" | "mark" | "landmarks"} What the pointer does, if it does not look around. */
  tool = "";
  /** With no match, the guess that shows. */
  guess = 0;
  showsGrid = true;
  /** Why the last pictures could not be drawn, or "". */
  error = "";
  /** @type {number[] | undefined} The region that is being dragged out. */
  box;

  #app;
  /** @type {unknown} */
  #pair;
  #image = { width: 1, height: 1 };

  /** @param {import("../../ui/app.js").App} app */
  constructor(app) {
    this.#app = app;
  }

  get mostZoom() {
    return Math.max(2, Math.max(this.#image.width, this.#image.height) / FEWEST_ACROSS);
  }

  /** How many of the fixed image's pixels make one CSS pixel. */
  get step() {
    return Math.max(this.#image.width / this.size[0], this.#image.height / this.size[1]) / this.zoom;
  }

  /** Starts afresh if the pair is another. @param {unknown} pair @param {Facts} fixed */
  follow(pair, fixed) {
    if (pair !== this.#pair) Object.assign(this, { zoom: 1, centre: [0.5, 0.5], tool: "", guess: 0 });
    this.#pair = pair;
    this.#image = fixed;
  }

  /** @param {Partial<Pick<Viewport, "mode" | "swipe" | "zoom" | "centre" | "size" | "tool" | "guess" | "showsGrid" | "box">>} choices */
  choose(choices) {
    Object.assign(this, choices);
    this.zoom = Math.max(1, Math.min(this.mostZoom, this.zoom));
    this.centre = this.zoom === 1 ? [0.5, 0.5] : this.centre.map((at) => Math.max(0, Math.min(1, at)));
    this.#app.changed();
  }

  /** A distance in CSS pixels, as shares of the fixed image. @param {number[]} by */
  inShares([x, y]) {
    return [(x * this.step) / this.#image.width, (y * this.step) / this.#image.height];
  }

  /** A point of the view, as shares of the fixed image. @param {number[]} share Of the view. */
  imageShare(share) {
    const away = this.inShares(share.map((at, axis) => (at - 0.5) * this.size[axis]));
    return this.centre.map((at, axis) => Math.max(0, Math.min(1, at + away[axis])));
  }

  /**
   * The pictures of the pair under a motion. While new ones are drawn, the last of the same motion stay.
   * @param {Exclude<Shown, { byHand: number[] }> | undefined} found
   * @param {number[]} byHand The placement, which shows if no motion is given.
   */
  drawn(found, byHand) {
    const { link, pair: files } = this.#app.part(Aligner);
    const job = this.#app.job(Drawing);
    const [width, height] = this.size;
    const [x, y] = this.centre;
    const pair = this.#pair;
    if (width === 0) return undefined;
    const density = Math.min(devicePixelRatio, WIDEST / width);
    const screen = this.size.map((side) => Math.ceil(side * density));
    const window = [
      x * this.#image.width - 0.5,
      y * this.#image.height - 0.5,
      this.step / density,
      ...screen,
    ];
    const { error } = job.ensure([pair, found ?? byHand, this.zoom, x, y, width, height], async () => {
      const pictures = await link.call((service) =>
        service.pair("compare", files, found ?? { byHand }, window),
      );
      return { pair, motion: found, pictures, window };
    });
    this.error = error;
    return job.newest && job.newest.pair === pair && job.newest.motion === found ? job.newest : undefined;
  }
}
