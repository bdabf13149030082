// The lines, dots, markers and arrows of a plot, as plain data in its pixels. `paint.js` draws them on a canvas, and
// writes the same geometry as SVG for an export.

/** @import { Look, Theme } from "./palette.js" */
/** @import { Area, Point } from "./plot.js" */

/**
 * @typedef {object} Shape
 * @property {Point[]} [points] A line through these. A point that is not a number breaks it.
 * @property {string} [path] Or else an outline, in the notation of SVG's paths.
 * @property {number[]} [matrix] It moves and scales the path, and leaves the stroke's width alone.
 * @property {Point[]} [copies] The path stands at each of these, in place of the origin.
 * @property {string} [fill]
 * @property {number} [fillOpacity]
 * @property {string} [stroke]
 * @property {number} [strokeOpacity]
 * @property {number} [width] That of the stroke. It is 1 by default.
 * @property {number[]} [dash]
 * @property {boolean} [hasHoles] Whether an outline inside another is a hole in it.
 * @property {boolean} [isRimmed] Whether the stroke lies under the fill, so that only its outer half shows.
 */

/** @typedef {{ words: string, at: Point, colour: string, anchor: "start" | "middle" | "end" }} Note */
/** @typedef {Shape | Note | false | undefined | null | Marks[]} Marks Lists of marks may hold lists, and gaps. */

/** A line that runs further off a plot than this many pixels is slow to draw, so it is cut short. */
const FURTHEST = 3000;
/** A line that is this many times longer than its plot is wide and high together is too tangled for dashes to show. */
const TANGLED = 1.6;
/** Such a line is thinner by this factor. That brings the usual one under a pixel, which a browser draws far faster. */
const TANGLED_THICKNESS = 0.52;

const CIRCLE = "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0";
export const STAR = "M0-7l2.1 4.4l4.7.6l-3.5 3.3l.9 4.7l-4.2-2.3l-4.2 2.3l.9-4.7l-3.5-3.3l4.7-.6z";

/** A coordinate, brought within that reach. */
export const near = (/** @type {number} */ at) => Math.max(-FURTHEST, Math.min(FURTHEST, at));

/** The matrix that lays the unit square, with its y upwards, over an area. @param {Area} area */
export const overArea = ({ width, height }) => [width, 0, 0, -height, 0, height];

/**
 * The shapes and the notes among some marks, each in their order.
 * @param {Marks} marks
 */
export function flattened(
  marks,
  found = { shapes: /** @type {Shape[]} */ ([]), notes: /** @type {Note[]} */ ([]) },
) {
  if (Array.isArray(marks)) for (const mark of marks) flattened(mark, found);
  else if (marks && "words" in marks) found.notes.push(marks);
  else if (marks) found.shapes.push(marks);
  return found;
}

/**
 * A racer's line.
 * @param {Point[]} points
 * @param {Pick<Look, "colour" | "dash">} look
 * @param {number} thickness
 * @param {number} plotSize
 * @returns {Shape}
 */
export function line(points, { colour, dash }, thickness, plotSize) {
  let length = 0;
  for (let at = 1; at < points.length && length <= TANGLED * plotSize; at++)
    length +=
      Math.hypot(
        near(points[at][0]) - near(points[at - 1][0]),
        near(points[at][1]) - near(points[at - 1][1]),
      ) || 0;
  return length > TANGLED * plotSize
    ? { points, stroke: colour, width: TANGLED_THICKNESS * thickness }
    : { points, stroke: colour, width: thickness, dash: dash.map((part) => (part * thickness) / 2) };
}

/**
 * An outline at each of some points.
 * @param {string} path It lies around the origin.
 * @param {Point[]} copies
 * @param {number} scale
 * @param {Shape} style
 * @returns {Shape}
 */
export const stamps = (path, copies, scale, style) => ({
  path,
  copies,
  matrix: [scale, 0, 0, scale, 0, 0],
  ...style,
});

/** @type {(centres: Point[], radius: number, style: Shape) => Shape} */
export const circles = (centres, radius, style) => stamps(CIRCLE, centres, radius, style);

/**
 * A dot at each point, but for those that would lie on the last.
 * @param {Point[]} points
 * @param {string} colour
 * @param {number} size
 */
export function dots(points, colour, size) {
  let last = [Infinity, Infinity];
  const isApart = (/** @type {Point} */ point) =>
    Math.hypot(point[0] - last[0], point[1] - last[1]) > size / 2 && (last = point);
  return circles(points.filter(isApart), size / 2, { fill: colour });
}

/**
 * A racer's shape.
 * @param {Point} point
 * @param {Pick<Look, "colour" | "shape">} look
 * @param {Theme} theme
 */
export function marker(point, { colour, shape }, { card, scale }, size = 1.1) {
  return stamps(shape, [point], size * scale, {
    fill: colour,
    stroke: card,
    width: 2.5 * size * scale,
    isRimmed: true,
  });
}

/**
 * Words, which get a rim in the colour of the card so that they can be read over lines.
 * @type {(words: string, at: Point, colour: string, anchor?: Note["anchor"]) => Note}
 */
export const note = (words, at, colour, anchor = "start") => ({ words, at, colour, anchor });

/**
 * The ring at which the racers start, with its name above it, or below where there is no room.
 * @param {Point} point
 * @param {string} name
 * @param {Theme} theme
 * @returns {Marks}
 */
export function startRing([x, y], name, { ink, card, scale }) {
  const [radius, gap] = [11 * scale, 21 * scale];
  return [
    circles([[x, y]], radius, { stroke: ink, width: 2 * scale, fill: card, fillOpacity: 0.4 }),
    note(name, [x, y < gap + radius ? y + gap : y - gap], ink, "middle"),
  ];
}

/**
 * An arrow, with its name at its tip.
 * @param {Point} from
 * @param {Point} to
 * @param {{ colour: string, name: string, isDashed?: boolean }} look
 * @param {Theme} theme
 * @returns {Marks}
 */
export function arrow(from, to, { colour, name, isDashed }, { scale }) {
  const [across, down] = [near(to[0]) - from[0], near(to[1]) - from[1]];
  const length = Math.hypot(across, down);
  if (!(length > 1)) return undefined;
  const [cos, sin, head] = [across / length, down / length, Math.min(9 * scale, length)];
  const matrix = [cos, sin, -sin, cos, ...from];
  const anchor = Math.abs(across) < length / 3 ? "middle" : across > 0 ? "start" : "end";
  return [
    {
      path: `M0 0H${length - head / 2}`,
      matrix,
      stroke: colour,
      width: 2.2 * scale,
      dash: isDashed ? [5, 4] : [],
    },
    { path: `M${length} 0l${-head} ${0.42 * head}v${-0.84 * head}z`, matrix, fill: colour },
    note(name, [to[0] + 11 * scale * cos, to[1] + 11 * scale * sin], colour, anchor),
  ];
}
