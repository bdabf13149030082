// A lesson's words: its question, what to try and the prediction above the race, and its explanation below.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { isOnSubject, isRunning, runningSetUp } from "../lesson-match.js";
import { markdown } from "../markdown.js";
import { firstToGoal, lowestAtEnd, namesOf } from "../standings.js";
import { applySetUp, respond } from "../state/document.js";
import { scored } from "../words.js";
import { homeworkStatus } from "./homework.js";
import { choices } from "./parts.js";

/** @import { Lesson, SetUp } from "../../formats/lesson.js" */
/** @import { App, Race } from "../app.js" */

/**
 * The lesson whose words show. There is none if an instructor's plain text replaces them, or the data are others.
 * @param {App} app
 */
const guideOf = (app) =>
  app.shows("intro") && app.experiment.text === undefined && isOnSubject(app) ? app.lesson : undefined;

/** @type {(app: App, lesson: Lesson, setUp?: SetUp) => unknown} */
const goTo = (app, lesson, setUp) => app.edit(applySetUp(lesson, setUp), { isAllowed: true });

/**
 * @param {Race} race
 * @param {Lesson} lesson
 */
function setUps({ app }, lesson) {
  const { setups = [] } = lesson;
  if (setups.length === 0) return nothing;
  const labels = setups.map(({ label }, index) => [String(index), label]);
  const chosen = runningSetUp(app, lesson);
  return choices("Set-ups to try", labels, chosen && String(setups.indexOf(chosen)), (index) =>
    goTo(app, lesson, setups[Number(index)]),
  );
}

/**
 * Asks for a prediction, and once the lesson's own race has ended, marks it.
 * @param {Race} race
 * @param {Lesson} lesson
 */
function prediction(race, lesson) {
  const { app, labels, player, config, setup, score } = race;
  const { question, winner: by } = lesson.prediction ?? {};
  const said = app.experiment.response?.prediction;
  if (!question) return nothing;
  if (said === undefined) {
    const button = (/** @type {string} */ label, /** @type {number} */ prediction) =>
      html`<button @click=${() => app.edit(respond({ prediction }))}>${label}</button>`;
    return html`<div class="row prediction" role="group" aria-label="Prediction">
      <b>Predict first:</b>${markdown(question)}${labels.map(button)}
    </div>`;
  }
  if (!isRunning(app, lesson.config) || config.seed !== (lesson.config.seed ?? config.seed)) return nothing;
  const isOver = player.isFinished && !player.isPlaying;
  const winners = by === "first" ? firstToGoal(race, setup.about.goal) : lowestAtEnd(race);
  // A homework has a goal of its own, which this is not.
  const goal = lesson.homework ? scored(setup.about.goal, score) : "the goal";
  const result =
    winners.length === 0
      ? `Nobody reached ${goal}.`
      : `${namesOf(race, winners)} ${by === "first" ? `reached ${goal} first` : "ended lowest"}.`;
  const mark = html`<b class=${winners.includes(said) ? "good" : "warning"}
      >${winners.includes(said) ? "Right." : "Not this time."}</b
    >
    ${result}`;
  return html`<p class="prediction" role="status">
    You predicted ${labels[said]}. ${isOver ? mark : "Play the race to its end to see."}
  </p>`;
}

/** @param {Race} race */
export function brief(race) {
  const { app } = race;
  const { lesson } = app;
  const guide = guideOf(app);
  const { text } = app.experiment;
  const hasLeftLesson = lesson && !guide && text === undefined;
  const heading = app.experiment.heading ?? (hasLeftLesson ? "Your own race" : lesson?.title);
  if (!app.shows("intro") || !(heading || text))
    return html`<h2 class="unseen">The race</h2>
      ${lesson ? prediction(race, lesson) : nothing}${homeworkStatus(race)}`;
  const wayBack = hasLeftLesson
    ? html`<div class="row">
        <p>The lesson “${lesson.title}” is about other data than these.</p>
        <button @click=${() => goTo(app, lesson)}>Back to its data</button>
      </div>`
    : nothing;
  const isAsking = app.awaitsPrediction;
  return html`<div class="brief ${guide?.question ? "asks" : ""}">
    <h2>${heading}</h2>
    ${text === undefined ? nothing : html`<p class="plain">${text}</p>`}${wayBack}
    ${guide?.question ? html`<div class="question">${markdown(guide.question)}</div>` : nothing}
    ${guide && !isAsking ? html`<div class="row try">${guide.try ? markdown(guide.try) : nothing}${setUps(race, guide)}</div>` : nothing}
    ${lesson ? prediction(race, lesson) : nothing}${homeworkStatus(race)}
  </div>`;
}

/** @param {Race} race */
export function explanation({ app }) {
  const guide = guideOf(app);
  if (!guide?.text && !guide?.answer) return nothing;
  const answer = html`<details class="answer">
    <summary>What to notice</summary>
    ${markdown(guide.answer)}
  </details>`;
  return html`<div class="explanation">
    ${guide.answer && !app.awaitsPrediction ? keyed(guide.id ?? guide.title, answer) : nothing}
    ${guide.text ? html`<div class="prose">${markdown(guide.text)}</div>` : nothing}
  </div>`;
}
