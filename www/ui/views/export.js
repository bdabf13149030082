// Tables as CSV, and pictures as PNG or SVG.

import { html, nothing } from "lit";
import { csvFile } from "../../formats/csv.js";
import { snapshot } from "../draw/snapshot.js";
import { curvesTable, standingsTable, studyTables, tuningTable } from "../tables.js";

/** @import { Table } from "../../formats/csv.js" */

/** @param {import("../app.js").Race} race */
export function exportButtons(race) {
  const { app, theme } = race;
  const study = app.studies.study.result;
  const tuning = app.studies.tuning.result;
  /** @type {(label: string, name: string, table: () => Table | Promise<Table>) => unknown} */
  const csv = (label, name, table) =>
    html`<button
      @click=${() => app.attempt(async () => app.exporter.save(`${name}.csv`, csvFile(await table())))}
    >
      ${label}
    </button>`;
  /** @type {(label: string, selector: string) => unknown} */
  const pictures = (label, selector) =>
    /** @type {const} */ (["png", "svg"]).map((format) => {
      const save = (/** @type {Event} */ { target }) => {
        const card = /** @type {Element} */ (target).closest(".page")?.querySelector(selector);
        app.attempt(
          async () =>
            card &&
            app.exporter.save(`${label.toLowerCase()}.${format}`, await snapshot(card, theme, format)),
        );
      };
      return html`<button @click=${save}>${label} as ${format.toUpperCase()}</button>`;
    });
  const ofStudy = (/** @type {string} */ part) =>
    study && csv(`Study ${part}`, `study-${part}`, () => studyTables(study, race)[part]);
  return html`<div class="row" role="group" aria-label="Export">
    <b>Export</b>
    ${csv("Curves as CSV", "curves", async () => curvesTable(race, await app.runner.call((session) => session.trace())))}
    ${csv("Standings as CSV", "standings", () => standingsTable(race))}
    ${study?.done ? ["summary", "curves", "runs"].map(ofStudy) : nothing}
    ${tuning ? csv("Steps tried", "tuning", () => tuningTable(tuning, race)) : nothing}
    ${app.shows("pictures") ? pictures("Picture", ".stage") : nothing}${pictures("Plot", ".panel")}
  </div>`;
}
