// The search for each racer's step size.

import { html, nothing } from "lit";
import { chart } from "../draw/chart.js";
import { lookOf } from "../draw/palette.js";
import { editConfig, withRacerSettings } from "../state/document.js";
import { number, scored } from "../words.js";
import { launcher } from "./launcher.js";
import { alert, swatch, table } from "./parts.js";
import { studyOptions } from "./study.js";

/** A step is about as good as the best if it takes at most this share longer, which is twice as long. */
const TIME_SLACK = 1;
/** With no goal, it is about as good if its last score is within this share of the best. */
const SCORE_SLACK = 0.05;

/** @type {Record<string, string>} Why a racer has no best step. */
const OUTCOMES = {
  noStepToTune: "finds its own",
  unfinished: "not finished",
  noStableStep: "no step worked",
};

/** @param {import("../app.js").Race} race */
export function tuning(race) {
  const { app, setup, score, theme, clock } = race;
  const { studies } = app;
  const state = studies.tuning;
  const { racers = [], done = 0, total = 0 } = state.result ?? {};
  // While no step gets to the goal, the steps are ranked by where they end.
  const hasGoal = racers.some(({ steps }) => steps.some(({ time }) => time !== null));
  const series = racers.map(({ label, steps, stepSize }, racer) => ({
    label,
    look: lookOf(theme, racer),
    x: steps.map((step) => step.stepSize),
    y: steps.map((step) => (hasGoal ? (step.time ?? NaN) / clock.unit : step.scores[setup.primaryScore])),
    markerAt: steps.findIndex((step) => step.stepSize === stepSize),
  }));
  const rows = series.map(({ label, look, x, y, markerAt }, racer) => {
    const { outcome, atEdge } = racers[racer];
    if (outcome !== "found") return [html`${swatch(look)}${label}`, OUTCOMES[outcome], "–", "–"];
    const good = x.filter(
      (_, at) => y[at] <= y[markerAt] + Math.abs(y[markerAt]) * (hasGoal ? TIME_SLACK : SCORE_SLACK),
    );
    const best = `${number(x[markerAt])}${atEdge ? " (at the edge)" : ""}`;
    return [
      html`${swatch(look)}${label}`,
      best,
      !hasGoal ? scored(y[markerAt], score) : good.length > 0 ? number(y[markerAt]) : "never",
      good.length > 0 ? `${number(good[0])} to ${number(good.at(-1))}` : "–",
    ];
  });
  const apply = editConfig((all) =>
    racers.reduce(
      (config, { stepSize, outcome }, racer) =>
        outcome === "found" ? withRacerSettings(config, racer, { stepSize }) : config,
      all,
    ),
  );
  const sizes = series.flatMap(({ x }) => x);
  const title = hasGoal
    ? `${clock.label} until the median run is under the goal. A gap is never.`
    : `${score.label} of the median run, at the end`;
  /** @returns {import("../draw/chart.js").ChartSpec} */
  const describe = () => ({
    series: series.filter(({ x }) => x.length > 0),
    theme,
    xLabel: "Step size η",
    isLogX: true,
    xRange: [Math.min(...sizes), Math.max(...sizes)],
  });
  const isWhole =
    !state.isRunning && !state.result?.cancelled && racers.some(({ outcome }) => outcome === "found");
  const actions = {
    start: () => studies.runTuning(studyOptions(race)),
    cancel: () => studies.cancelTuning(),
  };
  const heads = [
    "Racer",
    "Best step",
    hasGoal ? "Reached" : "End",
    hasGoal ? "Within twice the best" : "Within 5% of the best",
  ];
  return html`<div class="row">
      ${launcher("Tune the steps", state, actions, [done, total])}
      ${isWhole && app.shows("edit") ? html`<button class="end" @click=${() => app.edit(apply)}>Use these steps</button>` : nothing}
    </div>
    ${alert(state.error)}
    ${
      sizes.length > 0
        ? [chart(title, [state.result, theme], describe), table("The best steps", heads, rows)]
        : html`<p class="empty">
            A race is fair only if every racer is tuned alike. This gives each its present step and a dozen
            others, and makes the study of Many runs at each. A wide, flat curve is a forgiving rule. Rules
            with a line search need no tuning.
          </p>`
    }`;
}
