// The user's own table: opening or pasting it, and choosing its columns.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { includes } from "../../ui/course.js";
import { keep, setExperiment } from "../../ui/state/document.js";
import { checkbox, filePicker, select, table as tableOf } from "../../ui/views/parts.js";
import { number } from "../../ui/words.js";
import { contentOf, racersFor, settingsOf } from "./table.js";

/** @import { Session } from "../../engine/session.js" */
/** @import { App, Race } from "../../ui/app.js" */
/** @import { Action } from "../../ui/state/document.js" */
/** @import { Chosen } from "./table.js" */

const PREVIEW_ROWS = 4;
const DECIMAL_MARKS = [
  ["", "As the table shows"],
  [".", "Point: 1.5"],
  [",", "Comma: 1,5"],
];

/**
 * Races on new data. Steps that were chosen for the old data would not suit it, so they go.
 * @param {App} app
 * @param {Chosen} chosen
 * @returns {Action}
 */
const fitTo = (app, chosen) => async (document) => {
  const old = document.experiment.config;
  const set = settingsOf(
    chosen,
    /** @type {{ model?: string }} */ ((app.runner.config ?? old).problem).model,
  );
  // A share of held-out rows carries over, and a count does not.
  const { heldOut: asked = 0 } = /** @type {{ heldOut?: number }} */ (old.problem);
  const heldOut = asked < 1 ? asked : 0;
  const { problem } = await app.runner.withProblemSettings(old, { ...set, heldOut });
  const complete = set.data.features.filter(
    (row, at) => !row.includes(null) && set.data.targets[at] !== null,
  );
  const racers = racersFor(old.optimizers, Math.floor((1 - heldOut) * complete.length));
  const optimizers = racers.map((racer) => ({ ...racer, stepSize: undefined }));
  const config = { ...old, problem, optimizers, changes: undefined };
  return keep("fit", { chosen, data: set.data })(setExperiment({ config, length: undefined })(document));
};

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
    const isTaken = await app.edit((document) => {
      [this.words, this.#wasCancelled] = [words, false];
      app.changed();
      return action(document);
    });
    this.words = "";
    if (this.#wasCancelled && !isTaken) app.refuse("");
    app.changed();
  }

  cancel() {
    this.#wasCancelled = true;
    this.#app.runner.interrupt();
  }
}

/** @type {(app: App, chosen: Chosen) => Promise<void>} */
const refit = (app, chosen) => app.part(SlowEdit).run("Setting up the fit", fitTo(app, chosen));

/**
 * @param {App} app
 * @param {File | string} source
 */
export function openTable(app, source) {
  const name = typeof source === "string" ? "The pasted table" : source.name;
  const options = { decimal: app.choices.view.decimal || undefined };
  app.choose({ drawer: "data" });
  return app.part(SlowEdit).run(`Reading ${name}`, async (document) => {
    const ask = (/** @type {Session} */ session) => session.ask("fit", "openTable", name, source, options);
    return fitTo(app, await app.runner.call(ask, false))(document);
  });
}

/**
 * @param {App} app
 * @param {Chosen} chosen
 */
function columnChoices(app, chosen) {
  const { name, table, target, features } = chosen;
  const choose = (/** @type {Partial<Chosen>} */ change) => refit(app, { ...chosen, ...change });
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
        features: [...table.columns.keys()].filter((other) =>
          other === column ? isUsed : features.includes(other),
        ),
      });
    return html`${checkbox(label, features.includes(column), toggle)}${features.includes(column) ? nothing : html`<small>${contentOf(table, column)}</small>`}`;
  };
  const preview = table.rows
    .slice(0, PREVIEW_ROWS)
    .map((row) => row.map((cell) => (typeof cell === "number" ? number(cell) : (cell ?? "missing"))));
  return html`<div class="row">
      <span>${name} has ${number(table.rows.length)} rows. The ticked columns predict</span>
      ${select("Target column", [...table.columns.entries()], target, (column) => chooseTarget(Number(column)))}
    </div>
    <div class="columns">${tableOf("The first rows", table.columns.map(heading), preview)}</div>`;
}

/** @param {Race} race */
export function ownData({ app, config, view }) {
  const { chosen, data } = app.document.kept.fit ?? {};
  // After a reload the two are equal, and no longer one object.
  const isInUse = chosen && includes(/** @type {{ data?: unknown }} */ (config.problem).data, data);
  const paste = (/** @type {ClipboardEvent} */ event) => {
    const text = event.clipboardData?.getData("text/plain");
    if (!text) return;
    // A spreadsheet also puts a picture of the cells on the clipboard, which must not be taken for a file.
    event.preventDefault();
    openTable(app, text);
  };
  const slow = app.part(SlowEdit);
  const again = () => html`<button @click=${() => refit(app, chosen)}>Go back to ${chosen.name}</button>`;
  return html`<p>
      Open a CSV file, drop one on the page, or paste cells from a spreadsheet. It stays in your browser. Rows
      with a missing cell are left out.
    </p>
    <div class="row">
      ${filePicker("Open a table", ([file]) => openTable(app, file), { accept: ".csv,.tsv,.txt,.data,text/*" })}
      <input class="text" aria-label="Paste cells here" placeholder="Paste cells here" @paste=${paste} />
      <label class="inline"
        >Decimal mark
        ${select("Decimal mark", DECIMAL_MARKS, view.decimal ?? "", (decimal) => app.choose({ view: { decimal } }))}</label
      >
      <span role="status">${slow.words && `${slow.words}…`}</span>
      ${slow.words ? html`<button @click=${() => slow.cancel()}>Cancel</button>` : nothing}
      ${chosen && !isInUse ? again() : nothing}
    </div>
    ${isInUse ? guard([chosen], () => columnChoices(app, chosen)) : nothing}`;
}
