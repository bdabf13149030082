// The problem's settings: the few that the lesson is about, and all the rest on demand.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { LONGEST_RUN } from "../../formats/experiment.js";
import { setProblem } from "../state/edits.js";
import { fields } from "./field.js";

/** @import { Entry } from "../../api/types.js" */

/**
 * The length of the run belongs to the page, so it is declared here.
 * @param {number} value
 * @returns {Entry}
 */
function lengthEntry(value) {
  const help = "Where the timeline ends, in iterations or in cost, whichever is kept equal.";
  const allowed = /** @type {const} */ ({ type: "number", min: 1, max: LONGEST_RUN, whole: true });
  return {
    key: "length",
    label: "Length of the run",
    help,
    allowed,
    value,
    default: value,
    active: true,
    slider: null,
    nullMeans: null,
    ownType: null,
  };
}

/** @param {import("../app.js").Race} race */
export function settings({ app, lab, player, setup }) {
  const { controls } = app;
  const hasAll = app.shows("settings");
  const entries = [...setup.problemSheet, ...setup.raceSheet, lengthEntry(player.length)];
  const few = controls.flatMap((key) => entries.find((entry) => entry.key === key && entry.active) ?? []);
  if (few.length === 0 && !hasAll) return nothing;

  const commit = (/** @type {Record<string, any>} */ set) => {
    if ("length" in set)
      return lab.edit((config) => config, { keepsTime: set.length >= player.time, length: set.length });
    if (!("seed" in set || "clock" in set)) return lab.edit((config) => setProblem(config, set));
    return lab.edit((config) => ({ ...config, ...set }), "clock" in set ? { length: null } : {});
  };
  const content = () =>
    html`${fields(few, commit)}
    ${
      hasAll
        ? html`<details>
            <summary>All settings</summary>
            <div class="stack">
              ${fields(
                entries.filter((entry) => !few.includes(entry)),
                commit,
                { hasHelp: true },
              )}
              <button @click=${() => commit({ seed: undefined })}>Draw a new seed</button>
            </div>
          </details>`
        : nothing
    }`;
  return html`<div class="card settings stack" role="group" aria-label="Settings">
    ${guard([setup, controls.join(), hasAll, player.length], content)}
  </div>`;
}
