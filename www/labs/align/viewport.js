// The part of an aligned pair that is looked at, and the pictures of it.

/** @import { Comparison } from "../../engine/desk.js" */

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
  /** How many of the fixed image's pixels make one CSS pixel. */
  step = 1;
  /** @type {Comparison | undefined} */
  pictures;

  #changed;
  #image = { width: 1, height: 1 };
  /** @type {unknown[]} What the pictures are of, or are being made of. */
  #subject = [];
  #isWaiting = false;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  get mostZoom() {
    return Math.max(2, Math.max(this.#image.width, this.#image.height) / FEWEST_ACROSS);
  }

  /** @param {Partial<Pick<Viewport, "mode" | "swipe" | "zoom" | "centre" | "size">>} choices */
  choose(choices) {
    Object.assign(this, choices);
    this.zoom = Math.max(1, Math.min(this.mostZoom, this.zoom));
    if (choices.zoom !== undefined && this.zoom === 1) this.centre = [0.5, 0.5];
    this.#changed();
  }

  /** Drags the pictures. @param {number[]} by In CSS pixels. */
  pan(by) {
    const sides = [this.#image.width, this.#image.height];
    this.choose({
      centre: this.centre.map((at, axis) =>
        Math.max(0, Math.min(1, at - (by[axis] * this.step) / sides[axis])),
      ),
    });
  }

  reset() {
    [this.pictures, this.#subject] = [undefined, []];
    this.choose({ zoom: 1 });
  }

  /**
   * Asks for new pictures if what they are of has changed. One request is in flight at a time.
   * @param {{ width: number, height: number }} image The fixed one.
   * @param {unknown[]} alignment
   * @param {(window: number[], size: number[]) => Promise<Comparison>} draw
   */
  async refresh(image, alignment, draw) {
    const [[width, height], [x, y]] = [this.size, this.centre];
    const subject = [...alignment, this.zoom, x, y, width, height];
    if (this.#isWaiting || width === 0 || subject.every((part, index) => part === this.#subject[index]))
      return;
    [this.#image, this.#subject, this.#isWaiting] = [image, subject, true];
    this.step = Math.max(image.width / width, image.height / height) / this.zoom;
    const density = Math.min(devicePixelRatio, WIDEST / width);
    const window = [x * (image.width - 1), y * (image.height - 1), this.step / density];
    // A request fails only when its worker is ended, by a cancel.
    const pictures = await draw(
      window,
      this.size.map((side) => Math.ceil(side * density)),
    ).catch(() => undefined);
    if (subject === this.#subject) this.pictures = pictures ?? this.pictures;
    this.#isWaiting = false;
    this.#changed();
  }
}
