// The lines, dots, markers and arrows of a plot, in its pixels.

import { nothing, svg } from "lit";

/** @import { Look, Theme } from "./palette.js" */
/** @import { Point } from "./plot.js" */

/** A line that runs further off a plot than this many pixels is slow to draw, so it is cut short. */
const FURTHEST = 3000;
/** A line that is this many times longer than its plot is wide and high together is too tangled for dashes to show. */
const TANGLED = 1.6;
/** Such a line is thinner by this factor. That brings the usual one under a pixel, which a browser draws far faster. */
const TANGLED_THICKNESS = 0.52;

/** A line is drawn in pieces of this many points. While it grows, the browser then paints only the last one again. */
const PIECE = 48;

/** A coordinate within that reach, in whole tenths of a pixel. */
const tenths = (/** @type {number} */ at) => Math.round(10 * Math.max(-FURTHEST, Math.min(FURTHEST, at)));
const near = (/** @type {number} */ at) => tenths(at) / 10;

/** @type {string[]} Writing fractions is most of the time that a frame's curves take, so each is written once. */
const written = new Array(20 * FURTHEST + 1);
const textOf = (/** @type {number} */ at) => (written[tenths(at) + 10 * FURTHEST] ??= String(near(at)));

/** @param {Point[]} points A point that is not a number breaks the line. */
export function pathOf(points) {
  /** @type {string[][]} The x and y of each point, for each unbroken part. */
  const parts = [[]];
  for (const point of points) {
    if (Number.isNaN(point[0] + point[1])) parts.push([]);
    else parts[parts.length - 1].push(textOf(point[0]), textOf(point[1]));
  }
  return parts.map((part) => (part.length > 0 ? `M${part.join(" ")}` : "")).join("");
}

/**
 * A racer's line.
 * @param {Point[]} points
 * @param {Pick<Look, "colour" | "dash">} look
 * @param {number} thickness
 * @param {number} plotSize
 */
export function line(points, { colour, dash }, thickness, plotSize) {
  /** How far along the line each piece starts. */
  const offsets = [0];
  let length = 0;
  for (let at = 1; at < points.length && length <= TANGLED * plotSize; at++) {
    const across = tenths(points[at][0]) - tenths(points[at - 1][0]);
    const down = tenths(points[at][1]) - tenths(points[at - 1][1]);
    length += Math.sqrt(across * across + down * down) / 10 || 0;
    if (at % PIECE === 0) offsets.push(Math.round(10 * length) / 10);
  }
  const isTangled = length > TANGLED * plotSize;
  const dashes = isTangled ? "" : dash.map((part) => (part * thickness) / 2).join(" ");
  // Each piece shares a segment with the next, so that they join as one line does.
  const pieces = Array.from({ length: Math.max(1, Math.ceil((points.length - 2) / PIECE)) }, (_, piece) => {
    const path = pathOf(points.slice(piece * PIECE, (piece + 1) * PIECE + 2));
    return svg`<path d=${path} stroke-dashoffset=${dashes ? offsets[piece] : 0} />`;
  });
  return svg`<g fill="none" stroke=${colour} stroke-width=${isTangled ? TANGLED_THICKNESS * thickness : thickness} stroke-dasharray=${dashes || "none"}>${pieces}</g>`;
}

/**
 * A dot at each point, but for those that would lie on the last.
 * @param {Point[]} points
 * @param {string} colour
 * @param {number} size
 */
export function dots(points, colour, size) {
  let path = "";
  let last = [Infinity, Infinity];
  for (const point of points) {
    if (!(Math.hypot(point[0] - last[0], point[1] - last[1]) > size / 2)) continue;
    path = `${path}M${near(point[0])} ${near(point[1])}h0`;
    last = point;
  }
  return svg`<path d=${path} stroke=${colour} stroke-width=${size} stroke-linecap="round" />`;
}

/**
 * A racer's shape.
 * @param {Point} point
 * @param {Pick<Look, "colour" | "shape">} look
 * @param {Theme} theme
 */
export function marker([x, y], { colour, shape }, { card, scale }, size = 1.1) {
  if (Number.isNaN(x + y)) return nothing;
  return svg`<path d=${shape} transform="translate(${near(x)} ${near(y)}) scale(${size * scale})" fill=${colour} stroke=${card} stroke-width="2.5" paint-order="stroke" />`;
}

/**
 * Words with a rim in the colour of the card, so that they can be read over lines.
 * @param {string} words
 * @param {Point} point
 * @param {string} colour
 * @param {Theme} theme
 */
export function note(words, [x, y], colour, { card, scale }, anchor = "start") {
  return svg`<text x=${near(x)} y=${near(y)} dy="0.35em" text-anchor=${anchor} font-weight="600" fill=${colour} stroke=${card} stroke-width=${3 * scale} paint-order="stroke">${words}</text>`;
}

/**
 * An arrow, with its name at its tip.
 * @param {Point} from
 * @param {Point} to
 * @param {{ colour: string, name: string, isDashed?: boolean }} look
 * @param {Theme} theme
 */
export function arrow(from, to, { colour, name, isDashed }, theme) {
  const [across, down] = [near(to[0]) - from[0], near(to[1]) - from[1]];
  const length = Math.hypot(across, down);
  if (!(length > 1)) return nothing;
  const head = Math.min(9 * theme.scale, length);
  const beyond = (/** @type {number} */ axis) =>
    to[axis] + ([across, down][axis] / length) * 11 * theme.scale;
  const anchor = Math.abs(across) < length / 3 ? "middle" : across > 0 ? "start" : "end";
  return svg`<g transform="translate(${from}) rotate(${(Math.atan2(down, across) * 180) / Math.PI})" stroke=${colour} stroke-width=${2.2 * theme.scale}>
      <path d="M0 0H${length - head / 2}" stroke-dasharray=${isDashed ? "5 4" : "none"} />
      <path d="M${length} 0l${-head} ${0.42 * head}v${-0.84 * head}z" fill=${colour} stroke="none" />
    </g>${note(name, [beyond(0), beyond(1)], colour, theme, anchor)}`;
}

export const STAR = "M0-7l2.1 4.4l4.7.6l-3.5 3.3l.9 4.7l-4.2-2.3l-4.2 2.3l.9-4.7l-3.5-3.3l4.7-.6z";
