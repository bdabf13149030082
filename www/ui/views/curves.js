// The curves of this run, as charts and as a table.

import { html, nothing } from "lit";
import { chart } from "../draw/chart.js";
import { lookOf } from "../draw/palette.js";
import { number, scored } from "../words.js";
import { checkbox } from "./field.js";
import { swatch, table } from "./parts.js";

/** @import { Race } from "../app.js" */
/** @import { Columns } from "../../engine/session.js" */
/** @import { Series, Spec } from "../draw/chart.js" */

/** What a chart's title adds to the name of a score. @type {Record<string, string>} */
const GLOSSES = { mismatch: ", in pixels", nll: " (NLL)" };

/**
 * A chart under its title. The racers' table and the Numbers tab hold the same figures as text.
 * @param {string} title
 * @param {unknown[]} inputs
 * @param {() => Spec} describe
 */
export function chartFigure(title, inputs, describe, className = "") {
  return html`<figure class="chart ${className}">
    <figcaption>${title}</figcaption>
    <div class="plot">
      <div role="img" aria-label="A chart of: ${title}" ${chart(inputs, describe)}></div>
    </div>
  </figure>`;
}

/**
 * A line for each racer that has the column.
 * @param {Race} race
 * @param {(trace: Columns) => Float64Array} column
 * @returns {Series[]}
 */
function lines({ setup, frame, labels, theme, clock, player }, column, isFaint = false) {
  const all = frame.traces.map((trace, racer) => {
    const x = trace[setup.full.clock].map((time) => time / clock.unit);
    const made = setup.full.changes.filter(
      (change) => change.racer === racer && change.iteration <= frame.runs[racer].iteration,
    );
    const flags = made.map(({ iteration }) => x[trace.iteration.findLastIndex((at) => at <= iteration)]);
    const label = isFaint ? `${labels[racer]}, held out` : labels[racer];
    return {
      label,
      look: lookOf(theme, racer),
      x,
      y: column(trace),
      flags,
      isFaint,
      isBold: racer === player.view.racer,
    };
  });
  return all.filter(({ y }) => y.length > 0);
}

/**
 * The key to the curves. Choosing a racer here shows it in the pictures.
 * @param {Race} race
 */
function legend({ app, labels, theme, player }) {
  const entry = (/** @type {string} */ label, /** @type {number} */ racer) =>
    html`<button
      aria-label="Show ${label}"
      aria-pressed=${racer === player.view.racer}
      @click=${() => player.show({ racer })}
    >
      ${swatch(lookOf(theme, racer))}<span>${label}</span>
    </button>`;
  return html`<div class="legend" role="group" aria-label="Key">
    ${labels.map(entry)}${checkbox("Close-up", app.choices.isCloseUp, (isCloseUp) => app.choose({ isCloseUp }))}
  </div>`;
}

/** @param {Race} race */
export function curves(race) {
  const { setup, frame, theme, clock, player } = race;
  const { scores, goal, items } = setup.about;
  const { isCloseUp } = race.app.choices;
  /** @type {(title: string, series: () => Series[], more: Partial<Spec>, className?: string) => unknown} */
  const figure = (title, series, more, className) =>
    chartFigure(
      title,
      [frame, theme, title, isCloseUp],
      () => ({
        isCloseUp,
        series: series(),
        theme,
        xLabel: clock.label,
        xRange: [0, player.length / clock.unit],
        onPick: (x) => player.seek(Math.max(0, Math.min(player.length, Math.round(x * clock.unit)))),
        ...more,
      }),
      className,
    );

  const scoreCharts = scores.slice(0, 2).map((score, index) => {
    const hasHeldOut = scores.length > index + 2;
    const heldOut = () => (hasHeldOut ? lines(race, (trace) => trace.scores[index + 2], true) : []);
    const title = `${score.label}${GLOSSES[score.key] ?? ""}${hasHeldOut ? "; faint: held out" : ""}`;
    const formatY = score.unit === "%" ? (/** @type {number} */ y) => scored(y, score) : number;
    return figure(title, () => [...heldOut(), ...lines(race, (trace) => trace.scores[index])], {
      goal: index === 0 ? goal : null,
      formatY,
    });
  });
  const grows = frame.traces.some((trace) => trace.batchSize.length > 0);
  const batches = () => lines(race, (trace) => trace.batchSize);
  const batchChart = grows
    ? figure("Images in the growing batch", batches, { yRange: [0, items] }, "short")
    : nothing;
  return html`${scoreCharts}${batchChart}${legend(race)}`;
}

/**
 * The wave image's correlation against distance.
 * @param {Race} race
 */
export function correlation({ setup, theme }) {
  const rows =
    /** @type {import("../../engine/pictures.js").RegistrationScene} */ (setup.scene).correlations ?? [];
  const [lags, ...values] = /** @type {const} */ (["lag", "measured", "theory"]).map((column) =>
    rows.map((row) => row[column]),
  );
  const names = ["Measured on the fixed image", "Theory: exp(−d²/R²), less the noise's share"];
  const series = names.map((label, index) => ({
    label,
    look: lookOf(theme, index),
    x: lags,
    y: values[index],
  }));
  return html`
    ${chartFigure("Correlation between pixels a distance d apart", [setup, theme], () => ({
      series,
      theme,
      xLabel: "Distance d, in pixels",
      xRange: [0, lags.at(-1) || 1],
      yRange: [-0.3, 1.05],
    }))}
    <div class="row">${series.map(({ label, look }) => html`<small>${swatch(look)}${label}</small>`)}</div>
    <details>
      <summary>As a table</summary>
      ${table(
        "Correlation",
        ["Distance", "Measured", "Theory"],
        rows.map((row) => Object.values(row).map(number)),
      )}
    </details>
  `;
}

/**
 * The curves and the parameters as text.
 * @param {Race} race
 */
export function numbers({ setup, frame, labels, clock }) {
  const times = [
    ...new Set([0, 0.02, 0.05, 0.1, 0.25, 0.5, 1].map((share) => Math.round(share * frame.time))),
  ];
  const scoreTable = (
    /** @type {import("../../api/types.js").Score} */ score,
    /** @type {number} */ index,
  ) => {
    const at = (/** @type {Columns} */ trace, /** @type {number} */ time) =>
      trace.scores[index][trace[setup.full.clock].findLastIndex((at) => at <= time)];
    const rows = frame.traces.map((trace, racer) => [
      labels[racer],
      ...times.map((time) => scored(at(trace, time), score)),
    ]);
    return html`<h3>${score.label}</h3>
      ${table(score.label, [clock.label, ...times.map((time) => number(time / clock.unit))], rows)}`;
  };
  const standings = frame.runs.map((run, racer) => [
    labels[racer],
    ...[...run.params, run.iteration, run.cost].map(number),
  ]);
  return html`${setup.about.scores.map(scoreTable)}
    <h3>Where each racer is now</h3>
    ${table("Parameters", ["Racer", ...setup.about.params, "iterations", setup.about.costUnit], standings)}`;
}
