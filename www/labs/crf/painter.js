// Painting a shape, of which the CRF then trains on noisy copies.

import { html } from "lit";
import { drawing } from "../../ui/draw/canvas.js";
import { keep } from "../../ui/state/document.js";
import { Brush, HOW_TO_PAINT } from "./brush.js";
import { chip } from "./tiles.js";
import { trainOn } from "./training-data.js";

/** @import { Document } from "../../ui/state/document.js" */

/** The side of a painted shape, in pixels. */
const SIDE = 32;
const BRUSHES = 4;
const GROUND = 1;
const BLANK = Array(SIDE * SIDE).fill(GROUND);

class ShapeBrush extends Brush {}

/**
 * The label of each pixel: what is being painted, or else the shape that the race trains on.
 * @param {Document} document
 * @returns {number[]}
 */
function shapeOf({ kept, experiment }) {
  const { data } = /** @type {any} */ (experiment.config.problem);
  return kept.crf?.shape ?? (data?.width === SIDE && data.height === SIDE ? data.shape : undefined) ?? BLANK;
}

/**
 * A shape with a line on it, three pixels wide.
 * @param {number[]} shape
 * @param {import("./brush.js").Line} line
 */
function withLine(shape, { label, points }) {
  const painted = [...shape];
  const within = (/** @type {number} */ at) => Math.max(0, Math.min(SIDE - 1, at));
  points.forEach((to, index) => {
    const from = points[index - 1] ?? to;
    for (let part = 0; part <= SIDE; part++) {
      const [x, y] = from.map((at, axis) => Math.floor(SIDE * at + (to[axis] - at) * part));
      for (const row of [y - 1, y, y + 1].map(within))
        painted.fill(label, row * SIDE + within(x - 1), row * SIDE + within(x + 1) + 1);
    }
  });
  return painted;
}

/**
 * @param {import("../../ui/app.js").App} app
 * @param {number[][]} colours
 */
export function painter(app, colours) {
  const brush = app.part(ShapeBrush);
  const committed = shapeOf(app.document);
  const shape = brush.pending.reduce(withLine, committed);
  const on = brush.listeners((line) =>
    app.edit((document) => keep("crf", { shape: withLine(shapeOf(document), line) })(document)),
  );
  const [x, y] = brush.cursor.map((at) => Math.floor(SIDE * at));
  /** @type {import("../../ui/draw/canvas.js").Draw} */
  const draw = (context, width) => {
    const size = width / SIDE;
    shape.forEach((label, at) => {
      context.fillStyle = `rgb(${colours[label]})`;
      context.fillRect((at % SIDE) * size, Math.floor(at / SIDE) * size, size + 1, size + 1);
    });
    context.strokeStyle = "#d6336c";
    if (brush.hasCursor) context.strokeRect((x - 1) * size, (y - 1) * size, 3 * size, 3 * size);
  };
  const train = () =>
    app.edit(
      (document) => {
        const shape = [...shapeOf(document)];
        if (new Set(shape).size < 2)
          throw new Error("Paint something first: with one label there is nothing to learn.");
        return trainOn(app, keep("crf", { shape: undefined })(document), {
          data: { width: SIDE, height: SIDE, shape },
        });
      },
      { time: 0 },
    );
  const button = (/** @type {number[]} */ colour, /** @type {number} */ label) =>
    html`<button
      aria-label="Brush for label ${label}"
      aria-pressed=${label === brush.label}
      @click=${() => brush.choose(label)}
    >
      ${chip(colour)}
    </button>`;
  const count = shape.filter((label) => label !== GROUND).length;
  return html`<h3>Paint a shape</h3>
    <canvas
      class="square painter"
      role="img"
      tabindex="0"
      aria-label="Your shape, with ${count} pixels painted. The brush is at ${x}, ${y}."
      @pointerdown=${on.pointerdown}
      @keydown=${on.keydown}
      @keyup=${on.keyup}
      @blur=${on.blur}
      ${drawing([committed, brush.pending, brush.cursor, brush.hasCursor], draw)}
    ></canvas>
    <small>${HOW_TO_PAINT}</small>
    <div class="row">
      <div class="choices" role="group" aria-label="Brushes">${colours.slice(0, BRUSHES).map(button)}</div>
      <button @click=${() => app.edit(keep("crf", { shape: BLANK }))}>Clear</button>
      <button class="primary" @click=${train}>Train on it</button>
    </div>`;
}
