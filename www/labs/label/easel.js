// The image, with the model's labels and the user's paint over it.

import { html } from "lit";
import { UNLABELLED } from "#limits";
import { drawing } from "../../ui/draw/canvas.js";
import { Brush, HOW_TO_PAINT } from "../crf/brush.js";
import { drawCursor, drawStroke } from "../strokes/drawing.js";
import { nameOf, updateEntry } from "./state.js";

/** @import { BrushStroke } from "#wasm" */
/** @import { Labeller } from "./labeller.js" */
/** @import { Entry } from "./state.js" */

/** How strongly each layer covers the image. */
const OPACITY = { labels: 0.35, doubt: 0.8, image: 0 };
/** The eraser is this many times as wide as the brush. */
const ERASER_WIDTH = 3;

export class LabelBrush extends Brush {
  label = 1;
}

/** @type {(labeller: Labeller, label: number) => number[]} */
export const colourOf = ({ shown }, label) =>
  label === UNLABELLED || !shown ? [255, 255, 255] : [...shown.colours.subarray(3 * label, 3 * label + 3)];

/**
 * @param {Labeller} labeller
 * @param {Entry} entry
 */
export function easel(labeller, entry) {
  const { app, zoom, layer } = labeller;
  const [brush, drawn] = [app.part(LabelBrush), labeller.drawn()];
  /** @type {(line: import("../crf/brush.js").Line) => BrushStroke} */
  const strokeOf = ({ label, points }) => ({
    label,
    radius: ((label === UNLABELLED ? ERASER_WIDTH : 1) * labeller.radius) / zoom.magnification,
    points: points.flatMap((point) => zoom.toImage(point).map((at) => Math.round(10 * at) / 10)),
  });
  const on = zoom.around(brush, async (line) => {
    if (!drawn) return;
    const stroke = strokeOf(line);
    await app.edit(updateEntry(entry.id, ({ strokes }) => ({ strokes: [...strokes, stroke] })));
  });
  /** @type {import("../../ui/draw/canvas.js").Draw} */
  const draw = (context, width, height) => {
    if (!drawn) return;
    const { left, top, step, width: columns, height: rows } = drawn.viewed;
    context.save();
    zoom.enter(context);
    context.imageSmoothingEnabled = zoom.magnification * step < 2;
    for (const picture of [drawn.image, drawn.overlay, drawn.paint]) {
      context.globalAlpha = picture === drawn.overlay ? OPACITY[layer] : 1;
      if (picture) context.drawImage(picture, left, top, columns * step, rows * step);
    }
    context.globalAlpha = 1;
    // The newest strokes show at once, before the worker has painted them.
    const newest = [
      ...entry.strokes.slice(drawn.strokes.length),
      ...(zoom.isMoving ? [] : brush.pending.map(strokeOf)),
    ];
    for (const stroke of newest) drawStroke(context, stroke, `rgb(${colourOf(labeller, stroke.label)})`);
    context.restore();
    drawCursor(context, brush, width, height);
  };
  return html`<canvas
    class="painting ${zoom.isMoveTool ? "moving" : ""}"
    .style="--shape: ${zoom.shape[0] / zoom.shape[1]}"
    role="img"
    tabindex="0"
    aria-label="${nameOf(entry)}, with ${entry.strokes.length} strokes. ${HOW_TO_PAINT}"
    @pointerdown=${on.pointerdown}
    @wheel=${on.wheel}
    @keydown=${on.keydown}
    @keyup=${on.keyup}
    @blur=${on.blur}
    ${drawing([drawn, entry, layer, brush.pending, brush.cursor, brush.hasCursor, zoom.scale, zoom.centre], draw, zoom.resize)}
  ></canvas>`;
}
