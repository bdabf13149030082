// Drawing paint on a picture.

import { drawLine } from "../../ui/draw/canvas.js";

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{ radius: number, points: number[] }} stroke Its points have x and y in turn.
 * @param {string} colour
 */
export function drawStroke(context, { radius, points }, colour) {
  /** @type {[number, number][]} A line needs two points, even for a dot. */
  const path = [[points[0] + 0.01, points[1]]];
  for (let at = 0; at < points.length; at += 2) path.push([points[at], points[at + 1]]);
  Object.assign(context, { lineCap: "round", lineJoin: "round" });
  drawLine(context, path, { colour }, 2 * radius);
}

/**
 * Shows where the keyboard paints, if that was used last.
 * @param {CanvasRenderingContext2D} context
 * @param {import("../crf/brush.js").Brush} brush
 * @param {number} width
 * @param {number} height
 */
export function drawCursor(context, { hasCursor, cursor }, width, height) {
  if (!hasCursor) return;
  const [x, y] = [cursor[0] * width, cursor[1] * height];
  Object.assign(context, { strokeStyle: "#000", lineWidth: 4 }).strokeRect(x - 7, y - 7, 14, 14);
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 2 }).strokeRect(x - 7, y - 7, 14, 14);
}
