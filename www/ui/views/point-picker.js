// A point of a plot that is moved by dragging, or by the arrow keys.

import { html } from "lit";

import { dragging, nudging } from "../draw/pointer.js";
import { number } from "../words.js";

/** @import { Area, Point } from "../draw/plot.js" */

/** An arrow key moves the point by this share of the plot. */
const NUDGE = 1 / 40;

/** The side of a point's grip, in pixels, which is about a fingertip's. */
const FINGER = 56;

/**
 * The part of a picture from which a finger drags in any direction, and does not scroll the page.
 * @param {string[]} centre Its left and top, as lengths in CSS.
 * @param {string} side
 */
export const grip = ([left, top], side) =>
  html`<div class="grip" .style="left: ${left}; top: ${top}; width: ${side}; height: ${side}"></div>`;

/**
 * What lies over a plot's area and takes the pointer. The point never leaves the plot.
 * @param {string} name
 * @param {Area} area
 * @param {Point} point
 * @param {(point: Point, gesture: object) => unknown} commit
 * @param {number} [nudge] The share of the plot that an arrow key moves it by.
 */
export function pointPicker(name, { x, y, width, height, valuesAt }, point, commit, nudge = NUDGE) {
  /** Three digits of the plot's own size are all that a pointer can give. */
  const pointAt = (/** @type {number[]} */ shares) => {
    const inside = /** @type {Point} */ (shares.map((share) => Math.max(0.002, Math.min(0.998, share))));
    // On a logarithmic axis that size is the one near the point.
    const [from, to] = [valuesAt(inside), valuesAt([inside[0] + 0.001, inside[1] + 0.001])];
    const spans = [0, 1].map((axis) => Number((1000 * Math.abs(to[axis] - from[axis])).toPrecision(6)));
    const decimals = spans.map((span) => Math.max(0, Math.min(100, 3 - Math.floor(Math.log10(span)))));
    return /** @type {Point} */ (
      valuesAt(inside).map((value, axis) => Number(value.toFixed(decimals[axis])))
    );
  };
  return html`<div
    class="grabbable"
    role="application"
    tabindex="0"
    aria-label="${name} is at ${point.map(number).join(", ")}. Drag it, or use the arrow keys."
    @pointerdown=${dragging((_, gesture) => ({ move: (share) => commit(pointAt(share), gesture) }))}
    @keydown=${nudging(point, ([u, v], [right, down]) => pointAt([x(u) / width + right * nudge, y(v) / height + down * nudge]), commit)}
  >
    ${grip([`${x(point[0])}px`, `${y(point[1])}px`], `${FINGER}px`)}
  </div>`;
}
