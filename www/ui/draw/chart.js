// Line charts, drawn by uPlot. Its own cursor is off under CSS scaling, so hovering is done here.

import { html, noChange, render } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";
import uPlot from "uplot";
import { swatch } from "../views/parts.js";
import { number } from "../words.js";
import { closeUpOf, logTicks, rangeOf } from "./axes.js";
import { drawLine, drawMarker, pointerShare } from "./canvas.js";

/** @import { Point } from "../../engine/pictures.js" */

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {import("./palette.js").Look} look
 * @property {ArrayLike<number>} x
 * @property {ArrayLike<number>} y
 * @property {boolean} [isFaint]
 * @property {boolean} [isBold]
 * @property {[number[], number[]]} [band]
 * @property {number[]} [flags] The x of each mid-run change.
 * @property {number} [markerAt] The index of the point that has the racer's shape, if not the last.
 */

/**
 * @typedef {object} Spec
 * @property {Series[]} series
 * @property {import("./palette.js").Theme} theme
 * @property {string} xLabel
 * @property {[number, number]} xRange
 * @property {[number, number]} [yRange] A fixed, linear range.
 * @property {boolean} [isCloseUp]
 * @property {boolean} [isLogX]
 * @property {number | null} [goal] Where a level line is drawn.
 * @property {(y: number) => string} [formatY]
 * @property {(x: number) => void} [onPick]
 */

const FONT = "12px Inter, system-ui, sans-serif";

/**
 * The index of the last point that is not past `x`.
 * @param {Series} series
 * @param {number} x
 */
const indexAt = (series, x) => Array.prototype.findLastIndex.call(series.x, (at) => at <= x);

class Chart extends AsyncDirective {
  /** @type {HTMLElement | undefined} */
  #box;
  /** @type {uPlot | undefined} */
  #plot;
  /** @type {Spec | undefined} */
  #spec;
  /** @type {unknown[]} */
  #inputs = [];
  /** What the plot was built for. It is rebuilt when this changes. */
  #structure = "";
  #size = { width: 0, height: 0 };
  #observer = new ResizeObserver(([{ contentRect }]) => {
    this.#size = { width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) };
    this.#plot?.setSize(this.#size);
    this.#draw();
  });

  /** @type {(inputs: unknown[], describe: () => Spec) => typeof noChange} */
  render = () => noChange;

  /**
   * @param {any} part
   * @param {[unknown[], () => Spec]} values
   */
  update(part, [inputs, describe]) {
    if (!this.#box && this.isConnected) this.#observer.observe(part.element);
    this.#box = part.element;
    if (inputs.some((input, index) => input !== this.#inputs[index])) {
      [this.#inputs, this.#spec] = [inputs, describe()];
      this.#draw();
    }
    return noChange;
  }

  disconnected() {
    this.#observer.disconnect();
    this.#plot?.destroy();
    this.#plot = undefined;
  }

  reconnected() {
    if (this.#box) this.#observer.observe(this.#box);
  }

  #draw() {
    const spec = this.#spec;
    if (!spec || this.#size.width === 0 || !this.isConnected) return;
    const curves = spec.series.flatMap(({ y, band = [] }) => [y, ...band]);
    const fixed = spec.yRange ?? (spec.isCloseUp ? closeUpOf(spec.series) : undefined);
    const { range, isLog } = fixed ? { range: fixed, isLog: false } : rangeOf(curves, spec.goal);
    const looks = spec.series.map(({ look, isFaint, isBold }) => [look, isFaint, isBold]);
    const structure = JSON.stringify([looks, isLog, spec.xLabel, spec.theme.isDark]);
    if (!this.#plot || structure !== this.#structure) {
      this.#plot?.destroy();
      [this.#plot, this.#structure] = [this.#build(spec, isLog), structure];
    }
    const plot = this.#plot;
    // uPlot's logarithmic scale hangs on values far out of range.
    const [floor, ceiling] = isLog
      ? [range[0] / 10, 10 * range[1]]
      : [100 * range[0] - 99 * range[1], 100 * range[1] - 99 * range[0]];
    const data = spec.series.map(({ x, y }) => [
      x,
      Float64Array.from(y).map((y) => Math.max(floor, Math.min(ceiling, y))),
    ]);
    plot.batch(() => {
      plot.setData(/** @type {any} */ ([null, ...data]), false);
      plot.setScale("x", { min: spec.xRange[0], max: spec.xRange[1] });
      plot.setScale("y", { min: range[0], max: range[1] });
    });
  }

  /**
   * @param {Spec} spec
   * @param {boolean} isLog
   */
  #build({ series, theme, xLabel, isLogX }, isLog) {
    /** @type {(isLog: boolean, format: (value: number) => string) => uPlot.Axis} */
    const axis = (isLog, format) => ({
      stroke: theme.muted,
      font: FONT,
      grid: { stroke: theme.line, width: 1 },
      ticks: { show: false },
      values: (_, ticks) => ticks.map(format),
      ...(isLog && { splits: (_, __, low, high) => logTicks(low, high), filter: (_, ticks) => ticks }),
    });
    /** @type {(isLog: boolean | undefined) => uPlot.Scale} */
    const scale = (isLog) => ({
      time: false,
      auto: false,
      distr: isLog ? 3 : 1,
      range: (_, low, high) => [low, high],
    });
    const lines = series.map(({ look, isFaint, isBold }) => ({
      facets: [{ scale: "x" }, { scale: "y" }],
      stroke: look.colour,
      width: isFaint ? 1.25 : isBold ? 2.25 : 1.6,
      alpha: isFaint ? 0.5 : 1,
      dash: look.dash.map((length) => length * devicePixelRatio),
      paths: uPlot.paths.linear?.(),
      points: { show: false },
    }));
    const plot = new uPlot(
      {
        ...this.#size,
        mode: 2,
        pxAlign: false,
        padding: [10, 22, 0, 0],
        legend: { show: false },
        cursor: { show: false },
        scales: { x: scale(isLogX), y: scale(isLog) },
        axes: [
          {
            ...axis(Boolean(isLogX), number),
            space: 64,
            size: 24,
            label: xLabel,
            labelFont: FONT,
            labelSize: 16,
          },
          { ...axis(isLog, (y) => (this.#spec?.formatY ?? number)(y)), space: 26, size: 58 },
        ],
        series: [{}, ...lines],
        hooks: { drawAxes: [() => this.#decorate(underlay)], draw: [() => this.#decorate(overlay)] },
      },
      /** @type {any} */ ([null, ...series.map(() => [[], []])]),
      this.#box,
    );
    this.#listen(plot);
    return plot;
  }

  /** @param {typeof underlay} layer */
  #decorate(layer) {
    const [plot, spec] = [this.#plot, this.#spec];
    const { min, max } = plot?.scales.y ?? {};
    if (!plot || !spec || typeof min !== "number" || typeof max !== "number") return;
    const ratio = devicePixelRatio;
    plot.ctx.save();
    plot.ctx.scale(ratio, ratio);
    const place = (/** @type {number} */ x, /** @type {number} */ y) =>
      /** @type {Point} */ ([
        plot.valToPos(x, "x", true) / ratio,
        plot.valToPos(Math.max(min, Math.min(max, y)), "y", true) / ratio,
      ]);
    layer(plot.ctx, spec, place);
    plot.ctx.restore();
  }

  /** @param {uPlot} plot */
  #listen(plot) {
    const tip = Object.assign(plot.over.appendChild(document.createElement("div")), {
      className: "tip",
      hidden: true,
    });
    const xOf = (/** @type {MouseEvent} */ event) =>
      plot.posToVal(pointerShare(event)[0] * plot.over.clientWidth, "x");
    plot.over.addEventListener("click", (event) => this.#spec?.onPick?.(xOf(event)));
    plot.over.addEventListener("pointerleave", () => (tip.hidden = true));
    plot.over.addEventListener("pointermove", (event) => {
      if (!this.#spec) return;
      const [x, share, { series, xLabel, formatY = number }] = [
        xOf(event),
        pointerShare(event)[0],
        this.#spec,
      ];
      const rows = series.filter((line) => indexAt(line, x) >= 0);
      tip.hidden = rows.length === 0;
      tip.style.left = `${100 * share}%`;
      tip.classList.toggle("flipped", share > 0.5);
      const row = (/** @type {Series} */ line) =>
        html`<p>${swatch(line.look)}<span>${line.label}</span>${formatY(line.y[indexAt(line, x)])}</p>`;
      render(html`<div><b>${xLabel}: ${number(x)}</b>${rows.slice(0, 12).map(row)}</div>`, tip);
    });
  }
}

/**
 * The bands and the goal, which lie under the lines.
 * @param {CanvasRenderingContext2D} context
 * @param {Spec} spec
 * @param {(x: number, y: number) => Point} place
 */
function underlay(context, { series, goal, theme, xRange, isCloseUp }, place) {
  for (const { x, band, look } of series) {
    if (!band) continue;
    const [lower, upper] = band.map((side) => side.map((y, index) => place(x[index], y)));
    context.beginPath();
    for (const point of [...lower, ...upper.reverse()]) context.lineTo(...point);
    context.fillStyle = `${look.colour}20`;
    context.fill();
  }
  if (typeof goal !== "number" || isCloseUp) return;
  const [left, right] = xRange.map((x) => place(x, goal));
  drawLine(context, [left, right], { colour: theme.muted, dash: [3, 3] }, 1);
  Object.assign(context, { fillStyle: theme.muted, font: FONT, textAlign: "right", textBaseline: "bottom" });
  context.fillText("goal", right[0] - 4, right[1] - 3);
}

/** The marks of mid-run changes, and each racer's shape. @type {typeof underlay} */
function overlay(context, { series, theme }, place) {
  for (const line of series.filter(({ x, isFaint }) => x.length > 0 && !isFaint)) {
    for (const x of line.flags ?? []) {
      const [left, top] = place(x, line.y[Math.max(indexAt(line, x), 0)]);
      drawLine(
        context,
        [
          [left, top - 16],
          [left, top + 16],
        ],
        { colour: theme.ink },
        1.25,
      );
      drawMarker(context, [left, top - 19], line.look, theme.ink, 0.8);
    }
    const at = line.markerAt ?? line.x.length - 1;
    drawMarker(context, place(line.x[at], line.y[at]), line.look, theme.card, 1.1);
  }
}

/** On a box whose size CSS sets: describes and draws the chart again when one of the inputs changes. */
export const chart = directive(Chart);
