// The card beside the pictures, which shows one way of looking at the race.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { correlation, curves, numbers } from "./curves.js";
import { landscapePanel } from "./landscape.js";
import { choices } from "./parts.js";
import { stepPanel } from "./step.js";
import { studyPanel, tunePanel } from "./study.js";

/** @import { Race } from "../app.js" */

/** @type {Record<string, [string, (race: Race) => unknown]>} */
const TABS = {
  curves: ["This run", curves],
  study: ["Many runs", studyPanel],
  tune: ["Tuning", tunePanel],
  landscape: ["Landscape", landscapePanel],
  step: ["Inside", stepPanel],
  numbers: ["Numbers", numbers],
  correlation: ["Waves", correlation],
};

/** @param {Race} race */
export function tabs(race) {
  const { app, lab, player, setup } = race;
  const hasWaves =
    "correlations" in setup.scene &&
    setup.scene.correlations &&
    app.controls.includes("radius") &&
    app.shows("curves");
  const names = Object.keys(TABS).filter((name) => (name === "correlation" ? hasWaves : app.shows(name)));
  const tab = names.includes(app.choices.tab) ? app.choices.tab : names[0];
  // What only one tab needs is asked of the engine only while that tab shows.
  if (player.view.withStep !== (tab === "step")) player.show({ withStep: tab === "step" });
  if (tab === "landscape") app.landscape.refresh(lab);
  if (!tab) return nothing;
  return html`<div class="card panel">
    ${
      names.length > 1
        ? choices(
            "Views of the race",
            names.map((name) => [name, TABS[name][0]]),
            tab,
            (tab) => app.choose({ tab }),
            "tabs",
          )
        : nothing
    }
    ${keyed(tab, html`<div class="tab">${TABS[tab][1](race)}</div>`)}
  </div>`;
}
