// Reads the user's own table, and races on it.

import { MOST_TABLE_BYTES } from "#limits";
import { includes } from "../../formats/members.js";
import { keep, setExperiment } from "../../ui/state/document.js";
import { racersFor } from "./racers.js";

/** @import { FitColumns, TableFit } from "#wasm" */
/** @import { TableOptions } from "../../api/table.js" */
/** @import { App } from "../../ui/app.js" */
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
export const isInUse = ({ problem }, data) => data !== undefined && includes(problem.data, data);

/** An edit that may take seconds with a large table, and so shows that it is under way and can be cancelled. */
export class SlowEdit {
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
export const refit = (app, opened) => app.part(SlowEdit).run("Setting up the fit", readAndFit(app, opened));

/**
 * Reads a table for the first time, or under other options. If the fit refuses it, as for a word among numbers, the
 * table waits, so that the user can correct how it was read or leave a column out.
 * @param {App} app
 * @param {() => Opened | Promise<Opened>} open
 * @param {string} name
 */
export async function read(app, open, name) {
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
