// Drawing on a canvas that is sharp at any size and pixel density.

import { measured } from "./measured.js";

/** @import { Picture } from "#wasm" */
/** @import { Point } from "./plot.js" */
/** @typedef {(context: CanvasRenderingContext2D, width: number, height: number) => void} Draw In CSS pixels. */

/** @type {WeakSet<HTMLCanvasElement>} A canvas takes memory and time once it is touched, so a blank one is left alone. */
const touched = new WeakSet();

/**
 * On a canvas whose size CSS sets: draws again when it is resized, or one of the inputs changes.
 * @param {unknown[]} inputs
 * @param {Draw | undefined} draw
 * @param {(width: number, height: number) => void} [onResize]
 * @returns {unknown}
 */
export const drawing = (inputs, draw, onResize) =>
  measured(inputs, (/** @type {HTMLCanvasElement} */ canvas, { width, height }, isResized) => {
    if (isResized) onResize?.(width, height);
    const context = (draw || touched.has(canvas)) && height > 0 && canvas.getContext("2d");
    if (!context) return;
    touched.add(canvas);
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down)
      Object.assign(canvas, { width: across, height: down });
    context.clearRect(0, 0, across, down);
    context.save();
    context.scale(canvas.width / width, canvas.height / height);
    context.lineJoin = "round";
    draw?.(context, width, height);
    context.restore();
  });

/**
 * The picture that each canvas last drew, on a hidden canvas that is used again for the next.
 * @type {WeakMap<CanvasRenderingContext2D, { surface: HTMLCanvasElement, picture: Picture }>}
 */
const held = new WeakMap();

/**
 * Stretches a picture over a box.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 * @param {[number, number, number, number]} box Its left, top, width and height.
 */
export function stretchPicture(context, picture, box) {
  const { surface = document.createElement("canvas"), picture: last } = held.get(context) ?? {};
  const { width, height } = picture;
  if (width !== last?.width || height !== last?.height) Object.assign(surface, { width, height });
  if (picture !== last) surface.getContext("2d")?.putImageData(picture, 0, 0);
  held.set(context, { surface, picture });
  context.drawImage(surface, ...box);
}

/**
 * Draws a picture as large as fits, and returns the mapping from its pixels to the canvas.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 * @param {number} width
 * @param {number} height
 * @returns {(point: Point) => Point}
 */
export function drawPicture(context, picture, width, height) {
  const scale = Math.min(width / picture.width, height / picture.height);
  const [left, top] = [(width - scale * picture.width) / 2, (height - scale * picture.height) / 2];
  // Small images show their pixels.
  context.imageSmoothingEnabled = scale < 2.5;
  stretchPicture(context, picture, [left, top, scale * picture.width, scale * picture.height]);
  return ([x, y]) => [left + scale * (x + 0.5), top + scale * (y + 0.5)];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} points
 * @param {{ colour: string, dash?: number[] }} look
 * @param {number} width
 */
export function drawLine(context, points, { colour, dash = [] }, width) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.setLineDash(dash);
  Object.assign(context, { strokeStyle: colour, lineWidth: width });
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Point} point
 * @param {import("./palette.js").Look} look
 * @param {string} rim
 */
export function drawMarker(context, [x, y], { colour, shape }, rim, scale = 1) {
  const path = new Path2D(shape);
  context.save();
  context.transform(scale, 0, 0, scale, x, y);
  context.setLineDash([]);
  Object.assign(context, { fillStyle: colour, strokeStyle: rim, lineWidth: 2.5 });
  context.stroke(path);
  context.fill(path);
  context.restore();
}
