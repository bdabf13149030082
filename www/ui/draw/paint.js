// Draws a plot's shapes on a canvas, and writes the same shapes as SVG for an export.

import { near } from "./marks.js";

/** @import { Shape } from "./marks.js" */
/** @import { Point } from "./plot.js" */

/**
 * @typedef {object} Layer
 * @property {Shape[]} shapes
 * @property {Point} origin Where on the canvas their coordinates start.
 * @property {Point} [clip] The width and the height, from the origin, outside which nothing shows.
 */

const IDENTITY = [1, 0, 0, 1, 0, 0];

/** @type {WeakMap<HTMLCanvasElement, Layer[]>} What each canvas of a plot shows now. */
const painted = new WeakMap();

/** The matrix of each copy of a shape's path. @param {Shape} shape */
function placements({ matrix = IDENTITY, copies }) {
  const shown = copies?.filter(([x, y]) => !Number.isNaN(x + y));
  return shown?.map(([x, y]) => [...matrix.slice(0, 4), near(x), near(y)]) ?? [matrix];
}

/**
 * Goes along a line.
 * @param {Point[]} points
 * @param {(x: number, y: number, isJoined: boolean) => unknown} reach
 */
function follow(points, reach) {
  let isJoined = false;
  for (const [x, y] of points) {
    const isPoint = !Number.isNaN(x + y);
    if (isPoint) reach(near(x), near(y), isJoined);
    isJoined = isPoint;
  }
}

/** @param {Shape} shape */
function outlineOf(shape) {
  const outline = new Path2D();
  if (shape.points)
    follow(shape.points, (x, y, isJoined) => (isJoined ? outline.lineTo(x, y) : outline.moveTo(x, y)));
  else {
    const path = new Path2D(shape.path);
    for (const [a, b, c, d, e, f] of placements(shape)) outline.addPath(path, { a, b, c, d, e, f });
  }
  return outline;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Shape} shape
 */
function paintShape(context, shape) {
  const {
    fill,
    fillOpacity = 1,
    stroke,
    strokeOpacity = 1,
    width = 1,
    dash = [],
    hasHoles,
    isRimmed,
  } = shape;
  const outline = outlineOf(shape);
  const paintStroke = () => {
    Object.assign(context, { strokeStyle: stroke, globalAlpha: strokeOpacity, lineWidth: width }).setLineDash(
      dash,
    );
    context.stroke(outline);
  };
  if (stroke && isRimmed) paintStroke();
  if (fill)
    Object.assign(context, { fillStyle: fill, globalAlpha: fillOpacity }).fill(
      outline,
      hasHoles ? "evenodd" : "nonzero",
    );
  if (stroke && !isRimmed) paintStroke();
}

/** @type {(layers: Layer[]) => import("./canvas.js").Draw} */
export const painting = (layers) => (context) => {
  painted.set(context.canvas, layers);
  for (const { shapes, origin, clip } of layers) {
    context.save();
    context.translate(...origin);
    if (clip) context.clip(new Path2D(`M0 0H${clip[0]}V${clip[1]}H0z`));
    for (const shape of shapes) paintShape(context, shape);
    context.restore();
  }
};

/**
 * @param {string} name
 * @param {Record<string, string | number | undefined>} attributes
 * @param {(Node | string)[]} children
 */
export function svgElement(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes))
    if (value !== undefined) element.setAttribute(key, String(value));
  element.append(...children);
  return element;
}

/** @param {Shape} shape */
function shapeAsSvg(shape) {
  const {
    points,
    path,
    fill = "none",
    fillOpacity,
    stroke,
    strokeOpacity,
    width,
    dash,
    hasHoles,
    isRimmed,
  } = shape;
  let line = "";
  follow(
    points ?? [],
    (x, y, isJoined) => (line += `${isJoined ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`),
  );
  // A path that is scaled alike both ways gets a stroke that makes up for it. Any other needs a vector effect.
  const [a, b, c, d] = shape.matrix ?? IDENTITY;
  const scale = a === d && b === -c ? Math.hypot(a, b) : undefined;
  const unscaled = (/** @type {number} */ length) => length / (scale ?? 1);
  const placed = (/** @type {number[]} */ matrix) =>
    svgElement("path", {
      d: path,
      transform: `matrix(${matrix.join(" ")})`,
      "vector-effect": scale ? undefined : "non-scaling-stroke",
    });
  const group = svgElement("g", {
    fill,
    "fill-opacity": fillOpacity,
    "fill-rule": hasHoles ? "evenodd" : undefined,
    stroke,
    "stroke-opacity": strokeOpacity,
    "stroke-width": unscaled(width ?? 1),
    "stroke-dasharray": dash?.map(unscaled).join(" ") || undefined,
    "paint-order": isRimmed ? "stroke" : undefined,
  });
  for (const part of points ? [svgElement("path", { d: line })] : placements(shape).map(placed))
    group.append(part);
  return group;
}

/**
 * What the canvas of a plot shows, as vectors. Any other canvas has none.
 * @param {HTMLCanvasElement} canvas
 */
export function vectorsOf(canvas) {
  return painted.get(canvas)?.map(({ shapes, origin, clip }) => {
    const all = shapes.map(shapeAsSvg);
    const content = clip ? [svgElement("svg", { width: clip[0], height: clip[1] }, ...all)] : all;
    return svgElement(
      "g",
      { transform: `translate(${origin.join(" ")})`, "stroke-linejoin": "round" },
      ...content,
    );
  });
}
