// The photograph, with the strokes to paint on it and the labels that the chosen racer gives it.

import { html, nothing } from "lit";
import { UNLABELLED } from "#limits";
import { drawLine, drawing, stretchPicture } from "../../ui/draw/canvas.js";
import { exported } from "../../ui/views/exported.js";
import { choices, filePicker } from "../../ui/views/parts.js";
import { Brush, HOW_TO_PAINT } from "../crf/brush.js";
import { chip } from "../crf/tiles.js";
import { Saving, changeStrokes, openPhotograph, save } from "./actions.js";

/** @import { Race } from "../../ui/app.js" */
/** @import { Stroke, StrokesScene, StrokesView } from "#wasm" */

const ERASER = UNLABELLED;
/** In thousandths of the photograph's longer side. */
const RADIUS = { brush: 7, eraser: 20 };
const LAYERS = [
  ["labels", "Labels"],
  ["cutOut", "Cut-out"],
  ["photograph", "Photo"],
];

class PhotoBrush extends Brush {
  label = 1;
}

/** @param {number} label */
const nameOf = (label) => (label === 0 ? "Background" : `Object ${label}`);

/**
 * Draws the strokes on a canvas of their own, so that the eraser takes away only paint.
 * @param {Stroke[]} strokes
 * @param {number[][]} colours
 * @param {HTMLCanvasElement} like
 */
function paintOf(strokes, colours, { width, height }) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const scale = Math.max(width, height) / 1000;
  Object.assign(context, { lineCap: "round", lineJoin: "round" }).scale(scale, scale);
  for (const { label, radius, points } of strokes) {
    /** @type {[number, number][]} A line needs two points, even for a dot. */
    const path = [[points[0] + 0.01, points[1]]];
    for (let at = 0; at < points.length; at += 2) path.push([points[at], points[at + 1]]);
    context.globalCompositeOperation = label === ERASER ? "destination-out" : "source-over";
    drawLine(context, path, { colour: "#10141c" }, 2 * radius + (label === ERASER ? 0 : 4));
    if (label !== ERASER) drawLine(context, path, { colour: `rgb(${colours[label]})` }, 2 * radius);
  }
  return canvas;
}

/**
 * @param {Race} race
 * @param {PhotoBrush} brush
 */
function photograph({ app, setup, frame, view, labels, racer }, brush) {
  const { photograph, strokes, colours, labels: painted } = /** @type {StrokesScene} */ (setup.scene);
  const { picture } = /** @type {StrokesView} */ (frame.view);
  const sides = [photograph.width, photograph.height];
  /** @type {(line: import("../crf/brush.js").Line) => Stroke} */
  const strokeOf = ({ label, points }) => ({
    label,
    radius: label === ERASER ? RADIUS.eraser : RADIUS.brush,
    points: points.flatMap((point) =>
      point.map((at, axis) => Math.round((1000 * at * sides[axis]) / Math.max(...sides))),
    ),
  });
  const on = brush.listeners((line) => changeStrokes(app, (strokes) => [...strokes, strokeOf(line)]));
  /** @type {import("../../ui/draw/canvas.js").Draw} */
  const draw = (context, width, height) => {
    stretchPicture(context, picture ?? photograph, [0, 0, width, height]);
    const shown = [...(view.layer === "cutOut" && picture ? [] : strokes), ...brush.pending.map(strokeOf)];
    context.drawImage(paintOf(shown, colours, context.canvas), 0, 0, width, height);
    if (!brush.hasCursor) return;
    const [x, y] = [brush.cursor[0] * width, brush.cursor[1] * height];
    Object.assign(context, { strokeStyle: "#000", lineWidth: 4 }).strokeRect(x - 7, y - 7, 14, 14);
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 2 }).strokeRect(x - 7, y - 7, 14, 14);
  };
  const [across, down] = brush.cursor.map((at) => Math.round(100 * at));
  const state = painted.length < 2 ? "" : `, as ${labels[racer]} labels it`;
  return html`<div class="easel" .style="--shape: ${sides[0] / sides[1]}">
    <canvas
      role="img"
      tabindex="0"
      aria-label="The photograph with ${strokes.length} strokes${state}. ${HOW_TO_PAINT} The brush is ${across}% across and ${down}% down."
      @pointerdown=${on.pointerdown}
      @keydown=${on.keydown}
      @keyup=${on.keyup}
      @blur=${on.blur}
      ${drawing([photograph, picture, brush.pending, brush.cursor, brush.hasCursor], draw)}
    ></canvas>
    ${painted.length < 2 ? html`<p role="status">${advice(painted)}</p>` : nothing}
  </div>`;
}

/** @param {number[]} painted */
function advice([only]) {
  if (only === undefined) return "Paint a stroke on the object, and then one on the background.";
  return `Only one label is painted. Choose ${only === 0 ? nameOf(1) : nameOf(0)} above, and paint it too.`;
}

/** @param {Race} race */
export function strokesStage(race) {
  const { app, setup, view } = race;
  const { colours, labels: painted, strokes } = /** @type {StrokesScene} */ (setup.scene);
  const brush = app.part(PhotoBrush);
  // There is always one more brush than has been used.
  const count = Math.max(
    2,
    ...painted.map((label) => label + 2),
    brush.label === ERASER ? 0 : brush.label + 1,
  );
  const button = (/** @type {number} */ label, /** @type {string} */ name, /** @type {unknown} */ face) =>
    html`<button
      aria-label=${name}
      title=${name}
      aria-pressed=${label === brush.label}
      @click=${() => brush.choose(label)}
    >
      ${face}
    </button>`;
  const paint = (/** @type {number[]} */ colour, /** @type {number} */ label) =>
    button(label, nameOf(label), html`${chip(colour)}${label === 0 ? nameOf(0) : label}`);
  const isSaving = app.job(Saving).stateFor([]).isRunning;
  const cannotSave = painted.length < 2 || isSaving;
  const saver = (/** @type {"mask" | "cut-out"} */ kind) =>
    html`<button aria-disabled=${cannotSave} @click=${() => cannotSave || save(race, kind)}>
      Save the ${kind}
    </button>`;
  return html`<div class="row">
      <div class="choices brushes" role="group" aria-label="Brushes">
        ${colours.slice(0, count).map(paint)}${button(ERASER, "Eraser", "Eraser")}
      </div>
      <button @click=${() => strokes.length === 0 || changeStrokes(app, () => [])}>Clear</button>
      ${app.shows("data") ? html`<span class="end">${filePicker("Use my photograph", (files) => openPhotograph(app, files))}</span>` : nothing}
    </div>
    ${photograph(race, brush)}
    <div class="row">
      ${choices("What the picture shows", LAYERS, view.layer, (layer) => app.choose({ view: { layer } }))}
      <span class="row end savers"
        >${isSaving ? html`<small role="status">Saving…</small>` : nothing}${saver("mask")}${saver("cut-out")}</span
      >
    </div>
    ${app.choices.drawer ? nothing : exported(app.exporter)}`;
}
