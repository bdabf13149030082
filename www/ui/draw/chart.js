// Line charts, with each line named at its end.

import { html, nothing, render } from "lit";
import { swatch } from "../views/parts.js";
import { number } from "../words.js";
import { closeUpOf, rangeOf } from "./axes.js";
import { STAR, line, marker, note } from "./marks.js";
import { FONT_SIZE, plot, widthOf } from "./plot.js";
import { pointerShare } from "./pointer.js";

/** @import { Marks } from "./marks.js" */
/** @import { Area, Point } from "./plot.js" */

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {import("./palette.js").Look} look
 * @property {ArrayLike<number>} x
 * @property {ArrayLike<number>} y
 * @property {boolean} [isFaint] It is then thin and has no name, as a companion of another line.
 * @property {boolean} [isBold]
 * @property {boolean} [isConstant] It is then a part of the backdrop, and is not painted again in each frame.
 * @property {[number[], number[]]} [band]
 * @property {number[]} [flags] The x of each mid-run change.
 * @property {number} [markerAt] The index of the point that has the racer's shape, if not the last.
 * @property {number} [firstAt] The x at which it reached the goal, if it was the first to.
 */

/**
 * @typedef {object} ChartSpec
 * @property {Series[]} series
 * @property {import("./palette.js").Theme} theme
 * @property {string} xLabel
 * @property {[number, number]} xRange
 * @property {[number, number]} [yRange] A fixed, linear range.
 * @property {boolean} [isCloseUp]
 * @property {boolean} [isLinear] By default the y axis is logarithmic, unless a value is negative.
 * @property {boolean} [isLogX]
 * @property {number | null} [goal] Where a level line is drawn.
 * @property {(y: number) => string} [formatY]
 * @property {(x: number) => void} [onPick]
 * @property {(area: Area) => Marks} [more] Anything else to draw.
 */

const LONGEST_NAME = 20;
const MOST_IN_TIP = 12;
/** A line that leaves the plot is drawn this many pixels past the edge, where it is cut off. */
const OVERSHOOT = 5;
/** A line keeps two points for each this many pixels. It is a pixel thick or more, so no more could be told apart. */
const COLUMN = 2;

const cut = (/** @type {string} */ label) =>
  label.length > LONGEST_NAME ? `${label.slice(0, LONGEST_NAME - 1)}…` : label;

/**
 * A name on one line if it has the room, and otherwise on two, parted at the space or hyphen that is nearest its middle.
 * @type {(name: string, room: number, theme: ChartSpec["theme"]) => string[]}
 */
function wrapped(name, room, theme) {
  const offCentre = (/** @type {number} */ at) => Math.abs(at - name.length / 2);
  const [at] = Array.from(name.matchAll(/[ -](?=.)/g), ({ index }) => index + 1).sort(
    (a, b) => offCentre(a) - offCentre(b),
  );
  return at && widthOf([name], theme) > room ? [name.slice(0, at).trim(), name.slice(at)] : [name];
}

/** The index of the last point that is not past `x`. @type {(series: Series, x: number) => number} */
const indexAt = (series, x) => Array.prototype.findLastIndex.call(series.x, (at) => at <= x);

/**
 * The pixel of a value. One that is off the plot is put just past its edge, or on it if it must be seen.
 * @param {Area} area
 * @param {number} x
 * @param {number} y
 * @returns {Point}
 */
function place(area, x, y, overshoot = 0) {
  const range = area.y.domain();
  return [area.x(x), y < range[0] ? area.height + overshoot : y > range[1] ? -overshoot : area.y(y)];
}

/**
 * A line's points, with only the lowest and the highest in each narrow column. It runs for every line in
 * every frame, so it makes no object but the points.
 * @param {Series} series
 * @param {Area} area
 */
function pointsOf({ x, y }, area) {
  const points = [];
  for (let from = 0, to; from < x.length; from = to) {
    let lowest = from;
    let highest = from;
    const end = area.x.invert(COLUMN * (Math.floor(area.x(x[from]) / COLUMN) + 1));
    for (to = from + 1; to < x.length - 1 && x[to] < end; to++) {
      if (y[to] < y[lowest]) lowest = to;
      if (y[to] > y[highest]) highest = to;
    }
    const first = Math.min(lowest, highest);
    const last = Math.max(lowest, highest);
    points.push(place(area, x[first], y[first], OVERSHOOT));
    if (last > first) points.push(place(area, x[last], y[last], OVERSHOOT));
  }
  return points;
}

/** @type {(series: Series, theme: ChartSpec["theme"], area: Area) => Marks} */
function drawLine(series, theme, area) {
  const thickness = (series.isFaint ? 1.3 : series.isBold ? 2.4 : 1.9) * theme.scale ** 1.4;
  const shape = line(pointsOf(series, area), series.look, thickness, area.width + area.height);
  return { ...shape, strokeOpacity: series.isFaint ? 0.55 : 1 };
}

/** @type {(spec: ChartSpec, area: Area) => Marks} */
function drawLines({ series, goal, theme, more }, area) {
  const band = (/** @type {Series} */ { x, band, look }) => {
    const [lower, upper] = band?.map((side) => side.map((y, at) => place(area, x[at], y))) ?? [];
    return band && { points: [...lower, ...upper.reverse()], fill: look.colour, fillOpacity: 0.13 };
  };
  const level = typeof goal === "number" ? place(area, 0, goal, Infinity)[1] : NaN;
  const goalLine = Number.isFinite(level) && [
    { path: `M0 ${level}H${area.width}`, stroke: theme.muted, dash: [3, 3] },
    note("goal", [area.width - 10 * theme.scale, level - 9 * theme.scale], theme.muted, "end"),
  ];
  const lines = series.map((each) => !each.isConstant && drawLine(each, theme, area));
  return [series.map(band), more?.(area), lines, goalLine];
}

/** The marks of mid-run changes, the star of the first to the goal, and each line's shape and name. @type {typeof drawLines} */
function drawEnds({ series, theme, goal }, area) {
  const shown = series.filter(({ x, isFaint }) => x.length > 0 && !isFaint);
  const at = (/** @type {Series} */ { x, y }, index = x.length - 1) => place(area, x[index], y[index]);
  const marks = shown.map((each) => {
    const flags = each.flags?.map((x) => {
      const [left, top] = place(area, x, each.y[Math.max(indexAt(each, x), 0)]);
      return [
        { path: `M${left} ${top - 16}v32`, stroke: theme.ink },
        marker([left, top - 19], each.look, theme, 0.8),
      ];
    });
    const star =
      each.firstAt !== undefined &&
      marker(place(area, each.firstAt, goal ?? NaN), { ...each.look, shape: STAR }, theme, 1.3);
    return [flags, marker(at(each, each.markerAt), each.look, theme), star];
  });

  // The names stand in a column after the furthest end. Each is pushed clear of the one above, and then all are
  // pushed back from the bottom.
  const gap = 1.15 * FONT_SIZE * theme.scale;
  const left = Math.max(...shown.map((each) => at(each)[0])) + 9 * theme.scale;
  const room = area.width + area.rightMargin - left;
  const names = shown
    .map((each) => ({ each, top: at(each, each.markerAt)[1] || 0 }))
    .sort((a, b) => a.top - b.top)
    .flatMap(({ each, top }) =>
      wrapped(cut(each.label), room, theme).map((words) => ({ words, top, colour: each.look.colour })),
    );
  if (names.length * gap > area.height + gap) return marks;
  names.forEach((name, index) => (name.top = Math.max(name.top, (names[index - 1]?.top ?? -gap / 2) + gap)));
  names
    .reverse()
    .forEach(
      (name, index) => (name.top = Math.min(name.top, (names[index - 1]?.top ?? area.height + gap) - gap)),
    );
  return [marks, names.map(({ words, top, colour }) => note(words, [left, top], colour))];
}

/** What takes the pointer: it shows the values under it, and a click picks a time. @type {(spec: ChartSpec, area: Area) => unknown} */
function tip({ series, xLabel, formatY = number, onPick }, area) {
  const xOf = (/** @type {MouseEvent} */ event) => area.valuesAt(pointerShare(event))[0];
  const show = (/** @type {PointerEvent} */ event) => {
    const box = /** @type {HTMLElement} */ (event.currentTarget);
    const x = xOf(event);
    const [share] = pointerShare(event);
    const row = (/** @type {Series} */ each) =>
      html`<p>${swatch(each.look)}<span>${each.label}</span>${formatY(each.y[indexAt(each, x)])}</p>`;
    const rows = series.filter((each) => indexAt(each, x) >= 0).slice(0, MOST_IN_TIP);
    box.style.setProperty("--at", `${100 * share}%`);
    const content = html`<div class="tip ${share > 0.5 ? "flipped" : ""}">
      <div><b>${xLabel}: ${number(x)}</b>${rows.map(row)}</div>
    </div>`;
    render(event.type === "pointermove" ? content : nothing, box);
  };
  return html`<div
    class="crosshair"
    @pointermove=${show}
    @pointerleave=${show}
    @click=${(/** @type {MouseEvent} */ event) => onPick?.(xOf(event))}
  ></div>`;
}

/**
 * A chart under its title. It is described and drawn again when one of the inputs changes.
 * @param {string} title
 * @param {unknown[]} inputs
 * @param {() => ChartSpec} describe
 * @param {{ className?: string, aside?: unknown }} [more] `aside` stands at the end of the title's line.
 */
export function chart(title, inputs, describe, { className = "", aside } = {}) {
  /** @returns {import("./plot.js").PlotSpec} */
  const describePlot = () => {
    const spec = describe();
    const { series, theme } = spec;
    const fixed = spec.yRange ?? (spec.isCloseUp ? closeUpOf(series) : undefined);
    const curves = series.flatMap(({ y, band = [] }) => [y, ...band]);
    const names = series.flatMap(({ label, isFaint }) => (isFaint ? [] : cut(label)));
    const constant = series.filter(({ isConstant }) => isConstant);
    return {
      theme,
      x: { range: spec.xRange, label: spec.xLabel, isLog: spec.isLogX },
      y: { ...(fixed ? { range: fixed } : rangeOf(curves, spec.goal, spec.isLinear)), format: spec.formatY },
      rightMargin: widthOf(["0", ...names], theme) + FONT_SIZE * theme.scale,
      backdrop: {
        inputs: constant.map(({ y }) => y),
        draw: (area) => constant.map((each) => drawLine(each, theme, area)),
      },
      draw: (area) => drawLines(spec, area),
      over: (area) => drawEnds(spec, area),
      interact: (area) => tip(spec, area),
    };
  };
  return html`<figure class="chart ${className}">
    <figcaption><span>${title}</span>${aside}</figcaption>
    ${plot(`A chart of: ${title}`, inputs, describePlot)}
  </figure>`;
}
