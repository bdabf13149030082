// The page on which an instructor checks a class's hand-ins.

import { html, nothing } from "lit";
import { codeIn } from "../../formats/config.js";
import { csvFile } from "../../formats/csv.js";
import { isLessonFile, readFile, readLessonFile } from "../../formats/file.js";
import { keep } from "../../ui/state/document.js";
import { Job } from "../../ui/state/job.js";
import { exported } from "../../ui/views/exported.js";
import { launcher } from "../../ui/views/launcher.js";
import { alert, filePicker, table } from "../../ui/views/parts.js";
import { undoButtons } from "../../ui/views/transport.js";
import { scored } from "../../ui/words.js";
import { Marker } from "./marking.js";

/** @import { App } from "../../ui/app.js" */
/** @import { Mark } from "./marking.js" */
/** @typedef {{ assignment?: File, handIns?: File[] }} Kept */
/** @typedef {{ title: string, score: import("../../api/types.js").Score, marks: Mark[], cancelled: boolean }} Marks */

const MOST_HAND_INS = 5000;
/** While it works, the table is drawn again after this many milliseconds. */
const REPORT_GAP = 200;

/** @extends {Job<Marks>} */
class Checking extends Job {}

/**
 * A lesson file is the assignment, and every other file is a hand-in. A hand-in is never taken for the assignment,
 * since a student could have rewritten the copy that it holds.
 * @param {App} app
 * @param {File[]} files
 */
export function receive(app, files) {
  return app.edit((document) => {
    const lessons = files.filter(isLessonFile);
    const { assignment, handIns = [] } = /** @type {Kept} */ (document.kept.check ?? {});
    if (lessons.length > 1)
      throw new Error(`That is ${lessons.length} lesson files. Check one assignment at a time.`);
    // Students' files often share a name, so only a file that is the same in all else is taken for a repeat.
    const isNew = (/** @type {File} */ file) =>
      !handIns.some(
        (old) => old.name === file.name && old.size === file.size && old.lastModified === file.lastModified,
      );
    const all = [...handIns, ...files.filter((file) => !isLessonFile(file) && isNew(file))];
    if (all.length > MOST_HAND_INS)
      throw new Error(`${all.length} hand-ins are over the limit of ${MOST_HAND_INS}.`);
    return keep("check", { assignment: lessons[0] ?? assignment, handIns: all })(document);
  });
}

/**
 * @param {App} app
 * @param {File} assignment
 * @param {File[]} files
 * @returns {import("../../ui/state/job.js").Work<Marks>}
 */
const check = (app, assignment, files) => async (signal, report) => {
  const lesson = await readLessonFile(assignment);
  if (!lesson.homework) throw new Error(`${assignment.name} is a lesson with no homework.`);
  const marker = new Marker(lesson);
  signal.addEventListener("abort", () => (marker.close(), app.consent?.answer(undefined)));
  try {
    /** @type {Marks} */
    const soFar = { title: lesson.title, score: await marker.prepare(), marks: [], cancelled: false };
    // The files are read twice, so that a class's images are never all in memory at once.
    const code = new Set();
    for (const file of files)
      await readFile(file).then(
        ({ config }) => codeIn(config).forEach((one) => code.add(one)),
        () => {},
      );
    const mayRunCode = code.size > 0 && !signal.aborted && Boolean(await app.askConsent([...code]));
    let due = 0;
    for (const file of files) {
      const damaged = (/** @type {Error} */ { message }) => ({
        result: /** @type {const} */ ("damaged"),
        remark: message,
      });
      const mark = await readFile(file).then(
        (handIn) =>
          marker.mark(handIn, mayRunCode).catch((error) => ({ ...handIn.response, ...damaged(error) })),
        damaged,
      );
      if (signal.aborted) break;
      soFar.marks.push({ file: file.name, ...mark });
      if (performance.now() < due) continue;
      due = performance.now() + REPORT_GAP;
      report({ ...soFar });
    }
    return { ...soFar, cancelled: signal.aborted };
  } finally {
    marker.close();
  }
};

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
  return html`<div class="card stack marks">
    <div class="row">
      <h3>${title}</h3>
      <span
        >${results.map((result) => `${marks.filter((mark) => mark.result === result).length} ${result}`).join(", ")}</span
      >
      <button class="end" @click=${save}>Save as CSV</button>
    </div>
    ${exported(app.exporter)}${table("The marks", HEADS.with(2, score.label), marks.map(row))}
  </div>`;
}

/** @param {App} app */
export function page(app) {
  const { assignment, handIns = [] } = /** @type {Kept} */ (app.document.kept.check ?? {});
  const job = app.job(Checking);
  const inputs = [assignment, handIns];
  const work = assignment && handIns.length > 0 && check(app, assignment, handIns);
  const state = work ? job.ensure(inputs, work) : job.stateFor(inputs);
  const actions = { start: () => work && job.start(inputs, work), cancel: () => job.cancel() };
  return html`<div class="brief">
      <h2>Check homework</h2>
      <p>
        Drop the assignment's lesson file and the hand-ins here. Each is replayed, and compared with what the
        assignment allowed. Nothing leaves your browser.
      </p>
    </div>
    <div class="card stack">
      <div class="row">
        ${filePicker("Pick the assignment", (files) => receive(app, files), { accept: ".md,.markdown" })}
        <small>${assignment?.name ?? "It is the file from “Save lesson file”."}</small>
      </div>
      <div class="row">
        ${filePicker("Add hand-ins", (files) => receive(app, files), { accept: ".json", multiple: true })}
        <small>${handIns.length} so far</small>
        ${handIns.length > 0 ? html`<button @click=${() => (job.cancel(), app.edit(keep("check", { handIns: [] })))}>Remove them</button>` : nothing}
        ${undoButtons(app)}
      </div>
      ${work ? html`<div class="row">${launcher("Check again", state, actions, [state.result?.marks.length ?? 0, handIns.length])}</div>` : nothing}
      ${alert(state.error)}
    </div>
    ${state.result ? marksView(app, state.result) : nothing}`;
}
