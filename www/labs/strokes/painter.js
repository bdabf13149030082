// A picture to zoom and to paint on, for cutting out and for labelling.

import { html } from "lit";
import { drawLine, drawing } from "../../ui/draw/canvas.js";
import { Brush, HOW_TO_PAINT } from "../crf/brush.js";

/** @import { Zoom } from "./zoom.js" */
/** @typedef {{ label: number, radius: number, points: number[] }} Stroke Its points have x and y in turn. */

/** It begins with the first object. */
export class ObjectBrush extends Brush {
  label = 1;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Omit<Stroke, "label">} stroke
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
 * @param {Brush} brush
 * @param {number} width
 * @param {number} height
 */
function drawCursor(context, { hasCursor, cursor }, width, height) {
  if (!hasCursor) return;
  const [x, y] = [cursor[0] * width, cursor[1] * height];
  Object.assign(context, { strokeStyle: "#000", lineWidth: 4 }).strokeRect(x - 7, y - 7, 14, 14);
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 2 }).strokeRect(x - 7, y - 7, 14, 14);
}

/**
 * @param {Brush} brush
 * @param {Zoom} zoom
 * @param {object} picture
 * @param {string} picture.description It is read aloud.
 * @param {unknown[]} picture.inputs It is drawn again when one of these changes.
 * @param {(label: number, points: number[][]) => Stroke} picture.strokeOf The points are in the image's pixels.
 * @param {(stroke: Stroke) => Promise<unknown>} picture.add Puts a finished stroke in the document.
 * @param {(context: CanvasRenderingContext2D, pending: Stroke[]) => void} picture.draw It draws in the image's pixels.
 *   The pending strokes are not yet in the document.
 */
export function painter(brush, zoom, { description, inputs, strokeOf, add, draw }) {
  /** @param {import("../crf/brush.js").Line} line */
  const onImage = ({ label, points }) =>
    strokeOf(
      label,
      points.map((point) => zoom.toImage(point)),
    );
  const on = zoom.around(brush, (line) => add(onImage(line)));
  /** @type {import("../../ui/draw/canvas.js").Draw} */
  const drawAll = (context, width, height) => {
    context.save();
    zoom.enter(context);
    draw(context, zoom.isMoving ? [] : brush.pending.map(onImage));
    context.restore();
    drawCursor(context, brush, width, height);
  };
  const [across, down] = brush.cursor.map((at) => Math.round(100 * at));
  return html`<canvas
    class="painting ${zoom.isMoveTool ? "moving" : ""}"
    .style="--shape: ${zoom.shape[0] / zoom.shape[1]}"
    role="img"
    tabindex="0"
    aria-label="${description}. ${HOW_TO_PAINT} The brush is ${across}% across and ${down}% down."
    @pointerdown=${on.pointerdown}
    @wheel=${on.wheel}
    @keydown=${on.keydown}
    @keyup=${on.keyup}
    @blur=${on.blur}
    ${drawing([...inputs, brush.pending, brush.cursor, brush.hasCursor, zoom.scale, zoom.centre], drawAll, zoom.resize)}
  ></canvas>`;
}
