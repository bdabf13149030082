// The curves of this run.

import { html, nothing } from "lit";
import { chart } from "../draw/chart.js";
import { lookOf } from "../draw/palette.js";
import { arrival, firstToGoal, namesOf } from "../standings.js";
import { number, scored } from "../words.js";
import { checkbox } from "./parts.js";

/** @import { Race } from "../app.js" */
/** @import { ChartSpec, Series } from "../draw/chart.js" */

/**
 * A line over time for each racer that has values.
 * @param {Race} race
 * @param {(racer: number) => ArrayLike<number>} values One for each point of the racer's trace.
 * @returns {(Series & { racer: number })[]}
 */
export function lines(
  { config, frame, labels, theme, clock, racer: chosen, isLesson },
  values,
  traces = frame.traces,
) {
  const all = traces.map((trace, racer) => {
    const x = clock.unit === 1 ? trace[config.clock] : trace[config.clock].map((time) => time / clock.unit);
    const made = config.changes.filter(
      (change) => change.racer === racer && change.iteration <= frame.runs[racer].iteration,
    );
    const flags = made.map(({ iteration }) => x[trace.iteration.findLastIndex((at) => at <= iteration)]);
    return {
      racer,
      label: labels[racer],
      look: lookOf(theme, racer),
      x,
      y: values(racer),
      flags,
      isBold: racer === chosen && !isLesson,
    };
  });
  return all.filter(({ y }) => y.length > 0);
}

/**
 * A chart over the race's timeline. A click on it goes to that time.
 * @param {Race} race
 * @param {string} title
 * @param {() => Pick<ChartSpec, "series"> & Partial<ChartSpec>} describe
 * @param {Parameters<typeof chart>[3]} [more]
 */
export function timeChart({ app, frame, theme, clock, player }, title, describe, more) {
  const { isCloseUp } = app.choices;
  const onPick = (/** @type {number} */ x) =>
    app.awaitsPrediction || player.seek(Math.max(0, Math.min(player.length, Math.round(x * clock.unit))));
  const xRange = /** @type {[number, number]} */ ([0, player.length / clock.unit]);
  return chart(
    title,
    [frame, theme, isCloseUp],
    () => ({ isCloseUp, theme, xLabel: clock.label, xRange, onPick, ...describe() }),
    more,
  );
}

/**
 * The chart of one score. Its value on held-out data, which has its unit, is drawn faintly with it.
 * @param {Race} race
 * @param {number} index
 * @param {Parameters<typeof chart>[3]} [more]
 */
export function scoreChart(race, index, more) {
  const { setup, frame, labels, clock } = race;
  const { scores } = setup.about;
  const score = scores[index];
  const isFirstOfUnit = scores.findIndex(({ unit }) => unit === score.unit) === index;
  const heldOut = scores.findIndex(
    ({ role, unit }) => role === "heldOut" && unit === score.unit && isFirstOfUnit,
  );
  const isPrimary = index === setup.primaryScore;
  const first = isPrimary && labels.length > 1 ? firstToGoal(race) : [];
  const title = `${score.label}${score.unit === "px" ? ", in pixels" : ""}${heldOut < 0 ? "" : "; faint: held out"}`;
  const preview = race.app.awaitsPrediction || race.player.isFinished ? [] : (setup.preview ?? []);
  const series = () => [
    ...lines(race, (racer) => preview[racer].scores[index], preview).map((line) => ({
      ...line,
      label: `${line.label}, still to come`,
      isConstant: true,
      isFaint: true,
    })),
    ...lines(race, (racer) => frame.traces[racer].scores[heldOut] ?? []).map((line) => ({
      ...line,
      label: `${line.label}, held out`,
      isFaint: true,
    })),
    ...lines(race, (racer) => frame.traces[racer].scores[index]).map((line) =>
      first.includes(line.racer)
        ? { ...line, firstAt: Number(arrival(race, line.racer)) / clock.unit }
        : line,
    ),
  ];
  const formatY = score.unit === "%" ? (/** @type {number} */ y) => scored(y, score) : number;
  // A share of errors may reach 0, which a logarithmic axis cannot show.
  const isLinear = score.unit === "%" && frame.traces.some(({ scores }) => scores[index].includes(0));
  const winner =
    first.length > 0
      ? html`<small class="first">★ ${namesOf(race, first)} reached the goal first</small>`
      : nothing;
  return timeChart(
    race,
    title,
    () => ({ series: series(), goal: race.goalOf(index) ?? race.goalOf(heldOut), formatY, isLinear }),
    {
      ...more,
      aside: [winner, more?.aside],
    },
  );
}

/** @param {Race} race */
export const closeUpBox = ({ app }) =>
  checkbox("Close-up", app.choices.isCloseUp, (isCloseUp) => app.choose({ isCloseUp }));

/** The size of each batch that grows. @type {(race: Race, title: string) => unknown} */
export const batchChart = (race, title) =>
  timeChart(
    race,
    title,
    () => ({
      series: lines(race, (racer) => race.frame.traces[racer].batchSize),
      yRange: [0, race.setup.about.items],
    }),
    { className: "short" },
  );

/** @param {Race} race */
export function curves(race) {
  const { setup, frame, isLesson } = race;
  const { scores, goal } = setup.about;
  const closeUp = isLesson && goal !== null ? nothing : closeUpBox(race);
  const hasFrankWolfe = race.config.optimizers.some(({ kind }) => kind === "frankWolfe");
  const charts = [...scores.keys()]
    .filter((index) => scores[index].role !== "heldOut")
    .filter((index) => scores[index].key !== "gap" || (hasFrankWolfe && !isLesson))
    .map((index, place) => scoreChart(race, index, { aside: place === 0 ? closeUp : nothing }));
  const grows = frame.traces.some((trace) => trace.batchSize.length > 0);

  return html`${charts}${grows ? batchChart(race, "Size of the growing batch") : nothing}`;
}
