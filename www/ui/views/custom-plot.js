// A curve of the reader's choice: any typed expression, on linear or logarithmic axes, beside typed rates.

import { html, nothing } from "lit";

import { lines, timeChart } from "./curves.js";
import { alert, checkbox, inline, select, textBox } from "./parts.js";

/** @import { Plot } from "#wasm" */
/** @import { Race } from "../app.js" */
/** @import { Series } from "../draw/chart.js" */

/** For the expressions that theory's rate bears on, the power of the distance that each falls as. @type {Record<string, number>} */
const POWERS = { "f - fstar": 2, distance: 1, gradient: 1 };

/** The expressions that the list offers, each with its name. @param {Race} race */
function usualExpressions({ setup: { about, shownParams } }) {
  return [
    ["f - fstar", "f − f*"],
    ["gradient", "Length of the gradient"],
    ["distance", "Distance to the optimum"],
    ["nonzero", "Weights that are not 0"],
    ...about.scores.map(({ key, label }) => [key, label]),
    ...shownParams.map((index) => [`p${index + 1}`, about.params[index]]),
  ];
}

/** A line without its point at time 0, which a logarithmic axis lacks. @type {(series: Series) => Series} */
const afterStart = (series) => ({
  ...series,
  x: Array.from(series.x).slice(1),
  y: Array.from(series.y).slice(1),
});

/** @type {(race: Race, plot: Plot) => Series[]} */
const linesOf = (race, plot) =>
  lines(
    race,
    (racer) => plot.lines[racer].values,
    plot.lines.map((line, racer) => ({ ...race.frame.traces[racer], ...line })),
  );

/**
 * @param {Race} race
 * @param {Plot} plot
 * @param {{ text: string, plot: Plot }[]} rates
 */
function allSeries(race, plot, rates) {
  const power = rates.length === 0 && POWERS[race.view.plot];
  const inTheory = plot.lines.map(({ values, iteration, rate, ...line }) => ({
    ...line,
    iteration,
    rate,
    values:
      rate === null || !power ? new Float64Array() : iteration.map((t) => values[0] * rate ** (power * t)),
  }));
  const dashed = (/** @type {Series} */ line, colour = line.look.colour) => ({
    ...line.look,
    colour,
    dash: [6, 6],
  });
  const theory = linesOf(race, { ...plot, lines: inTheory }).map((line) => ({
    ...line,
    label: `${line.label}, in theory`,
    look: dashed(line),
    isFaint: true,
  }));
  const references = rates.flatMap(({ text, plot }) => {
    const longest = linesOf(race, plot)
      .sort((a, b) => b.x.length - a.x.length)
      .slice(0, 1);
    return longest.map((line) => ({
      ...afterStart(line),
      label: text,
      look: { ...dashed(line, race.theme.muted), shape: "" },
      flags: [],
      isBold: false,
    }));
  });
  return [...theory, ...references, ...linesOf(race, plot)];
}

/** @param {Race} race */
export function customPlot(race) {
  const { app, frame, view, clock, player, isLesson } = race;
  const usual = usualExpressions(race);
  const name = usual.find(([key]) => key === view.plot)?.[1];
  const choose = (/** @type {string} */ key) => (/** @type {unknown} */ value) =>
    app.choose({ view: { [key]: value } });
  const box = (/** @type {string} */ label, /** @type {string} */ key, /** @type {string} */ placeholder) =>
    inline(label, textBox(label, String(view[key]), choose(key), placeholder));
  const controls = html`<div class="row">
    ${select("What is plotted", name ? usual : [[view.plot, "Your own"], ...usual], view.plot, choose("plot"))}
    ${checkbox("Log across", view.logX, choose("logX"))}${checkbox("Log up", view.logY, choose("logY"))}
    ${isLesson ? nothing : [box("Expression", "plot", "f - fstar"), box("Rates", "rates", "1/t; 1/t^2")]}
  </div>`;
  const [first, ...rest] = frame.plots ?? [];
  const mistake = frame.plots?.find(({ mistake }) => mistake)?.mistake;
  const plot = first?.plot;
  if (!plot)
    return html`${controls}${alert(mistake)}
      <p class="empty"></p>`;

  /** @type {() => Pick<import("../draw/chart.js").ChartSpec, "series"> & Partial<import("../draw/chart.js").ChartSpec>} */
  const describe = () => {
    const all = allSeries(
      race,
      plot,
      rest.flatMap(({ text, plot }) => (plot ? { text, plot } : [])),
    );
    // Rounding takes f − f* a little under 0, which would otherwise cost the axis its logarithm.
    const visible = view.logY
      ? all.map((line) => ({ ...line, y: Array.from(line.y, (y) => Math.max(y, 0)) }))
      : all;
    if (!view.logX) return { series: visible, isLinear: !view.logY };
    const series = visible.map((line) => (line.x[0] === 0 ? afterStart(line) : line));
    const end = player.length / clock.unit;
    return {
      series,
      isLinear: !view.logY,
      isLogX: true,
      xRange: [Math.min(end / 2, ...series.map(({ x }) => x[0] ?? end)), end],
    };
  };
  const hasTheory = view.plot in POWERS && rest.length === 0 && plot.lines.some(({ rate }) => rate !== null);
  const hasNegatives = view.logY && plot.lines.some(({ values }) => values[0] < 0);
  return html`${controls}${alert(mistake)}${timeChart(race, name ?? view.plot, describe)}
    <small
      >${plot.isEstimated ? "The optimum is not known, so the lowest point of any racer so far stands for it. " : ""}${hasTheory ? "A faint line falls at the rate that theory gives for the long run. " : ""}${hasNegatives ? "A logarithmic axis cannot show values under 0." : ""}</small
    >`;
}
