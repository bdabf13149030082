// Asks for a prediction, and once the lesson's own race has ended, marks it.

import { html, nothing } from "lit";
import { isRunning } from "../lesson-match.js";
import { markdown } from "../markdown.js";
import { firstToGoal, lowestAtEnd, namesOf } from "../standings.js";
import { applySetUp, editConfig, respond } from "../state/document.js";
import { Predictions } from "../state/predictions.js";
import { scored } from "../words.js";

/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { Race } from "../app.js" */

/** @type {(race: Race, lesson: Lesson, said: number) => import("../state/predictions.js").Outcome} */
function outcomeOf(race, lesson, said) {
  const { goal } = race.setup.about;
  const isFirst = lesson.prediction?.winner === "first";
  const winners = isFirst ? firstToGoal(race, goal) : lowestAtEnd(race);
  // A homework has a goal of its own, which this is not.
  const named = lesson.homework ? scored(goal, race.score) : "the goal";
  const words =
    winners.length === 0
      ? `Nobody reached ${named}.`
      : `${namesOf(race, winners)} ${isFirst ? `reached ${named} first` : "ended lowest"}.`;
  return { isRight: winners.includes(said), words };
}

/**
 * @param {Race} race
 * @param {Lesson} lesson
 */
export function prediction(race, lesson) {
  const { app, labels, player, config } = race;
  if (!lesson.prediction) return nothing;
  const said = app.experiment.response?.prediction;
  if (said === undefined) {
    const button = (/** @type {string} */ label, /** @type {number} */ prediction) =>
      html`<button @click=${() => app.edit(respond({ prediction }))}>${label}</button>`;
    return html`<div class="row prediction" role="group" aria-label="Prediction">
      <b>Predict first:</b>${markdown(lesson.prediction.question, lesson)}${labels.map(button)}
    </div>`;
  }
  const { seed = config.seed, optimizers } = lesson.config;
  const isOwnRace = isRunning(app, lesson.config) && config.seed === seed;
  const made = app.part(Predictions).of(lesson, said);
  if (isOwnRace || optimizers[said]?.kind === config.optimizers[said]?.kind)
    made.label ??= optimizers[said]?.label ?? labels[said];
  if (isOwnRace && player.isFinished && !player.isPlaying) made.outcome ??= outcomeOf(race, lesson, said);

  const { label = optimizers[said]?.label ?? `racer ${said + 1}`, outcome } = made;
  const goBack = () =>
    app.edit(
      async (document) => editConfig((config) => ({ ...config, seed }))(await applySetUp(lesson)(document)),
      {
        isAllowed: true,
      },
    );
  const rest = outcome
    ? html`<b class=${outcome.isRight ? "good" : "warning"}
          >${outcome.isRight ? "Right." : "Not this time."}</b
        >
        ${isOwnRace ? "" : "In the lesson's own race:"} ${outcome.words}`
    : isOwnRace
      ? "Play the race to its end to see."
      : html`This is another race. <button class="link race" @click=${goBack}>Go back to that one</button> to
          see.`;
  return html`<p class="prediction" role="status">You predicted ${label}. ${rest}</p>`;
}
