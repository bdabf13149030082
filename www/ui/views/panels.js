// The card beside the picture, which shows one way of looking at the race.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { ref } from "lit/directives/ref.js";
import { offerScrolling } from "../host/scrolling.js";
import { curves } from "./curves.js";
import { customPlot } from "./custom-plot.js";
import { inside } from "./inside.js";
import { landscape } from "./landscape.js";
import { numbers } from "./numbers.js";
import { choices } from "./parts.js";
import { profile } from "./profile.js";
import { study } from "./study.js";
import { sweep } from "./sweep.js";
import { tuning } from "./tuning.js";

/** @import { Race } from "../app.js" */
/** @import { Panel } from "../lab.js" */

/** @type {Record<string, Panel>} Those that every lab has. */
export const PANELS = {
  curves: { name: "This run", render: curves },
  plot: { name: "Plot", render: customPlot },
  study: { name: "Many runs", render: study, isStill: true, isTall: true },
  tune: {
    name: "Tuning",
    render: tuning,
    isStill: true,
    isTall: true,
    isOffered: ({ player }) => player.racerSheets.flat().some(({ key }) => key === "stepSize"),
  },
  landscape: { name: "Landscape", render: landscape, isOffered: ({ setup }) => setup.shownParams.length > 1 },
  profile: { name: "Profile", render: profile },
  sweep: { name: "Sweep", render: sweep, isStill: true },
  step: {
    name: "Inside",
    render: inside,
    isTall: true,
    isOffered: ({ setup }) => setup.shownParams.length > 0,
  },
  numbers: { name: "Numbers", render: numbers, isTall: true },
};

/**
 * The panels that may show, by key. A lab's own go with the curves.
 * @param {Race} race
 */
function offered(race) {
  const { app } = race;
  const isOffered = (/** @type {[string, Panel]} */ [key, panel]) =>
    app.shows(key in PANELS ? key : "curves") && (panel.isOffered?.(race) ?? true);
  return Object.entries(app.panels).filter(isOffered);
}

/**
 * The key and the panel that shows, if any may.
 * @param {Race} race
 * @returns {[string, Panel] | undefined}
 */
export function chosenPanel(race) {
  const all = offered(race);
  const chosen = all.find(([key]) => key === race.app.panel) ?? all.at(0);
  // The engine is asked for what the chosen panel needs, so one that stands in for it must become the chosen one.
  if (chosen && chosen[0] !== race.app.panel) race.app.choose({ panel: chosen[0] });
  return chosen;
}

/**
 * @param {Race} race
 * @param {string} chosen
 */
export function tabs(race, chosen) {
  const names = offered(race).map(([key, { name }]) => [key, name]);
  return names.length > 1
    ? choices("Views of the race", names, chosen, (panel) => race.app.choose({ panel }), "tabs")
    : nothing;
}

/** @type {(race: Race, shown: [string, Panel]) => unknown} */
export const panel = (race, [key, { name, render, isStill, showsResult }]) =>
  (isStill || showsResult) && race.app.awaitsPrediction
    ? html`<p class="empty">This shows once you have predicted.</p>`
    : keyed(
        key,
        html`<div class="tab" role="group" aria-label=${name} ${ref((tab) => tab && offerScrolling(tab))}>
          ${render(race)}
        </div>`,
      );
