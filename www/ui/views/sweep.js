// How the race ends for many values of one setting, as a curve, or of two, as a heat map. A click opens that race.

import { html, nothing } from "lit";
import { LONGEST_RUN } from "../../formats/config.js";
import { chart } from "../draw/chart.js";
import { marker } from "../draw/marks.js";
import { lookOf } from "../draw/palette.js";
import { plot } from "../draw/plot.js";
import { setExperiment } from "../state/document.js";
import { Sweep, sweepWork, sweepable, withValues } from "../state/sweep.js";
import { number } from "../words.js";
import { launcher } from "./launcher.js";
import { alert, inline, select } from "./parts.js";
import { pointPicker } from "./point-picker.js";

/** @import { Race } from "../app.js" */
/** @import { Area, Point } from "../draw/plot.js" */
/** @import { Grid, Sweepable } from "../state/sweep.js" */
/** @typedef {(values: number[], gesture?: object) => unknown} Open */

/** The index of the value that is nearest along the setting's axis. @type {(setting: Sweepable, values: number[], value: number) => number} */
function nearest({ isLog }, values, value) {
  const distances = values.map((other) => Math.abs(isLog ? Math.log(other / value) : other - value));
  return Math.max(0, distances.indexOf(Math.min(...distances)));
}

/** @type {(race: Race, settings: Sweepable[], grid: Grid, open: Open) => unknown} */
function curve({ labels, theme, score }, [setting], grid, open) {
  const [all] = grid.values;
  const x = all.slice(0, grid.scores.length);
  const series = labels.map((label, racer) => ({
    label,
    look: lookOf(theme, racer),
    x,
    y: grid.scores.map((cell) => cell[racer] ?? NaN),
    markerAt: nearest(setting, x, setting.value),
  }));
  return chart(
    `${score.label} at the end. Click to open that race. A gap is a run that blew up.`,
    [grid, setting.value, theme],
    () => ({
      series,
      theme,
      xLabel: setting.label,
      isLogX: setting.isLog,
      xRange: [all[0], all[all.length - 1]],
      onPick: (value) => open([all[nearest(setting, all, value)]]),
    }),
  );
}

/** The axes count cells, so that every cell has one size. @type {typeof curve} */
function heatMap({ labels, racer, theme, score }, settings, grid, open) {
  const { values, scores } = grid;
  const known = scores
    .flat()
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const now = /** @type {Point} */ (
    settings.map((setting, axis) => nearest(setting, values[axis], setting.value))
  );
  const [x, y] = settings.map(({ label }, axis) => ({
    label,
    range: /** @type {Point} */ ([-0.5, values[axis].length - 0.5]),
    format: (/** @type {number} */ at) => (at in values[axis] ? number(values[axis][at]) : ""),
  }));
  const draw = (/** @type {Area} */ { x, y }) => [
    scores.map(([end], cell) => {
      const [column, row] = [cell % values[0].length, Math.floor(cell / values[0].length)];
      const path = `M${x(column - 0.5)} ${y(row - 0.5)}H${x(column + 0.5)}V${y(row + 0.5)}H${x(column - 0.5)}z`;
      return Number.isFinite(end)
        ? { path, fill: theme.contour, fillOpacity: 0.95 - (0.9 * known.indexOf(end)) / known.length }
        : { path, fill: theme.danger, fillOpacity: 0.25 };
    }),
    marker([x(now[0]), y(now[1])], lookOf(theme, racer), theme, 1.6),
  ];
  const valuesAt = (/** @type {Point} */ point) => values.map((all, axis) => all[Math.round(point[axis])]);
  const interact = (/** @type {Area} */ area) =>
    pointPicker(
      "The open cell",
      area,
      now,
      (point, gesture) => open(valuesAt(point), gesture),
      1 / values[0].length,
    );
  return html`<figure class="chart">
    <figcaption>${score.label} of ${labels[racer]} at the end. Click to open that race.</figcaption>
    ${plot("A heat map over two settings", [grid, ...now, theme], () => ({ theme, x, y, draw, interact }))}
    <small
      >Stronger blue is lower, from ${number(known.at(-1))} down to ${number(known[0])}. Red blew up, or was
      refused.</small
    >
  </figure>`;
}

/** @param {Race} race */
export function sweep(race) {
  const { app, setup, player, view, racer } = race;
  const all = sweepable(race);
  const find = (/** @type {string} */ key) => all.find(({ id }) => id === key);
  const across = find(view.sweep) ?? all.at(0);
  if (!across) return html`<p class="empty">There is no setting to sweep.</p>`;
  const up = find(view.sweepUp);
  const settings = up && up !== across ? [across, up] : [across];

  // The result holds while only the swept settings change. The user's own data is compared by identity.
  const swept = settings.map(({ id }) => id.split(".").at(-1));
  const own = /** @type {unknown[]} */ ([]);
  const rest = JSON.stringify(app.experiment.config, (key, value) => {
    if (["data", "images", "image", "fixed"].includes(key) && value instanceof Object)
      return void own.push(value);
    return swept.includes(key) ? undefined : value;
  });
  const inputs = [rest, ...own, player.length, racer, ...settings.map(({ id }) => id)];
  const job = app.job(Sweep);
  const isCheap =
    !setup.about.costlyObjective &&
    !setup.about.costlyScore &&
    ["evaluations", "rows"].includes(setup.about.costUnit);
  const state = isCheap ? job.ensure(inputs, sweepWork(race, settings)) : job.stateFor(inputs);
  const { result } = state;
  /** @type {Open} */
  const open = (values, gesture) =>
    app.edit(
      async (document) =>
        setExperiment({ config: await withValues(race, document.experiment.config, settings, values) })(
          document,
        ),
      { isAllowed: true, time: LONGEST_RUN, gesture },
    );
  const names = all.map(({ id, label }) => [id, label]);
  const actions = { start: () => job.start(inputs, sweepWork(race, settings)), cancel: () => job.cancel() };
  const total = result?.values.reduce((count, { length }) => count * length, 1) ?? 0;
  return html`<div class="row">
      ${inline(
        "Across",
        select("Sweep across", names, across.id, (sweep) => app.choose({ view: { sweep } })),
      )}
      ${inline(
        "Up",
        select(
          "Sweep up",
          [["", "the score"], ...names.filter(([id]) => id !== across.id)],
          settings[1]?.id ?? "",
          (sweepUp) => app.choose({ view: { sweepUp } }),
        ),
      )}
      ${isCheap ? nothing : launcher("Run the sweep", { isRunning: state.isRunning }, actions, [result?.scores.length ?? 0, total])}
    </div>
    ${alert(state.error)}${result ? (settings.length > 1 ? heatMap : curve)(race, settings, result, open) : html`<p class="empty"></p>`}`;
}
