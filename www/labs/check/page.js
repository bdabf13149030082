// The page on which an instructor checks a class's hand-ins.

import { html, nothing } from "lit";
import { csvFile } from "../../formats/csv.js";
import { isLessonFile } from "../../formats/file.js";
import { keep } from "../../ui/state/document.js";
import { Job } from "../../ui/state/job.js";
import { exported } from "../../ui/views/exported.js";
import { launcher } from "../../ui/views/launcher.js";
import { alert, filePicker, select, table } from "../../ui/views/parts.js";
import { undoButtons } from "../../ui/views/transport.js";
import { scored } from "../../ui/words.js";
import { check } from "./checking.js";
import { addFiles, pileOf, setAssignment } from "./pile.js";

/** @import { App } from "../../ui/app.js" */
/** @import { Mark, Marks } from "./checking.js" */

/** The table shows this many rows at a time. A browser takes seconds to lay out thousands. */
const ROWS = 200;
/** More lesson files than this among the hand-ins are students' own, and are not offered one by one. */
const MOST_OFFERED = 5;

/** @extends {Job<Marks>} */
class Checking extends Job {
  /** The index of the first row that shows. */
  firstRow = 0;
}

/** @type {(app: App, files: File[]) => unknown} */
export const receive = (app, files) => app.edit(addFiles(files));

const HEADS = ["Name", "Result", "Score", "Answer", "Changed", "Breaches", "Remark", "File"];

/** @type {(mark: Mark, score: string | number | undefined) => (string | number | undefined)[]} */
const cells = ({ name, result, answer, changed = [], breaches = [], remark, file }, score) => [
  name ?? "",
  result,
  score,
  answer,
  changed.join("\n"),
  breaches.join("\n"),
  remark,
  file,
];

/**
 * @param {App} app
 * @param {Marks} result
 */
function marksView(app, { title, score, marks }) {
  const save = () =>
    app.exporter.save("marks.csv", csvFile([HEADS, ...marks.map((mark) => cells(mark, mark.score))]));
  const results = [...new Set(marks.map(({ result }) => result))];
  const row = (/** @type {Mark} */ mark) => {
    const [name, result, ...rest] = cells(mark, scored(mark.score, score));
    return [name || "–", html`<b class=${result === "met" ? "good" : "warning"}>${result}</b>`, ...rest];
  };
  const job = app.job(Checking);
  const first = job.firstRow < marks.length ? job.firstRow : 0;
  const pages = Array.from({ length: Math.ceil(marks.length / ROWS) }, (_, page) => [
    page * ROWS,
    `Rows ${page * ROWS + 1} to ${Math.min((page + 1) * ROWS, marks.length)}`,
  ]);
  const turn = (/** @type {string} */ to) => ((job.firstRow = Number(to)), app.changed());
  return html`<div class="card stack marks">
    <div class="row">
      <h3>${title}</h3>
      <span
        >${results.map((result) => `${marks.filter((mark) => mark.result === result).length} ${result}`).join(", ")}</span
      >
      ${pages.length > 1 ? select("Rows shown", pages, first, turn) : nothing}
      <button class="end" @click=${save}>Save as CSV</button>
    </div>
    ${exported(app.exporter)}${table("The marks", HEADS.with(2, score.label), marks.slice(first, first + ROWS).map(row))}
  </div>`;
}

/** @param {App} app */
export function page(app) {
  const { assignment, handIns } = pileOf(app.document);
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
        Drop the assignment's lesson file and the hand-ins here. Each is replayed, and compared with what the
        assignment allowed. Nothing leaves your browser.
      </p>
    </div>
    <div class="card stack">
      <div class="row">
        ${filePicker("Pick the assignment", ([file]) => app.edit(setAssignment(file)), { accept: ".md,.markdown" })}
        <small>${assignment?.name ?? "It is the file from “Save lesson file”."}</small>
      </div>
      <div class="row">
        ${filePicker("Add hand-ins", (files) => receive(app, files), { accept: ".json", multiple: true })}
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
