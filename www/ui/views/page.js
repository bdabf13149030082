// The layout of the whole app.

import { html, nothing } from "lit";
import { scored } from "../words.js";
import { alignView } from "./align.js";
import { consent, drawer } from "./drawers.js";
import { header } from "./header.js";
import { intro } from "./intro.js";
import { iconButton } from "./parts.js";
import { racers } from "./racers.js";
import { settings } from "./settings.js";
import { crfStage } from "./stage-crf.js";
import { registrationStage } from "./stage-registration.js";
import { surfaceStage } from "./stage-surface.js";
import { tabs } from "./tabs.js";
import { transport } from "./transport.js";

/** @import { App, Race } from "../app.js" */
/** @typedef {{ theme: import("../draw/palette.js").Theme, isStandalone: boolean }} Setting */

/** @type {Record<string, (race: Race) => unknown>} */
const STAGES = { registration: registrationStage, crf: crfStage, surface: surfaceStage };

/**
 * @param {Setting} setting
 * @param {unknown} content
 */
function root({ theme, isStandalone }, content) {
  return html`<div
    class="root ${theme.isDark ? "dark" : "light"} ${isStandalone ? "standalone" : ""}"
    lang="en"
  >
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
function outcome({ player, setup, labels, latest }) {
  const [score] = setup.about.scores;
  if (!player.isFinished || player.isPlaying) return "";
  return `Finished. ${score.label}: ${labels.map((label, racer) => `${label} ${scored(latest(racer, 0), score)}`).join(", ")}.`;
}

/**
 * What was last refused. It keeps to the bottom of the screen, since its cause may be anywhere on the page.
 * @param {App} app
 */
function refusal({ lab, changed }) {
  const dismiss = () => ((lab.error = ""), changed());
  if (!lab.error) return nothing;
  return html`<div class="error refusal">
    <p role="alert">${lab.error}</p>
    ${lab.setup ? iconButton("close", "Dismiss", dismiss) : nothing}
  </div>`;
}

/** @param {Race} race */
function raceView(race) {
  const { app, setup } = race;
  const { kind } = setup.full.problem;
  return html`${transport(race)}
    <div class="arena">
      ${
        app.shows("pictures") ? html`<div class="card stage">${STAGES[kind](race)}</div>` : nothing
      }${tabs(race)}
    </div>
    <div class="lower">${app.shows("racers") ? racers(race) : nothing}${settings(race)}</div>
    <p class="unseen" role="status">${outcome(race)}</p>`;
}

/**
 * @param {App} app
 * @param {Setting} setting
 */
export function page(app, setting) {
  const race = app.race(setting.theme);
  const { isAligning } = app.choices;
  const content = html`${race ? header(race, setting) : nothing}
  ${race && !isAligning ? drawer(race, setting) : nothing} ${consent(app)}
  ${race && !isAligning ? intro(race) : nothing}
  ${race && isAligning ? alignView(app, setting.theme) : race ? raceView(race) : nothing} ${refusal(app)}`;
  return root(setting, content);
}
