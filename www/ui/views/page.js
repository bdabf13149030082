// The layout of the whole app: a lesson, the workbench, or a lab's own page.

import { html, nothing } from "lit";
import { scored } from "../words.js";
import { brief, explanation } from "./brief.js";
import { consent, drawer } from "./drawers.js";
import { header } from "./header.js";
import { handIn } from "./homework.js";
import { chosenPanel, panel, tabs } from "./panels.js";
import { iconButton } from "./parts.js";
import { racers, troubles } from "./racers.js";
import { namedControls, settings } from "./settings.js";
import { transport } from "./transport.js";

/** @import { App, Race } from "../app.js" */
/** @import { Setting } from "../host/home.js" */

/**
 * @param {Setting} setting
 * @param {unknown} content
 */
function root({ theme, isStandalone }, content) {
  const isWindow = isStandalone && parent === window;
  const classes = [
    theme.isDark ? "dark" : "light",
    isStandalone && "standalone",
    isWindow && "window",
    theme.scale > 1 && "presenting",
  ];
  return html`<div class="root ${classes.filter(Boolean).join(" ")}" lang="en">
    <div class="page" role=${isStandalone ? "main" : nothing}>${content}</div>
  </div>`;
}

/**
 * What stands until the element is seen. It has about the app's height, so that those below stay out of view.
 * @param {Setting} setting
 */
export function placeholder(setting) {
  return root(setting, html`<p class="empty placeholder">Descent Lab</p>`);
}

/**
 * What a screen reader is told when a race ends.
 * @param {Race} race
 */
function outcome({ player, score, labels, latest }) {
  const ends = () => labels.map((label, racer) => `${label} ${scored(latest(racer), score)}`);
  const words =
    player.isFinished && !player.isPlaying ? `Finished. ${score.label}: ${ends().join(", ")}.` : "";
  return html`<p class="unseen" role="status">${words}</p>`;
}

/**
 * What was last refused. It keeps to the bottom of the screen, since its cause may be anywhere on the page.
 * @param {App} app
 */
function refusal(app) {
  const { refusal, document } = app.store;
  if (!refusal) return nothing;
  return html`<div class="error refusal">
    <p role="alert">${refusal}</p>
    ${document ? iconButton("close", "Dismiss", () => app.refuse("")) : nothing}
  </div>`;
}

/** @param {Race} race */
function stage(race) {
  const { lab } = race.app;
  return lab?.stage && race.app.shows("pictures")
    ? html`<div class="card stage">${lab.stage(race)}</div>`
    : nothing;
}

/**
 * A lesson shows what it is about, and nothing else. All but its explanation fits on one screen.
 * @param {Race} race
 */
function lesson(race) {
  const controls = namedControls(race);
  const shown = chosenPanel(race);
  return html`<div class="screen">
      ${brief(race)}
      <div class="scene ${shown?.[1].isTall ? "tall-panel" : ""}">
        ${stage(race)} ${shown ? html`<div class="card panel">${panel(race, shown)}</div>` : nothing}
        ${controls ? html`<div class="card controls" role="group" aria-label="Settings">${controls}</div>` : nothing}
      </div>
      ${transport(race)}
    </div>
    ${race.app.choices.isPresenting ? nothing : [troubles(race), handIn(race)]}`;
}

/** @param {Race} race */
function workbench(race) {
  const shown = chosenPanel(race);
  return html`${brief(race)}
    <div class="workbench">
      ${transport(race)}
      <div class="arena">
        ${stage(race)}${shown ? html`<div class="card panel">${tabs(race, shown[0])}${panel(race, shown)}</div>` : nothing}
      </div>
      <div class="lower">${race.app.shows("racers") ? racers(race) : nothing}${settings(race)}</div>
    </div>
    ${handIn(race)}`;
}

/**
 * @param {App} app
 * @param {Setting} setting
 */
export function page(app, setting) {
  const race = app.race(setting.theme);
  if (!race) return root(setting, html`${consent(app)}${refusal(app)}`);
  const own = app.course.lab(app.document.page)?.page;
  // The explanation stands below the race, and its maths is slow to set, so the first picture does not wait for it.
  const isExplained = setting.hasPainted && !app.choices.isPresenting;
  const content = own
    ? own(app, setting.theme)
    : [
        race.isLesson ? lesson(race) : workbench(race),
        isExplained ? explanation(race) : nothing,
        outcome(race),
      ];
  return root(
    setting,
    html`${header(race, setting)}${own ? nothing : drawer(race, setting)}${consent(app)}${content}${refusal(app)}`,
  );
}
