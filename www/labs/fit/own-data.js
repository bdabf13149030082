// The drawer in which the user opens or pastes a table, and chooses its columns.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";

import { keep } from "../../ui/state/document.js";
import { alert, checkbox, filePicker, select, table } from "../../ui/views/parts.js";
import { number } from "../../ui/words.js";
import { SlowEdit, isInUse, openTable, read, refit } from "./table-actions.js";
import { corrections, questions } from "./understood.js";

/** @import { FitColumns } from "#wasm" */
/** @import { TableOptions } from "../../api/table.js" */
/** @import { App, Race } from "../../ui/app.js" */
/** @import { Opened } from "./table-actions.js" */

/**
 * The first rows, with the choice of the target and the features once there is a fit to change.
 * @param {Opened} opened
 * @param {(columns: FitColumns) => unknown} choose
 */
function columnChoices({ file, reading, columns: chosen }, choose) {
  if (!reading) return nothing;
  const { columns, contents, preview, rowCount } = reading;
  const shown = preview.map((row) => row.map((cell) => (cell === null ? html`<i>missing</i>` : cell)));
  const count = `${file.name} has ${number(rowCount)} ${rowCount === 1 ? "row" : "rows"}.`;
  if (!chosen)
    return html`<p>${count}</p>
      <div class="columns">${table("The first rows", columns, shown)}</div>`;
  const { target, features } = chosen;
  // The old target becomes a feature in place of the new one.
  const chooseTarget = (/** @type {number} */ next) =>
    choose({
      target: next,
      features: [...features, target].filter((column) => column !== next).sort((a, b) => a - b),
    });
  const heading = (/** @type {string} */ label, /** @type {number} */ column) => {
    if (column === target) return html`${label} <small>(target)</small>`;
    const toggle = (/** @type {boolean} */ isUsed) =>
      choose({
        target,
        features: [...columns.keys()].filter((other) =>
          other === column ? isUsed : features.includes(other),
        ),
      });
    return html`${checkbox(label, features.includes(column), toggle)}${features.includes(column) ? nothing : html`<small>${contents[column]}</small>`}`;
  };
  return html`<div class="row">
      <span>${count} The ticked columns predict</span>
      ${select("Target column", [...columns.entries()], target, (column) => chooseTarget(Number(column)))}
    </div>
    <div class="columns">${table("The first rows", columns.map(heading), shown)}</div>`;
}

/**
 * A table with all that can be said about it.
 * @param {App} app
 * @param {Opened} opened
 * @param {boolean} isWaiting
 */
function tableView(app, opened, isWaiting) {
  const { file, options, reading, error } = opened;
  const correct = (/** @type {TableOptions} */ set) => {
    // Under another separator or header the columns are others.
    const columns = "separator" in set || "header" in set || "skip" in set ? undefined : opened.columns;
    return read(app, () => ({ file, options: { ...options, ...set }, columns }), file.name);
  };
  const choose = (/** @type {FitColumns} */ columns) =>
    isWaiting ? read(app, () => ({ ...opened, columns }), file.name) : refit(app, { ...opened, columns });
  const forget = () => app.edit(keep("fit", { waiting: undefined }));
  return html`${alert(error)}${questions(reading?.doubts ?? [], correct)}
  ${isWaiting ? html`<p class="row">${file.name} is not fitted yet. <button @click=${forget}>Put it aside</button></p>` : nothing}
  ${corrections(reading?.understood, options, correct)}${columnChoices(opened, choose)}`;
}

/** @param {Race} race */
export function ownData({ app, config }) {
  const { fitted, waiting, data } = app.document.kept.fit ?? {};
  const isRaced = Boolean(fitted) && isInUse(config, data);
  const shown = waiting ?? (isRaced ? fitted : undefined);
  const paste = (/** @type {ClipboardEvent} */ event) => {
    const text = event.clipboardData?.getData("text/plain");
    if (!text) return;
    // A spreadsheet also puts a picture of the cells on the clipboard, which must not be taken for a file.
    event.preventDefault();
    openTable(app, text);
  };
  const slow = app.part(SlowEdit);
  const again = () =>
    html`<button @click=${() => refit(app, fitted)}>Go back to ${fitted.file.name}</button>`;
  return html`<p>
      Open a CSV file, drop one on the page, or paste cells from a spreadsheet. It stays in your browser. Rows
      with a missing cell are left out.
    </p>
    <div class="row">
      ${filePicker("Open a table", ([file]) => openTable(app, file), { accept: ".csv,.tsv,.txt,.dat,.data,text/*" })}
      <input class="text" aria-label="Paste cells here" placeholder="Paste cells here" @paste=${paste} />
      <span role="status">${slow.words && `${slow.words}…`}</span>
      ${slow.words ? html`<button @click=${() => slow.cancel()}>Cancel</button>` : nothing}
      ${fitted && !isRaced ? again() : nothing}
    </div>
    ${guard([shown], () => (shown ? tableView(app, shown, shown === waiting) : nothing))}`;
}
