// The user's own table: opening or pasting it, and choosing its columns.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { MOST_TABLE_BYTES } from "#limits";
import { includes } from "../../formats/members.js";
import { keep, setExperiment } from "../../ui/state/document.js";
import { alert, checkbox, filePicker, select, table } from "../../ui/views/parts.js";
import { number } from "../../ui/words.js";
import { racersFor } from "./racers.js";
import { corrections, questions } from "./understood.js";

/** @import { FitColumns, TableFit } from "#wasm" */
/** @import { TableOptions } from "../../api/table.js" */
/** @import { App, Race } from "../../ui/app.js" */
/** @import { Action } from "../../ui/state/document.js" */

/**
 * A table that was opened. The document keeps the one that was last fitted as `fitted`, with the `data` made from it,
 * and one that awaits a correction as `waiting`.
 * @typedef {object} Opened
 * @property {File} file
 * @property {TableOptions} options The user's corrections.
 * @property {FitColumns} [columns]
 * @property {import("./worker.js").Reading} [reading]
 * @property {string} [error]
 */

/** These were chosen for the old data, perhaps by a lesson that shows what goes wrong. A new table starts without. */
const FRESH_SETTINGS = { standardize: undefined, startScale: undefined, l2: undefined };

/**
 * Races on new data. Steps that were chosen for the old data would not suit it, so they go.
 * @param {App} app
 * @param {TableFit} fit
 * @param {boolean} isAnotherTable
 * @returns {Action}
 */
const raceOn =
  (app, { problem: { model, data }, completeRows }, isAnotherTable) =>
  async (document) => {
    const old = document.experiment.config;
    const isNetwork =
      /** @type {{ model?: string }} */ ((app.runner.config ?? old).problem).model === "network";
    // A share of held-out rows carries over, and a count does not.
    const { heldOut: asked = 0 } = /** @type {{ heldOut?: number }} */ (old.problem);
    const heldOut = asked < 1 ? asked : 0;
    const { problem } = await app.runner.withProblemSettings(old, {
      ...(isAnotherTable && FRESH_SETTINGS),
      ...(isNetwork ? { model: "network", classify: model === "logistic" } : { model }),
      data,
      heldOut,
    });
    const racers = racersFor(old.optimizers, Math.floor((1 - heldOut) * completeRows));
    const optimizers = racers.map((racer) => ({ ...racer, stepSize: undefined }));
    const config = { ...old, problem, optimizers, changes: undefined };
    return setExperiment({ config, length: undefined })(document);
  };

/**
 * Reads a table and fits it. If it cannot be read, or is in doubt, the race stays and the table waits.
 * @param {App} app
 * @param {Opened} opened
 * @returns {Action}
 */
const readAndFit =
  (app, { file, options, columns }) =>
  async (document) => {
    const { fit, ...read } = await app.runner.call(
      (session) => session.ask("fit", "openTable", file, options, columns),
      false,
    );
    const opened = { file, options, ...read, columns: fit?.columns };
    if (!fit) return keep("fit", { waiting: opened })(document);
    const isAnotherTable =
      !isInUse(document.experiment.config, document.kept.fit?.data) ||
      file !== document.kept.fit.fitted?.file;
    const raced = await raceOn(app, fit, isAnotherTable)(document);
    return keep("fit", { fitted: opened, data: fit.problem.data, waiting: undefined })(raced);
  };

/** After a reload the two are equal, and no longer one object. @type {(config: { problem: any }, data: unknown) => boolean} */
const isInUse = ({ problem }, data) => data !== undefined && includes(problem.data, data);

/** An edit that may take seconds with a large table, and so shows that it is under way and can be cancelled. */
class SlowEdit {
  /** What is being done, or "". */
  words = "";
  #app;
  #wasCancelled = false;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
  }

  /**
   * @param {string} words
   * @param {Action} action
   */
  async run(words, action) {
    const app = this.#app;
    const isTaken = await app.edit(async (document) => {
      [this.words, this.#wasCancelled] = [words, false];
      app.changed();
      const next = await action(document);
      if (this.#wasCancelled) throw new Error("Cancelled");
      return next;
    });
    this.words = "";
    if (this.#wasCancelled && !isTaken) app.refuse("");
    app.changed();
    return isTaken || this.#wasCancelled;
  }

  cancel() {
    this.#wasCancelled = true;
    this.#app.runner.interrupt();
  }
}

/** @type {(app: App, opened: Opened) => Promise<unknown>} */
const refit = (app, opened) => app.part(SlowEdit).run("Setting up the fit", readAndFit(app, opened));

/**
 * Reads a table for the first time, or under other options. If the fit refuses it, as for a word among numbers, the
 * table waits, so that the user can correct how it was read or leave a column out.
 * @param {App} app
 * @param {() => Opened | Promise<Opened>} open
 * @param {string} name
 */
async function read(app, open, name) {
  const slow = app.part(SlowEdit);
  /** @type {Opened | undefined} */
  let tried;
  const isDone = await slow.run(`Reading ${name}`, async (document) => {
    const next = await readAndFit(app, await open())(document);
    tried = next.kept.fit.fitted;
    return next;
  });
  const error = app.store.refusal;
  if (!isDone && tried) await app.edit(keep("fit", { waiting: { ...tried, error } }));
}

/**
 * @param {App} app
 * @param {File | string} source
 */
export function openTable(app, source) {
  const name = typeof source === "string" ? "The pasted table" : source.name;
  app.choose({ drawer: "data" });
  // It is read again at each correction, by when the file on the disk may have changed. So a copy is kept.
  const open = async () => {
    if (typeof source === "string") return { file: new File([source], name), options: {} };
    const file = source.size > MOST_TABLE_BYTES ? source : new File([await source.arrayBuffer()], name);
    return { file, options: {} };
  };
  return read(app, open, name);
}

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
