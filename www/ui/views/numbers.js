// The curves and the parameters as text.

import { html } from "lit";
import { Job } from "../state/job.js";
import { number, scored } from "../words.js";
import { alert, table } from "./parts.js";

/** The table has a column for each of these shares of the time so far. */
const SHARES = [0, 0.02, 0.05, 0.1, 0.25, 0.5, 1];

/** @typedef {{ setup: unknown, times: number[], scores: number[][][] }} Scores By time, then racer, then kind. */

/** @extends {Job<Scores>} */
class ExactScores extends Job {}

/** @param {import("../app.js").Race} race */
export function numbers(race) {
  const { app, setup, frame, labels, clock } = race;
  // A thinned curve may have no point at a time, so the engine replays the race to each.
  const job = app.job(ExactScores);
  const { error } = job.ensure([setup, frame.time], async () => {
    const times = [...new Set(SHARES.map((share) => Math.round(share * frame.time)))];
    const scores = [];
    for (const time of times) scores.push(await app.runner.call((session) => session.scoresAt(time)));
    return { setup, times, scores };
  });
  const { times = [], scores = [] } = job.newest?.setup === setup ? job.newest : {};
  const scoreTable = (
    /** @type {import("../../api/types.js").Score} */ score,
    /** @type {number} */ index,
  ) => {
    const rows = labels.map((label, racer) => [
      label,
      ...scores.map((then) => scored(then[racer]?.[index], score)),
    ]);
    return html`<h3>${score.label}</h3>
      ${table(score.label, [clock.label, ...times.map((time) => number(time / clock.unit))], rows)}`;
  };
  const { shownParams, about } = setup;
  const standings = frame.runs.map(({ params, iteration, cost }, racer) => [
    labels[racer],
    ...(app.lab?.shownWeights?.(race, racer, shownParams) ??
      shownParams.map((index) => number(params[index]))),
    ...[iteration, cost].map(number),
  ]);
  const more =
    shownParams.length < about.params.length
      ? `, in ${shownParams.length} of its ${number(about.params.length)} parameters`
      : "";
  return html`${alert(error)}${about.scores.map(scoreTable)}
    <h3>Where each racer is now${more}</h3>
    ${table("Parameters", ["Racer", ...shownParams.map((index) => about.weights[index] ?? about.params[index]), "iterations", about.costUnit], standings)}`;
}
