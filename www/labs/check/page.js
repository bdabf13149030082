// The page on which an instructor checks a class's hand-ins.

import { html, nothing } from "lit";
import { isLessonFile } from "../../formats/file.js";
import { keep } from "../../ui/state/document.js";
import { Job } from "../../ui/state/job.js";
import { launcher } from "../../ui/views/launcher.js";
import { alert, filePicker } from "../../ui/views/parts.js";
import { undoButtons } from "../../ui/views/transport.js";
import { check } from "./checking.js";
import { marksView } from "./marks.js";
import { addFiles, submissionsOf, setAssignment } from "./submissions.js";

/** @import { App } from "../../ui/app.js" */
/** @import { Marks } from "./checking.js" */

/** More lesson files than this among the hand-ins are students' own, and are not offered one by one. */
const MOST_OFFERED = 5;

/** @extends {Job<Marks>} */
class Checking extends Job {}

/** @type {(app: App, files: File[]) => unknown} */
export const receive = (app, files) => app.edit(addFiles(files));

/** @param {App} app */
export function page(app) {
  const { assignment, handIns } = submissionsOf(app.document);
  const job = app.job(Checking);
  const inputs = [assignment, handIns];
  const work = assignment && handIns.length > 0 && check(app, assignment, handIns);
  const state = work ? job.ensure(inputs, work) : job.stateFor(inputs);
  const actions = { start: () => work && job.start(inputs, work), cancel: () => job.cancel() };
  const offer = (/** @type {File} */ file) =>
    html`<div class="row" role="status">
      <small class="warning">${file.name} is a lesson file that came with the hand-ins.</small>
      <button @click=${() => app.edit(setAssignment(file))}>Make it the assignment</button>
    </div>`;
  return html`<div class="brief">
      <h2>Check homework</h2>
      <p>
        Drop the assignment's lesson file and the hand-ins here, or the ZIP file from Canvas or Moodle. Each
        is run again. Nothing leaves your browser.
      </p>
    </div>
    <div class="card stack">
      <div class="row">
        ${filePicker("Pick the assignment", ([file]) => app.edit(setAssignment(file)), { accept: ".md,.markdown" })}
        <small>${assignment?.name ?? "It is the file from “Save lesson file”."}</small>
      </div>
      <div class="row">
        ${filePicker("Add hand-ins", (files) => receive(app, files), { accept: ".json,.zip", multiple: true })}
        <small>${handIns.length} so far</small>
        ${handIns.length > 0 ? html`<button @click=${() => (job.cancel(), app.edit(keep("check", { handIns: [] })))}>Remove them</button>` : nothing}
        ${undoButtons(app)}
      </div>
      ${handIns.filter(isLessonFile).slice(0, MOST_OFFERED).map(offer)}
      ${work ? html`<div class="row">${launcher("Check again", state, actions, [state.result?.marks.length ?? 0, handIns.length])}</div>` : nothing}
      ${alert(state.error)}
    </div>
    ${state.result ? marksView(app, state.result) : nothing}`;
}
