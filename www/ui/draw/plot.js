// A plot: two axes, and whatever its owner draws between them. Its shapes are on canvas, and its words in SVG.

import { ticks } from "d3-array";
import { html, nothing, render, svg } from "lit";

import { number } from "../words.js";
import { logTicks, scaleOf } from "./axes.js";
import { drawing } from "./canvas.js";
import { flattened } from "./marks.js";
import { measured } from "./measured.js";
import { painting } from "./paint.js";

/** @import { Scale } from "./axes.js" */
/** @import { Marks, Note } from "./marks.js" */
/** @import { Size } from "./measured.js" */
/** @import { Theme } from "./palette.js" */
/** @typedef {[number, number]} Point */

/**
 * @typedef {object} Axis
 * @property {[number, number]} range
 * @property {string} [label]
 * @property {boolean} [isLog]
 * @property {number} [unit] What its values are multiplied by to be shown. It is not for a logarithmic axis.
 * @property {(value: number) => string} [format]
 */

/**
 * @typedef {object} Area The part of a plot between its axes. Its origin is its top left corner.
 * @property {Scale} x
 * @property {Scale} y
 * @property {number} width
 * @property {number} height
 * @property {number} rightMargin The room to its right.
 * @property {(share: Point) => Point} valuesAt The values at shares of its width and height.
 */

/**
 * @typedef {object} PlotSpec
 * @property {Theme} theme
 * @property {Axis} x
 * @property {Axis} y
 * @property {(area: Area) => Marks} draw What it draws is cut off at the axes.
 * @property {{ inputs: unknown[], draw: (area: Area) => Marks }} [backdrop] Shapes under those, which are painted
 *   again only when an input or an axis changes.
 * @property {(area: Area) => Marks} [over] What it draws may reach past them.
 * @property {(area: Area) => unknown} [interact] An HTML element that lies over the area, and takes the pointer.
 * @property {number} [rightMargin] In pixels. It is never over two fifths of the width.
 * @property {boolean} [isMap] Whether a unit is as long across as it is up. A map has no grid.
 */

export const FONT_SIZE = 12;
export const FONT_FAMILY = "Inter, system-ui, sans-serif";

/** @type {CanvasRenderingContext2D | undefined} */
let ruler;

/**
 * How many pixels the widest of some words take in a plot, in bold.
 * @param {string[]} all
 * @param {Theme} theme
 */
export function widthOf(all, { scale }) {
  ruler ??= Object.assign(
    /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d")),
    { font: `600 ${FONT_SIZE}px ${FONT_FAMILY}` },
  );
  return scale * Math.max(0, ...all.map((words) => ruler?.measureText(words).width ?? 0));
}

/**
 * The ticks that fit along an axis.
 * @param {Axis} axis
 * @param {number} most
 */
function ticksOf({ range, isLog, unit = 1 }, most) {
  if (!isLog) return ticks(range[0] * unit, range[1] * unit, Math.max(most, 2)).map((tick) => tick / unit);
  const all = logTicks(...range);
  return all.filter((_, index) => index % Math.ceil(all.length / Math.max(most + 1, 3)) === 0);
}

/**
 * A note, moved as little as brings it into a box. One that is far outside marks something off the plot, and goes.
 * @param {Note} note
 * @param {Size} box
 * @param {Theme} theme
 * @returns {Note[]}
 */
function keptInside(note, { width, height }, theme) {
  const [[x, y], font, across] = [note.at, FONT_SIZE * theme.scale, widthOf([note.words], theme)];
  if (!(x > -2 * font && x < width + 2 * font && y > -2 * font && y < height + 2 * font)) return [];
  const before = { start: 0, middle: across / 2, end: across }[note.anchor];
  const left = Math.max(2, Math.min(x - before, width - across - 2));
  return [{ ...note, at: [left + before, Math.max(font / 2, Math.min(y, height - font / 2))] }];
}

/** @type {(notes: Note[], theme: Theme) => unknown} */
const notesView = (notes, { card, scale }) =>
  notes.map(({ words, at: [x, y], colour, anchor }) =>
    Number.isFinite(x + y)
      ? svg`<text x=${x.toFixed(1)} y=${y.toFixed(1)} dy="0.35em" text-anchor=${anchor} font-weight="600" fill=${colour} stroke=${card} stroke-width=${3 * scale} paint-order="stroke">${words}</text>`
      : nothing,
  );

/**
 * @param {PlotSpec} spec
 * @param {string} description
 * @param {Size} size
 */
function drawPlot(spec, description, size) {
  const { theme, isMap } = spec;
  const font = FONT_SIZE * theme.scale;
  const [formatX, formatY] = [spec.x, spec.y].map(
    ({ format = number, unit = 1 }) =>
      (/** @type {number} */ value) =>
        format(value * unit),
  );
  const yTicks = ticksOf(
    spec.y,
    (isMap ? Math.min(size.height, size.width) * 0.7 : size.height) / (4 * font),
  );
  const widest = widthOf(yTicks.map(formatY), theme);
  let [left, top] = [widest + (spec.y.label ? 2 : 0.6) * font, 0.7 * font];
  let width = Math.max(size.width - left - Math.min(spec.rightMargin ?? 1.5 * font, 0.4 * size.width), 1);
  let height = Math.max(size.height - top - 3 * font, 1);
  if (isMap) {
    const [across, up] = [spec.x, spec.y].map(({ range: [low, high] }) => high - low);
    const unit = Math.min(width / across, height / up);
    [left, top] = [left + (width - unit * across) / 2, top + (height - unit * up) / 2];
    [width, height] = [unit * across, unit * up];
  }
  const [x, y] = [scaleOf(spec.x, [0, width]), scaleOf(spec.y, [height, 0])];
  /** @type {Area} */
  const area = {
    x,
    y,
    width,
    height,
    rightMargin: size.width - left - width,
    valuesAt: ([u, v]) => [x.invert(u * width), y.invert(v * height)],
  };
  const xTicks = ticksOf(spec.x, width / (6 * font));
  const grid = isMap
    ? `M0 0H${width}V${height}H0z`
    : xTicks.map((tick) => `M${x(tick)} 0V${height}`).join("") +
      yTicks.map((tick) => `M0 ${y(tick)}H${width}`).join("");
  /** @type {(text: string, x: number, y: number, anchor?: string) => unknown} */
  const label = (text, x, y, anchor = "middle") =>
    svg`<text x=${x} y=${y} text-anchor=${anchor}>${text}</text>`;
  const box = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
  /** @type {[Point, Point]} */
  const [origin, clip] = [
    [left, top],
    [width, height],
  ];
  const [inside, over] = [spec.draw(area), spec.over?.(area)].map((marks) => flattened(marks));
  const notes = [
    ...inside.notes.flatMap((note) => keptInside(note, area, theme)),
    ...over.notes.flatMap((note) =>
      keptInside(note, { width: size.width - left, height: size.height - top }, theme),
    ),
  ];
  const layers = [
    { shapes: inside.shapes, origin, clip },
    { shapes: over.shapes, origin },
  ];
  const backdrop = [
    theme,
    left,
    top,
    grid,
    ...spec.x.range,
    ...spec.y.range,
    ...(spec.backdrop?.inputs ?? []),
  ];
  /** @type {import("./canvas.js").Draw} */
  const paintBackdrop = (...canvas) => {
    const { shapes } = flattened(spec.backdrop?.draw(area));
    painting([
      { shapes: [{ path: grid, stroke: theme.line }], origin },
      { shapes, origin, clip },
    ])(...canvas);
  };
  return html`<canvas class="backdrop" aria-hidden="true" ${drawing(backdrop, paintBackdrop)}></canvas>
    <canvas role="img" aria-label=${description} ${drawing([layers], painting(layers))}></canvas>
    <svg
      aria-hidden="true"
      width=${size.width}
      height=${size.height}
      font-size=${font}
      font-family=${FONT_FAMILY}
    >
      <g transform="translate(${left} ${top})" fill=${theme.muted} stroke-linejoin="round">
        ${xTicks.map((tick) => label(formatX(tick), x(tick), height + 1.3 * font))}
        ${yTicks.map((tick) => label(formatY(tick), -0.5 * font, y(tick) + 0.35 * font, "end"))}
        ${label(spec.x.label ?? "", width / 2, height + 2.6 * font)}
        <g transform="rotate(-90)">${label(spec.y.label ?? "", -height / 2, -widest - font)}</g>
        ${notesView(notes, theme)}
      </g>
    </svg>
    ${spec.interact ? html`<div class="area" .style=${box}>${spec.interact(area)}</div>` : nothing}`;
}

/** Fills a box with a template of its size. @type {(inputs: unknown[], template: (size: Size) => unknown) => unknown} */
const sized = (inputs, template) =>
  measured(inputs, (box, { width, height }) =>
    render(template({ width: Math.floor(width), height: Math.floor(height) }), box),
  );

/**
 * A plot that fills its box. It is described and drawn again when it is resized, or one of the inputs changes.
 * @param {string} description What it shows, for a reader who cannot see it.
 * @param {unknown[]} inputs
 * @param {() => PlotSpec} describe
 */
export function plot(description, inputs, describe) {
  return html`<div class="plot">
    <div ${sized([description, ...inputs], (size) => drawPlot(describe(), description, size))}></div>
  </div>`;
}

/**
 * Marks over a picture, in the same box of the class "plot".
 * @param {Theme} theme
 * @param {unknown[]} inputs
 * @param {(width: number, height: number) => Marks} draw
 */
export function overlay(theme, inputs, draw) {
  const template = (/** @type {Size} */ { width, height }) => {
    const { shapes, notes } = flattened(draw(width, height));
    return html`<canvas
        aria-hidden="true"
        ${drawing([shapes], painting([{ shapes, origin: [0, 0] }]))}
      ></canvas>
      <svg aria-hidden="true" width=${width} height=${height} font-size=${FONT_SIZE * theme.scale}>
        ${notesView(notes, theme)}
      </svg>`;
  };
  return html`<div ${sized([theme, ...inputs], template)}></div>`;
}
