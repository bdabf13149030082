// Pieces that the pair's page and the stack's share.

import { html, nothing } from "lit";
import { Job } from "../../ui/state/job.js";
import { exported } from "../../ui/views/exported.js";
import { alert, filePicker, select } from "../../ui/views/parts.js";
import { set } from "./state.js";

/** @import { Aligner } from "./aligner.js" */

/** @extends {Job<import("#wasm").AlignChoices>} */
class Choices extends Job {}

const SAMPLES = [
  ["satellite", "Satellite bands"],
  ["twoDates", "Ten years apart"],
  ["brain", "Two kinds of MRI"],
  ["movie", "A noisy movie"],
];

/** @param {Aligner} aligner */
export function modelList({ app, state: { model } }) {
  // The race's worker is asked, since the aligner's own may be busy.
  const job = app.job(Choices);
  job.ensure([app.runner.setup], async () => app.runner.call((session) => session.ask("align", "choices")));
  const result = job.newest;
  if (!result) return nothing;
  return select("Kind of motion", result.models, model, (model) =>
    app.edit(set({ model: /** @type {any} */ (model), isForced: false })),
  );
}

/** @param {Aligner} aligner */
export function samples(aligner) {
  return html`<div class="row" role="group" aria-label="Samples">
    ${SAMPLES.map(([key, label]) => html`<button @click=${() => aligner.trySample(key)}>${label}</button>`)}
  </div>`;
}

/** @param {{ words: string, done?: number, cancel: () => void }} task */
function progress({ words, done, cancel }) {
  return html`<div class="row">
    <small role="status">${words}…</small>
    ${done === undefined ? html`<progress aria-label="Progress"></progress>` : html`<progress aria-label="Progress" value=${done}></progress>`}
    <button @click=${cancel}>Cancel</button>
  </div>`;
}

/**
 * What is under way, or a button to start again what was cancelled.
 * @param {Aligner} aligner
 * @param {{ isRunning: boolean, error: string, done?: number, cancel: () => void, again: () => unknown }} [search]
 * @param {boolean} [hasAnswer]
 */
export function status(aligner, search, hasAnswer) {
  const task = aligner.task() ?? (search?.isRunning ? { ...search, words: "Aligning" } : undefined);
  if (task) return progress(task);
  if (!search || hasAnswer) return nothing;
  return html`${alert(search.error)}
    <div class="row"><button class="primary" @click=${search.again}>Align</button></div>`;
}

/**
 * @param {(file: File) => unknown} apply
 * @param {string} help
 */
export function carryOver(apply, help) {
  return html`<div class="row">
      ${filePicker("Apply to another file", ([file]) => apply(file), { accept: "image/*,.tif,.tiff,.csv,.tsv,.txt" })}
    </div>
    <small>${help}</small>`;
}

/** What was last saved, while it is of what shows. @param {Aligner} aligner */
export function saved(aligner) {
  return exported(aligner.isSavedCurrent ? aligner.app.exporter : { offer: undefined });
}
