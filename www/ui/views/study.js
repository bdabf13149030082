// Many runs of the race, and the search for step sizes.

import { html, nothing } from "lit";
import { rangeOf } from "../draw/axes.js";
import { lookOf } from "../draw/palette.js";
import { setRacer } from "../state/edits.js";
import { number, scored } from "../words.js";
import { chartFigure } from "./curves.js";
import { alert, choices, swatch, table, withValue } from "./parts.js";

/** @import { Race } from "../app.js" */
/** @import { StudyResult, TuneResult } from "../../api/study.js" */
/** @import { RacerSummary } from "../../api/types.js" */

/**
 * The button that starts or cancels a batch, and how far it has come.
 * @param {import("../state/studies.js").Batch<any>} batch
 * @param {string} label
 * @param {() => unknown} start
 * @param {[number, number]} progress
 */
function launcher(batch, label, start, [done, total]) {
  return html`<button class="primary" @click=${() => (batch.isRunning ? batch.cancel() : start())}>
      ${batch.isRunning ? "Cancel" : label}
    </button>
    ${
      batch.isRunning
        ? html`<progress aria-label="Progress" max=${total || 1} value=${done}></progress>`
        : nothing
    }
    <small role="status"
      >${
        batch.result && !batch.isRunning
          ? `${batch.result.cancelled ? "Cancelled: " : ""}${done} of ${total} done`
          : ""
      }</small
    >`;
}

/**
 * Every run's final score as a dot, on an axis that all racers share.
 * @param {StudyResult} result
 * @param {import("../draw/palette.js").Theme} theme
 */
function distributions({ racers }, theme) {
  const finals = racers.map(({ runs }) => runs.slice(0, 200).map((run) => run.scores[0]));
  const { range, isLog } = rangeOf(finals, null);
  const warp = isLog ? Math.log : Number;
  const place = (/** @type {number} */ score) =>
    (100 * (warp(Math.max(range[0], Math.min(range[1], score))) - warp(range[0]))) /
    (warp(range[1]) - warp(range[0]));
  const strips = finals.map((scores, racer) => {
    const dots = scores.map((score, run) => `M${place(score).toFixed(1)} ${3 + ((run * 7) % 11)}h0`).join("");
    return html`<svg class="strip" viewBox="-2 0 104 16" aria-hidden="true">
      <path
        d=${dots}
        stroke=${lookOf(theme, racer).colour}
        stroke-width="2.4"
        stroke-linecap="round"
        opacity="0.7"
      />
    </svg>`;
  });
  return { strips, header: `Each run, ${range.map(number).join("\u00a0to\u00a0")}` };
}

/**
 * @param {Race} race
 * @param {StudyResult} result
 */
function summaryTable({ app, setup, theme, clock }, result) {
  const [score] = setup.about.scores;
  const { strips, header } = distributions(result, theme);
  const hasGoal = result.goal !== null;
  /** The figure that racers are ranked by. */
  const headline = (/** @type {RacerSummary} */ racer) =>
    hasGoal
      ? number(
          result.clock === "cost"
            ? racer.medianCost && racer.medianCost / clock.unit
            : racer.medianIterations,
        ).replace("–", "never")
      : scored(racer.finalScore?.median, score);
  const { previous } = app.study;
  const before = previous?.score === result.score && previous.clock === result.clock ? previous.racers : [];
  const rows = result.racers.map((racer, index) => {
    const earlier = before.find(({ label }) => label === racer.label);
    return [
      html`${swatch(lookOf(theme, index))}${racer.label}`,
      html`<b>${headline(racer)}</b>${earlier ? html` <small>was ${headline(earlier)}</small>` : nothing}`,
      racer.failed,
      `${number(racer.finalScore?.mean)} ± ${number(racer.finalScore?.sd)}`,
      strips[index],
    ];
  });
  const first = hasGoal
    ? `${result.clock === "cost" ? "Cost" : "Iterations"} to goal, median`
    : "Final median";
  return table("The study's figures", ["Racer", first, "Failed", "Final mean\u00a0±\u00a0sd", header], rows);
}

/** @param {Race} race */
export function studyPanel(race) {
  const { app, setup, theme, clock } = race;
  const { study, realizations, choices: chosen } = app;
  const { result } = study;
  const centre = /** @type {"median" | "mean"} */ (chosen.centre);
  const [score] = setup.about.scores;
  const title = `${score.label}: the ${centre} of all runs, and their middle half`;
  /** @type {(result: StudyResult) => import("../draw/chart.js").Spec} */
  const describe = ({ times, racers, goal }) => {
    const x = times.map((time) => time / clock.unit);
    const series = racers.map(({ label, curve }, racer) => ({
      label,
      look: lookOf(theme, racer),
      x,
      y: curve[centre],
      band: /** @type {[number[], number[]]} */ ([curve.low, curve.high]),
    }));
    return { series, theme, goal, xLabel: clock.label, xRange: [0, x[x.length - 1]] };
  };
  return html`
    <div class="row">
      <label class="inline"
        >Runs
        <input
          class="number"
          type="number"
          min="1"
          .value=${String(realizations)}
          @change=${withValue((count) => app.choose({ realizations: Number(count) }))}
      /></label>
      ${launcher(study, "Run the study", () => app.runStudy(), [
        result?.done ?? 0,
        result?.realizations ?? realizations,
      ])}
      ${
        result?.done
          ? choices(
              "The line shows",
              [
                ["median", "Median"],
                ["mean", "Mean"],
              ],
              centre,
              (centre) => app.choose({ centre }),
              "choices end",
            )
          : nothing
      }
    </div>
    ${alert(study.error)}
    ${
      result?.done
        ? html`${chartFigure(title, [result, theme, centre], () => describe(result))}
          ${summaryTable(race, result)}`
        : html`<p class="empty">
            One run is an anecdote. A study repeats this race with other seeds, and shows what is typical and
            how often each racer fails.
          </p>`
    }
  `;
}

/** @param {Race} race */
export function tunePanel({ app, lab, setup, theme, clock }) {
  const { tuning } = app;
  const { result } = tuning;
  const [score] = setup.about.scores;
  const hasGoal = setup.about.goal !== null;
  const outcome = (/** @type {TuneResult["racers"][0]["steps"][0]} */ step) =>
    step.time === null ? step.scores[0] : step.time / clock.unit;
  const series = (result?.racers ?? []).map(({ label, steps, stepSize }, racer) => ({
    label,
    look: lookOf(theme, racer),
    x: steps.map((step) => step.stepSize),
    y: steps.map(outcome),
    markerAt: steps.findIndex((step) => step.stepSize === stepSize),
  }));
  const sizes = series.flatMap(({ x }) => x);
  const apply = () =>
    lab.edit((config) =>
      (result?.racers ?? []).reduce(
        (config, { stepSize }, racer) => setRacer(config, racer, { stepSize }),
        config,
      ),
    );
  const rows = series.map(({ label, look, x, y, markerAt }, racer) => {
    const good = x.filter(
      (_, index) => y[index] <= y[markerAt] + Math.abs(y[markerAt]) * (hasGoal ? 1 : 0.05),
    );
    const best =
      x.length === 0
        ? "finds its own"
        : `${number(x[markerAt])}${result?.racers[racer].atEdge ? " (at the edge)" : ""}`;
    return [
      html`${swatch(look)}${label}`,
      best,
      number(y[markerAt]),
      good.length > 0 ? `${number(good[0])} to ${number(good.at(-1))}` : "–",
    ];
  });
  const title = hasGoal
    ? `Mean ${setup.full.clock === "cost" ? "cost" : "iterations"} to goal (a failure counts as twice the run)`
    : `Final ${score.label.toLowerCase()}`;
  /** @returns {import("../draw/chart.js").Spec} */
  const describe = () => ({
    series: series.filter(({ x }) => x.length > 0),
    theme,
    xLabel: "Step λ",
    isLogX: true,
    xRange: [Math.min(...sizes), Math.max(...sizes)],
  });
  const isWhole = result && !tuning.isRunning && sizes.length > 0;
  return html`
    <div class="row">
      ${launcher(tuning, "Tune the steps", () => tuning.run(lab, {}), [result?.done ?? 0, result?.total ?? 0])}
      ${isWhole ? html`<button class="end" @click=${apply}>Use these steps</button>` : nothing}
    </div>
    ${alert(tuning.error)}
    ${
      sizes.length > 0
        ? html`${chartFigure(title, [result, theme], describe)}
          ${table(
            "The best steps",
            ["Racer", "Best step", "Its result", hasGoal ? "Within twice the best" : "Within 5% of the best"],
            rows,
          )}`
        : html`<p class="empty">
            A race is fair only if every racer is tuned alike. This tries the same number of step sizes for
            each, on seeds that no study uses. A wide, flat curve is a forgiving rule. Rules with a line
            search need no tuning.
          </p>`
    }
  `;
}
