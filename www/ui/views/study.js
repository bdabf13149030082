// Many runs of the race.

import { html, nothing } from "lit";
import { inWords } from "../changes.js";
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
/** The words under the table name at most this many changes. */
const MOST_CHANGES = 2;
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
 * The figures of the line that is drawn. Each can be read off the plot.
 * @param {Race} race
 * @param {StudyResult} result
 * @param {"median" | "mean"} centre
 */
function summary(race, result, centre) {
  const { app, setup, config, player, score, theme, clock } = race;
  const { strips, header } = distributions(race, result);
  const { goal } = result;
  const { baseline } = app.studies;
  const when = (/** @type {number | null} */ time) => (time === null ? "never" : number(time / clock.unit));
  const end = (/** @type {RacerSummary} */ { curve }) => scored(curve[centre].at(-1), score);
  /** The figure that racers are ranked by. */
  const headline = (/** @type {RacerSummary} */ racer) =>
    goal === null ? end(racer) : when(racer.crossings[centre].reached);
  const before = (/** @type {number} */ index) => {
    const { label, kind } = config.optimizers[index];
    const at = baseline?.earlier.config.optimizers.findIndex(
      (old) => old.label === label && old.kind === kind,
    );
    const hasTwin = config.optimizers.some((other, place) => place !== index && other.label === label);
    return hasTwin ? undefined : baseline?.earlier.racers[at ?? -1];
  };
  const rows = result.racers.map((racer, index) => {
    const earlier = before(index);
    const { mean, sd } = racer.finalScore ?? {};
    return [
      html`${swatch(lookOf(theme, index))}${racer.label}`,
      html`<b>${headline(racer)}</b>${earlier ? html` <small>was ${headline(earlier)}</small>` : nothing}`,
      goal === null ? `${number(mean)} ± ${number(sd)}` : when(racer.crossings[centre].settled),
      racer.failed,
      ...(goal === null ? [] : [end(racer)]),
      strips[index],
    ];
  });
  const heads =
    goal === null ? ["End", "Mean\u00a0±\u00a0sd", "Failed"] : ["Reached", "Settled", "Failed", "End"];
  const definitions =
    goal === null
      ? "End: where the line ends. The mean and standard deviation of the runs' last scores follow. Failed: runs that blew up or got lost."
      : `Reached: when the line is first under the goal of ${scored(goal, score)}. Settled: from when it stays there. Failed: runs that neither end under the goal nor stay there for 100 iterations. End: where the line ends.`;
  const described = { info: setup, sheets: player.racerSheets, full: config };
  const changes = baseline?.changes.filter(({ racer = 0 }) => racer < config.optimizers.length) ?? [];
  const named = changes.slice(0, MOST_CHANGES).map((change) => inWords(change, described));
  const was = result.racers.some((_, index) => before(index))
    ? ` Was: before this change. ${named.join("; ")}${changes.length > MOST_CHANGES ? "; and more" : ""}.`
    : "";
  return html`${table("The study's figures", ["Racer", ...heads, header], rows)}<small
      >${definitions}${was}</small
    >`;
}

/**
 * How this race is studied, in Many runs and at each step of Tuning.
 * @param {Race} race
 */
export function studyOptions({ app, setup, goalOf }) {
  const { costlyScore, costlyObjective } = setup.about;
  const usual = app.lesson?.realizations ?? USUAL_RUNS[costlyScore || costlyObjective ? "slow" : "quick"];
  return { realizations: app.choices.realizations ?? usual, goal: goalOf(setup.primaryScore) };
}

/** @param {Race} race */
export function study(race) {
  const { app, setup, score, theme, clock, isLesson } = race;
  const { studies } = app;
  const options = studyOptions(race);
  const { realizations } = options;
  // A lesson about a study runs it by itself, and a quick study that is on show follows each edit.
  const { newestStudy } = studies;
  const isWanted = isLesson || (newestStudy && !setup.about.costlyScore && !studies.wasCancelled);
  if (isWanted) studies.runStudy(options, "ensure");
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
  const actions = { start: () => studies.runStudy(options), cancel: () => studies.cancelStudy() };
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
      ? [chart(title, [result, theme, centre], () => describe(result)), summary(race, result, centre)]
      : html`<p class="empty">${isWanted && !state.error ? `Running it ${realizations} times…` : welcome}</p>`
  }`;
}
