// Zooming and moving a picture that is painted on: by buttons, by two fingers, or by the wheel.

import { html } from "lit";
import { ARROWS, pointerShare } from "../../ui/draw/pointer.js";

/** @import { Brush, Line } from "../crf/brush.js" */

/** At the most zoom, one of the image's pixels spans this many CSS pixels. */
const MOST_MAGNIFICATION = 24;
/** A button zooms by this factor. */
const STEP = 2;
/** So many pixels of the wheel double the zoom. */
const WHEEL_DOUBLING = 200;
/** An arrow key moves the picture by this share of the view. */
const KEY_MOVE = 0.2;

export class Zoom {
  /** It is 1 when the whole image just fits. */
  scale = 1;
  /** The point in the middle of the view, as shares of the image. */
  centre = [0.5, 0.5];
  /** The image's width and height. */
  shape = [1, 1];
  /** Whether a drag moves the picture, and does not paint. */
  isMoveTool = false;
  /** Whether the present touch moves the picture. What its first finger painted is then dropped. */
  isMoving = false;

  /** The view's size in CSS pixels. */
  #size = [1, 1];
  /** @type {unknown} */
  #image;
  /** @type {Map<number, number[]>} Where each pointer is, as shares of the view. */
  #pointers = new Map();
  #changed;

  /** @param {{ changed: () => void }} app */
  constructor({ changed }) {
    this.#changed = changed;
  }

  /** How many CSS pixels one of the image's spans. */
  get magnification() {
    return this.scale * Math.min(...this.#size.map((side, axis) => side / this.shape[axis]));
  }

  /** The left, top, right and bottom of what is in view, in whole pixels of the image. */
  get visible() {
    const corners = [...this.toImage([0, 0]).map(Math.floor), ...this.toImage([1, 1]).map(Math.ceil)];
    return corners.map((at, index) => Math.max(0, Math.min(this.shape[index % 2], at)));
  }

  /** Starts afresh if the image is another. @type {(image: unknown, size: { width: number, height: number }) => void} */
  follow(image, { width, height }) {
    if (image !== this.#image) Object.assign(this, { scale: 1, centre: [0.5, 0.5], isMoveTool: false });
    [this.#image, this.shape] = [image, [width, height]];
  }

  /** @type {(width: number, height: number) => void} */
  resize = (width, height) => void (this.#size = [width, height]);

  /** A point in the image's pixels. @param {number[]} share Of the view. */
  toImage(share) {
    return share.map(
      (at, axis) =>
        this.centre[axis] * this.shape[axis] + ((at - 0.5) * this.#size[axis]) / this.magnification,
    );
  }

  /** Makes a context draw in the image's pixels, and only on the image. @param {CanvasRenderingContext2D} context */
  enter(context) {
    const [left, top] = this.toImage([0, 0]);
    context.scale(this.magnification, this.magnification);
    context.translate(-left, -top);
    context.beginPath();
    context.rect(0, 0, this.shape[0], this.shape[1]);
    context.clip();
  }

  /**
   * Zooms by a factor, and takes the point of the image that is at `from` in the view to `to`.
   * @param {number} factor
   */
  #move(factor, from = [0.5, 0.5], to = from) {
    const held = this.toImage(from);
    const most = Math.max(STEP, (MOST_MAGNIFICATION * this.scale) / this.magnification);
    this.scale = Math.max(1, Math.min(most, this.scale * factor));
    this.centre = this.toImage(to).map((at, axis) => {
      const half = Math.min(0.5, this.#size[axis] / this.magnification / this.shape[axis] / 2);
      return Math.max(half, Math.min(1 - half, this.centre[axis] + (held[axis] - at) / this.shape[axis]));
    });
    this.isMoveTool &&= this.scale > 1;
    this.#changed();
  }

  /** Follows a pointer until it is lifted. @param {PointerEvent} down */
  #follow(down) {
    const [element, stopper] = [/** @type {HTMLElement} */ (down.currentTarget), new AbortController()];
    if (down.isPrimary) this.#pointers.clear();
    this.#pointers.set(down.pointerId, pointerShare(down));
    this.isMoving = this.#pointers.size > 1 || this.isMoveTool || down.button === 1;
    const grip = () => {
      const [one, other = one] = this.#pointers.values();
      const spread = Math.hypot(...one.map((at, axis) => (at - other[axis]) * this.#size[axis]));
      return { middle: one.map((at, axis) => (at + other[axis]) / 2), spread };
    };
    const follow = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== down.pointerId) return;
      if (event.type !== "pointermove") return (this.#pointers.delete(down.pointerId), stopper.abort());
      const before = grip();
      this.#pointers.set(down.pointerId, pointerShare(event));
      const { middle, spread } = grip();
      if (this.isMoving) this.#move(before.spread > 0 ? spread / before.spread : 1, before.middle, middle);
    };
    element.setPointerCapture(down.pointerId);
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"]))
      element.addEventListener(type, follow, { signal: stopper.signal });
  }

  /**
   * The listeners of a picture that is both zoomed and painted on.
   * @param {Brush} brush
   * @param {(line: Line) => Promise<unknown>} commit Its points are shares of the view.
   */
  around(brush, commit) {
    const on = brush.listeners(async (line) => this.isMoving || commit(line));
    const pointerdown = (/** @type {PointerEvent} */ event) => {
      this.#follow(event);
      if (!this.isMoving) on.pointerdown(event);
    };
    // A trackpad's pinch comes as the wheel with Ctrl. The plain wheel scrolls the page while the whole image shows.
    const wheel = (/** @type {WheelEvent} */ event) => {
      const { ctrlKey, metaKey, deltaX, deltaY } = event;
      if (!ctrlKey && !metaKey && this.scale === 1) return;
      event.preventDefault();
      if (ctrlKey || metaKey) this.#move(2 ** (-deltaY / WHEEL_DOUBLING), pointerShare(event));
      else this.#move(1, [deltaX / this.#size[0], deltaY / this.#size[1]], [0, 0]);
    };
    const keydown = (/** @type {KeyboardEvent} */ event) => {
      const arrow = ARROWS[event.key];
      this.isMoving &&= this.#pointers.size > 0;
      if (!this.isMoveTool || !arrow) return on.keydown(event);
      event.preventDefault();
      this.#move(
        1,
        arrow.map((way) => KEY_MOVE * way),
        [0, 0],
      );
    };
    return { ...on, pointerdown, wheel, keydown };
  }

  buttons() {
    const isWhole = this.scale === 1;
    const toggle = () => ((this.isMoveTool = !this.isMoveTool), this.#changed());
    return html`<div class="choices" role="group" aria-label="Zoom">
      <button
        aria-label="Zoom out"
        title="Zoom out"
        ?disabled=${isWhole}
        @click=${() => this.#move(1 / STEP)}
      >
        −
      </button>
      <button aria-label="Zoom in" title="Zoom in" @click=${() => this.#move(STEP)}>+</button>
      <button aria-pressed=${this.isMoveTool} ?disabled=${isWhole} @click=${toggle}>Move</button>
    </div>`;
  }
}
