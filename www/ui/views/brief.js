// A lesson's words: its question, what to try and the prediction above the race, and its explanation below.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Progress } from "../host/progress.js";
import { isOnSubject, runningSetUp } from "../lesson-match.js";
import { markdown } from "../markdown.js";
import { applySetUp } from "../state/document.js";
import { homeworkStatus } from "./homework.js";
import { choices } from "./parts.js";
import { prediction } from "./prediction.js";

/** @import { Lesson, SetUp } from "../../formats/lesson.js" */
/** @import { App, Race } from "../app.js" */

/**
 * The lesson whose words show. There is none if an instructor's plain text replaces them, or the data are others.
 * @param {App} app
 */
export const guideOf = (app) =>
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
    ${guide?.question ? html`<div class="question">${markdown(guide.question, guide)}</div>` : nothing}
    ${guide && !isAsking ? html`<div class="row try">${guide.try ? markdown(guide.try, guide) : nothing}${setUps(race, guide)}</div>` : nothing}
    ${lesson ? prediction(race, lesson) : nothing}${homeworkStatus(race)}
  </div>`;
}

/** @param {Race} race */
export function explanation({ app }) {
  const guide = guideOf(app);
  if (!guide?.text && !guide?.answer) return nothing;
  const finish = () =>
    typeof app.experiment.lesson === "string" && app.part(Progress).mark(guide.id ?? "", true);
  const answer = html`<details class="answer" @toggle=${finish}>
    <summary>What to notice</summary>
    ${markdown(guide.answer, guide)}
  </details>`;
  return html`<div class="explanation">
    ${guide.answer && !app.awaitsPrediction ? keyed(guide.id ?? guide.title, answer) : nothing}
    ${guide.text ? html`<div class="prose">${markdown(guide.text, guide)}</div>` : nothing}
  </div>`;
}
