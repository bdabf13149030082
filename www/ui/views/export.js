// Tables as CSV, and pictures as PNG.

import { html } from "lit";
import { writeCsv } from "../../formats/csv.js";
import { snapshot } from "../draw/snapshot.js";
import { curvesTable, standingsTable, studyTables, tuningTable } from "../tables.js";
import { handoutView } from "./handout.js";

/** @import { Table } from "../../formats/csv.js" */

/** @param {import("../app.js").Race} race */
export function exportDrawer(race) {
  const { app, labels, theme } = race;
  const [study, tuning] = [app.study.result, app.tuning.result];
  /** @type {(label: string, name: string, table: () => Table) => unknown} */
  const csv = (label, name, table) => {
    // The mark at the start tells a spreadsheet that the text is UTF-8.
    const save = () =>
      app.handout.save(`${name}.csv`, new Blob(["\uFEFF", writeCsv(table())], { type: "text/csv" }));
    return html`<button @click=${save}>${label}</button>`;
  };
  /** @type {(label: string, name: string, selector: string) => unknown} */
  const png = (label, name, selector) => {
    const save = (/** @type {Event} */ { target }) => {
      const card = /** @type {Element} */ (target).closest(".page")?.querySelector(selector);
      app.attempt(async () => card && app.handout.save(`${name}.png`, await snapshot(card, labels, theme)));
    };
    return html`<button @click=${save}>${label}</button>`;
  };
  return html`<div class="row" role="group" aria-label="CSV">
      <b>CSV</b>${csv("Curves", "curves", () =>
        curvesTable(race),
      )}${csv("Standings", "standings", () => standingsTable(race))}
      ${
        study?.done
          ? ["summary", "curves", "runs"].map((part) =>
              csv(`Study ${part}`, `study-${part}`, () => studyTables(study)[part]),
            )
          : ""
      }
      ${tuning ? csv("Steps tried", "tuning", () => tuningTable(tuning)) : ""}
    </div>
    <div class="row" role="group" aria-label="PNG">
      <b>PNG</b
      >${app.shows("pictures") ? png("Pictures", "pictures", ".stage") : ""}${png("Plot", "plot", ".panel")}
      <small>Each is saved as it stands on the page now.</small>
    </div>
    ${handoutView(app.handout)}`;
}
