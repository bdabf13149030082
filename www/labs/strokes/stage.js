// The photograph, with the strokes to paint on it and the labels that the chosen racer gives it.

import { html, nothing } from "lit";
import { UNLABELLED } from "#limits";
import { stretchPicture } from "../../ui/draw/canvas.js";
import { exported } from "../../ui/views/exported.js";
import { choices, filePicker } from "../../ui/views/parts.js";
import { chip } from "../crf/tiles.js";
import { Saving, changeStrokes, hasOnlyCopy, openPhotograph, save } from "./actions.js";
import { ObjectBrush, drawStroke, painter } from "./painter.js";
import { Zoom } from "./zoom.js";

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

/** The brush of this lab, which is apart from that of the labeller. */
class PhotoBrush extends ObjectBrush {}

/** @param {number} label */
const nameOf = (label) => (label === 0 ? "Background" : `Object ${label}`);

/** The dark rim of a stroke is this many CSS pixels wide. */
const RIM = 1.5;

/**
 * Draws the strokes on a canvas of their own, so that the eraser takes away only paint.
 * @param {Stroke[]} strokes
 * @param {number[][]} colours
 * @param {CanvasRenderingContext2D} like It draws in the photograph's pixels.
 * @param {Zoom} zoom
 */
function paintOf(strokes, colours, like, { shape, magnification }) {
  const { width, height } = like.canvas;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const unit = Math.max(...shape) / 1000;
  context.setTransform(like.getTransform().scale(unit));
  for (const { label, radius, points } of strokes) {
    context.globalCompositeOperation = label === ERASER ? "destination-out" : "source-over";
    drawStroke(
      context,
      { radius: radius + (label === ERASER ? 0 : RIM / unit / magnification), points },
      "#10141c",
    );
    if (label !== ERASER) drawStroke(context, { radius, points }, `rgb(${colours[label]})`);
  }
  return canvas;
}

/**
 * @param {Race} race
 * @param {PhotoBrush} brush
 * @param {Zoom} zoom
 */
function photograph({ app, setup, frame, view, labels, racer }, brush, zoom) {
  const { photograph, strokes, colours, labels: painted } = /** @type {StrokesScene} */ (setup.scene);
  const { picture } = /** @type {StrokesView} */ (frame.view);
  const sides = [photograph.width, photograph.height];
  zoom.follow(Object(app.experiment.config.problem).image?.id ?? String(sides), photograph);
  const state = painted.length < 2 ? "" : `, as ${labels[racer]} labels it`;
  const canvas = painter(brush, zoom, {
    description: `The photograph with ${strokes.length} strokes${state}`,
    inputs: [photograph, picture],
    strokeOf: (label, points) => ({
      label,
      radius: Math.ceil((label === ERASER ? RADIUS.eraser : RADIUS.brush) / zoom.scale),
      points: points.flat().map((at) => Math.round((1000 * at) / Math.max(...sides))),
    }),
    add: (stroke) => changeStrokes(app, (strokes) => [...strokes, stroke]),
    draw(context, pending) {
      const shown = [...(view.layer === "cutOut" && picture ? [] : strokes), ...pending];
      stretchPicture(context, picture ?? photograph, [0, 0, sides[0], sides[1]]);
      const paint = paintOf(shown, colours, context, zoom);
      context.resetTransform();
      context.drawImage(paint, 0, 0);
    },
  });
  return html`<div class="easel" .style="--shape: ${sides[0] / sides[1]}">
    ${canvas} ${canCutOut(painted) ? nothing : html`<p role="status">${advice(painted)}</p>`}
  </div>`;
}

/** @param {number[]} painted */
const canCutOut = (painted) => painted.length >= 2 && painted[0] === 0;

/** @param {number[]} painted */
function advice([first, second]) {
  if (first === undefined) return "Paint a stroke on the object, and then one on the background.";
  const lack = second === undefined ? "Only one label is painted" : "No background is painted";
  return `${lack}. Choose ${first === 0 ? nameOf(1) : nameOf(0)} above, and paint it too.`;
}

/** @param {Race} race */
export function strokesStage(race) {
  const { app, setup, view } = race;
  const { colours, labels: painted, strokes } = /** @type {StrokesScene} */ (setup.scene);
  const [brush, zoom] = [app.part(PhotoBrush), app.part(Zoom)];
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
      @click=${() => ((zoom.isMoveTool = false), brush.choose(label))}
    >
      ${face}
    </button>`;
  const paint = (/** @type {number[]} */ colour, /** @type {number} */ label) =>
    button(label, nameOf(label), html`${chip(colour)}${label === 0 ? nameOf(0) : label}`);
  const isSaving = app.job(Saving).stateFor([]).isRunning;
  const saver = (/** @type {"mask" | "cut-out"} */ kind) => {
    const cannotSave = isSaving || (kind === "mask" ? painted.length < 2 : !canCutOut(painted));
    return html`<button aria-disabled=${cannotSave} @click=${() => cannotSave || save(race, kind)}>
      Save the ${kind}
    </button>`;
  };
  return html`<div class="row">
      <div class="choices brushes" role="group" aria-label="Brushes">
        ${colours.slice(0, count).map(paint)}${button(ERASER, "Eraser", "Eraser")}
      </div>
      <button @click=${() => strokes.length === 0 || changeStrokes(app, () => [])}>Clear</button>
      ${app.shows("data") ? html`<span class="end">${filePicker("Use my photograph", (files) => openPhotograph(app, files))}</span>` : nothing}
    </div>
    ${photograph(race, brush, zoom)}
    <div class="row">
      ${choices("What the picture shows", LAYERS, view.layer, (layer) => app.choose({ view: { layer } }))}
      ${zoom.buttons()}
      <span class="row end savers"
        >${isSaving ? html`<small role="status">Saving…</small>` : nothing}${saver("mask")}${saver("cut-out")}</span
      >
    </div>
    ${hasOnlyCopy(app) ? html`<small>This is a small copy. To save at full size, choose your photograph again. The strokes stay.</small>` : nothing}
    ${app.choices.drawer ? nothing : exported(app.exporter)}`;
}
