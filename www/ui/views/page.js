// The layout of the whole app: a lesson, the workbench, or a lab's own page.

import { html, nothing } from "lit";
import { ref } from "lit/directives/ref.js";
import { followRaceLink } from "../state/race-link.js";
import { scored } from "../words.js";
import { brief, explanation } from "./brief.js";

import { consent, drawer } from "./drawers.js";
import { header } from "./header.js";
import { handIn } from "./homework.js";
import { PANELS, chosenPanel, panel, tabs } from "./panels.js";
import { iconButton } from "./parts.js";
import { racers, troubles } from "./racers.js";
import { Reading, readOn } from "./reading.js";
import { namedControls, settings } from "./settings.js";
import { transport } from "./transport.js";

/** @import { App, Race } from "../app.js" */
/** @import { Context } from "../host/home.js" */

/**
 * @param {Context} context
 * @param {unknown} content
 * @param {(event: CustomEvent<string>) => unknown} [onRaceLink]
 */
function root({ theme, isStandalone }, content, onRaceLink) {
  const isWindow = isStandalone && parent === window;
  const classes = [
    theme.isDark ? "dark" : "light",
    isStandalone && "standalone",
    isWindow && "window",
    theme.scale > 1 && "presenting",
  ];
  return html`<div class="root ${classes.filter(Boolean).join(" ")}" lang="en">
    <div class="page" role=${isStandalone ? "main" : nothing} @racelink=${onRaceLink}>${content}</div>
  </div>`;
}

/**
 * What stands until the element is seen. It has about the app's height, so that those below stay out of view.
 * @param {Context} context
 */
export function placeholder(context) {
  return root(context, html`<p class="empty placeholder">Descent Lab</p>`);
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
 * A lesson shows what it is about, and nothing else. All but its explanation fits on one screen, and the race moves
 * aside to stay in view while that is read.
 * @param {Race} race
 * @param {unknown} explained
 */
function lesson(race, explained) {
  const { app } = race;
  const controls = namedControls(race);
  const shown = chosenPanel(race);
  // An instructor who names further views of the race wants them in reach.
  const usual = ["curves", app.lesson?.panel];
  const hasTabs = app.experiment.panels?.some((key) => key in PANELS && !usual.includes(key));
  const reading = app.part(Reading);
  const below = html`<div class="below">
    <span class="threshold" ${ref(reading.watch)}></span>${troubles(race)}${handIn(race)}${explained}
  </div>`;
  const isBelow = !app.choices.isPresenting;
  return html`<div class="lesson ${isBelow && reading.isUnderWay ? "reading" : ""}">
    <div class="screen">
      ${brief(race)}
      <div class="running">
        <div class="scene ${shown?.[1].isTall ? "tall-panel" : ""}">
          ${stage(race)}
          ${shown ? html`<div class="card panel">${hasTabs ? tabs(race, shown[0]) : nothing}${panel(race, shown)}</div>` : nothing}
          ${controls ? html`<div class="card controls" role="group" aria-label="Settings">${controls}</div>` : nothing}
        </div>
        ${transport(race, isBelow ? readOn(app) : nothing)}
      </div>
    </div>
    ${isBelow ? below : nothing}
  </div>`;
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
 * @param {Context} context
 */
export function page(app, context) {
  const race = app.race(context.theme);
  if (!race) return root(context, html`${consent(app)}${refusal(app)}`);
  const own = app.course.lab(app.document.page)?.page;
  // The explanation stands below the race, and its maths is slow to set, so the first picture does not wait for it.
  const isExplained = context.hasPainted && !app.choices.isPresenting;
  const explained = isExplained ? explanation(race) : nothing;
  const content = own
    ? own(app, context.theme)
    : [race.isLesson ? lesson(race, explained) : [workbench(race), explained], outcome(race)];
  /** @param {CustomEvent<string>} event */
  const onRaceLink = async ({ detail, currentTarget }) => {
    const isTaken = await app.attempt(() => followRaceLink(app, detail));
    if (isTaken)
      /** @type {Element} */ (currentTarget)
        .querySelector(".stage, .panel")
        ?.scrollIntoView({ block: "nearest" });
  };
  return root(
    context,
    html`${header(app, context)}${drawer(race, context)}${consent(app)}${content}${refusal(app)}`,
    onRaceLink,
  );
}
