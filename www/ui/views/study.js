// Many runs of the race.

import { html, nothing } from "lit";
import { rangeOf, scaleOf } from "../draw/axes.js";
import { chart } from "../draw/chart.js";
import { lookOf } from "../draw/palette.js";
import { number, scored } from "../words.js";
import { numberBox } from "./field.js";
import { launcher } from "./launcher.js";
import { alert, choices, swatch, table } from "./parts.js";

/** @import { StudyResult } from "../../api/study.js" */
/** @import { RacerSummary } from "../../api/types.js" */
/** @import { Race } from "../app.js" */

const CENTRES = [
  ["median", "Median"],
  ["mean", "Mean"],
];
/** More dots than this would only cover each other. */
const MOST_DOTS = 200;
/** How many runs a study has by default, where a run is quick and where it is slow. */
const USUAL_RUNS = { quick: 50, slow: 4 };

/**
 * Every run's final score as a dot, on an axis that all racers share.
 * @param {Race} race
 * @param {StudyResult} result
 */
function distributions({ setup, theme }, { racers }) {
  const finals = racers.map(({ runs }) =>
    runs.slice(0, MOST_DOTS).map((run) => run.scores[setup.primaryScore]),
  );
  const { range, isLog } = rangeOf(finals, null);
  const scale = scaleOf({ range, isLog }, [0, 100]);
  const place = (/** @type {number} */ score) =>
    score < range[0] ? 0 : score < range[1] ? scale(score) : 100;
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
  return { strips, header: `Each run's end, ${range.map(number).join("\u00a0to\u00a0")}` };
}

/**
 * @param {Race} race
 * @param {StudyResult} result
 */
function summary(race, result) {
  const { app, score, theme, clock } = race;
  const { strips, header } = distributions(race, result);
  const { goal } = result;
  const when = (/** @type {number | null} */ time) => (time === null ? "never" : number(time / clock.unit));
  /** The figure that racers are ranked by. It can be read off the plot. */
  const headline = (/** @type {RacerSummary} */ { medianReached, finalScore }) =>
    goal === null ? scored(finalScore?.median, score) : when(medianReached);
  const rows = result.racers.map((racer, index) => {
    const earlier = app.studies.baseline?.racers.find(({ label }) => label === racer.label);
    const { mean, sd, median } = racer.finalScore ?? {};
    return [
      html`${swatch(lookOf(theme, index))}${racer.label}`,
      html`<b>${headline(racer)}</b>${earlier ? html` <small>was ${headline(earlier)}</small>` : nothing}`,
      goal === null
        ? `${number(mean)} ± ${number(sd)}`
        : when(result.clock === "cost" ? racer.medianCost : racer.medianIterations),
      racer.failed,
      ...(goal === null ? [] : [scored(median, score)]),
      strips[index],
    ];
  });
  const heads =
    goal === null ? ["End", "Mean\u00a0±\u00a0sd", "Failed"] : ["Reached", "Settled", "Failed", "End"];
  const definitions =
    goal === null
      ? "End: the median of the runs' last scores, whose mean and standard deviation follow. Failed: runs that blew up or got lost."
      : `Reached: when the median run was first under the goal of ${scored(goal, score)}. Settled: when it began to stay there, for 100 iterations or to its end. Failed: runs that never settled, or ended above the goal. End: the median last score.`;
  return html`${table("The study's figures", ["Racer", ...heads, header], rows)}<small
      >${definitions}</small
    >`;
}

/** @param {Race} race */
export function study(race) {
  const { app, setup, score, theme, clock, isLesson } = race;
  const { studies, lesson } = app;
  const realizations =
    app.choices.realizations ??
    lesson?.realizations ??
    USUAL_RUNS[setup.about.costlyScore ? "slow" : "quick"];
  // A lesson about a study runs it by itself, and a quick study that is on show follows each edit.
  const { newestStudy } = studies;
  const isWanted = isLesson
    ? !app.awaitsPrediction
    : newestStudy && !setup.about.costlyScore && !studies.wasCancelled;
  if (isWanted) studies.runStudy(realizations, "ensure");
  const state = studies.study;
  const result = state.result?.done ? state.result : undefined;
  const centre = /** @type {"median" | "mean"} */ (app.choices.centre);
  /** @type {(result: StudyResult) => import("../draw/chart.js").ChartSpec} */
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
  const actions = { start: () => studies.runStudy(realizations), cancel: () => studies.cancelStudy() };
  const setRuns = (/** @type {any} */ runs) => {
    const isCount = Number.isInteger(runs) && runs > 0;
    app.refuse(isCount ? "" : `Runs is “${runs}”, but must be a whole number, 1 or more.`);
    if (isCount) app.choose({ realizations: runs });
  };
  const controls = () =>
    html`<div class="row">
      <label class="inline">Runs ${numberBox("Runs", realizations, setRuns)}</label>
      ${launcher("Run the study", state, actions, [state.result?.done ?? 0, state.result?.realizations ?? realizations])}
      ${result ? choices("The line shows", CENTRES, centre, (centre) => app.choose({ centre }), "choices end") : nothing}
    </div>`;
  const title = `${score.label}: the ${centre} of ${result?.done} runs, and their middle half`;
  const welcome =
    "One run is an anecdote. A study repeats this race with other seeds, and shows what is typical and how often each racer fails.";
  return html`${isLesson ? nothing : controls()}${alert(state.error.replace("options.realizations", "Runs"))}
  ${
    result
      ? [chart(title, [result, theme, centre], () => describe(result)), summary(race, result)]
      : html`<p class="empty">${isWanted && !state.error ? `Running it ${realizations} times…` : welcome}</p>`
  }`;
}
