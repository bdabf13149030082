// Painting lines on a picture, by mouse, touch or keyboard.

import { ARROWS, dragging } from "../../ui/draw/pointer.js";

/** @import { Point } from "../../ui/draw/plot.js" */
/** @typedef {{ label: number, points: Point[] }} Line Its points are shares of the picture's width and height. */

export const HOW_TO_PAINT = "Drag to paint. With keys: the arrows move, and Shift or Space paints.";
/** A pointer must move this share of the picture to add a point, which keeps a line short enough for a link. */
const LEAST_MOVE = 0.008;
/** One press of an arrow key moves this share of the picture. */
const KEY_MOVE = 1 / 32;

export class Brush {
  label = 0;
  /** @type {Point} Where the keyboard paints. */
  cursor = [0.5 + KEY_MOVE / 2, 0.5 + KEY_MOVE / 2];
  /** Whether the keyboard was used last, so that its cursor must show. */
  hasCursor = false;
  /** @type {Line[]} The lines that are not yet in the document. The list is replaced when one of them grows. */
  pending = [];

  /** @type {Line | undefined} */
  #line;
  #changed;

  /** @param {{ changed: () => void }} app */
  constructor({ changed }) {
    this.#changed = changed;
  }

  /** @param {number} label */
  choose(label) {
    this.label = label;
    this.#changed();
  }

  /**
   * The listeners of the picture's element.
   * @param {(line: Line) => Promise<unknown>} commit Puts a finished line in the document.
   */
  listeners(commit) {
    const lift = async () => {
      const line = this.#line;
      this.#line = undefined;
      if (!line) return;
      await commit(line);
      this.pending = this.pending.filter((other) => other !== line);
      this.#changed();
    };
    const pointerdown = dragging(() => {
      this.hasCursor = false;
      return { move: (point) => this.#reach(point), end: lift };
    });
    const keydown = (/** @type {KeyboardEvent} */ event) => {
      const arrow = event.key === " " ? [0, 0] : ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      const isDown = event.shiftKey || event.key === " " || this.#line;
      if (isDown) this.#reach(this.cursor);
      const moved = this.cursor.map((at, axis) => at + KEY_MOVE * arrow[axis]);
      if (moved.every((at) => at > 0 && at < 1)) this.cursor = /** @type {Point} */ (moved);
      if (isDown) this.#reach(this.cursor);
      this.hasCursor = true;
      this.#changed();
    };
    const keyup = (/** @type {KeyboardEvent} */ { key }) => ["Shift", " "].includes(key) && lift();
    return { pointerdown, keydown, keyup, blur: lift };
  }

  /** @param {Point} point */
  #reach(point) {
    const [x, y] = point.map((at) => Math.max(-0.1, Math.min(1.1, at)));
    const [lastX, lastY] = this.#line?.points.at(-1) ?? [Infinity, Infinity];
    if (Math.hypot(x - lastX, y - lastY) < LEAST_MOVE) return;
    const others = this.pending.filter((line) => line !== this.#line);
    this.#line ??= { label: this.label, points: [] };
    this.#line.points.push([x, y]);
    this.pending = [...others, this.#line];
    this.#changed();
  }
}
