// The table of a class's marks, and the files that it is saved as.

import { html, nothing } from "lit";
import { pointsOf } from "../../formats/assignment.js";
import { csvFile } from "../../formats/csv.js";
import { Bridge } from "../../ui/state/bridge.js";
import { keep } from "../../ui/state/document.js";
import { bound } from "../../ui/views/control.js";
import { exported } from "../../ui/views/exported.js";
import { select, table } from "../../ui/views/parts.js";
import { readNumber, scored } from "../../ui/words.js";
import {
  feedbackFiles,
  givenKey,
  gradebook,
  oneEach,
  pointsByPart,
  possiblePoints,
  totalOf,
} from "./gradebook.js";
import { submissionsOf } from "./submissions.js";

/** @import { App } from "../../ui/app.js" */
/** @import { Mark, Marks } from "./checking.js" */
/** @typedef {{ heads: string[], shownHeads: string[], cells: (mark: Mark) => import("../../formats/csv.js").Table[0], row: (mark: Mark) => unknown[] }} Columns */

/** The table shows this many rows at a time. A browser takes seconds to lay out thousands. */
const ROWS = 200;

class Sheet {
  /** The index of the first row that shows. */
  firstRow = 0;
  /** @type {unknown} The instructor's points, as they were last saved. */
  saved;
}

/** Whether the instructor has given points that are in no file. @param {App} app */
export function hasUnsavedPoints(app) {
  const { given } = submissionsOf(app.document);
  return Object.values(given).some((points) => points !== undefined) && given !== app.part(Sheet).saved;
}

/** @type {(score: import("../../api/types.js").Score) => Columns} */
function homeworkColumns(score) {
  const heads = ["Name", "Result", "Score", "Answer", "Changed", "Breaches", "Remark", "File"];
  const cells = (
    /** @type {Mark} */ { name, result, score, answer, changed = [], breaches = [], remark, file },
  ) => [name ?? "", result, score, answer, changed.join("\n"), breaches.join("\n"), remark, file];
  const row = (/** @type {Mark} */ mark) => [
    mark.name || "–",
    html`<b class=${mark.result === "met" ? "good" : "warning"}>${mark.result}</b>`,
    scored(mark.score, score),
    ...cells(mark).slice(3),
  ];
  return { heads, shownHeads: heads.with(2, score.label), cells, row };
}

/** @type {(app: App, marks: Marks) => Columns} */
function assignmentColumns(app, { lesson }) {
  const [{ given }, parts] = [submissionsOf(app.document), lesson.assignment?.parts ?? []];
  const nameOf = (/** @type {Mark} */ { student, name }) =>
    [name, student && `(${student.name})`].filter(Boolean).join(" ");
  const heads = [
    "Name",
    "Id",
    `Points of ${possiblePoints(lesson)}`,
    ...parts.map((_, index) => `Part ${index + 1}`),
    "Remark",
    "File",
  ];
  const cells = (/** @type {Mark} */ mark) => {
    const points = pointsByPart(lesson, mark, given);
    return [
      nameOf(mark),
      mark.id,
      totalOf(lesson, mark, given),
      ...parts.map((_, index) => points[index]),
      mark.remark,
      mark.file,
    ];
  };
  /** The instructor gives the points for words, and may overrule any others. @type {(mark: Mark, index: number) => unknown} */
  const partCell = (mark, index) => {
    if (!mark.parts) return "";
    const [most, answer, { correct, message }] = [
      pointsOf(parts[index]),
      mark.answers?.[index],
      mark.parts[index],
    ];
    const commit = (/** @type {string} */ text) =>
      app.edit((document) => {
        const points = text.trim() ? (readNumber(text) ?? NaN) : undefined;
        if (points !== undefined && !(points >= 0 && points <= most))
          throw new Error(`Part ${index + 1} has from 0 to ${most} points.`);
        return keep("check", {
          given: { ...submissionsOf(document).given, [givenKey(mark, index)]: points },
        })(document);
      });
    const value = String(pointsByPart(lesson, mark, given)[index] ?? "");
    const why = html`<details>
      <summary class=${correct ? "good" : "warning"}>
        ${correct ? "Right" : correct === false ? "Wrong" : "Not run"}
      </summary>
      ${message}
      <pre>${answer}</pre>
    </details>`;
    return html`<input
        inputmode="decimal"
        aria-label="Points of ${mark.name} for part ${index + 1}"
        ${bound({ value, commit })}
      />
      ${parts[index].kind === "words" ? html`<p>${answer}</p>` : why}`;
  };
  const row = (/** @type {Mark} */ mark) => [
    nameOf(mark) || "–",
    mark.id,
    mark.parts
      ? html`<b>${totalOf(lesson, mark, given) ?? "to mark"}</b>`
      : html`<b class="warning">${mark.result}</b>`,
    ...parts.map((_, index) => partCell(mark, index)),
    mark.remark,
    mark.file,
  ];
  return { heads, shownHeads: heads, cells, row };
}

/** @type {(app: App, marks: Marks) => Promise<unknown>} */
async function saveFeedback(app, { lesson, marks }) {
  await app.store.settled;
  const files = feedbackFiles(lesson, marks, submissionsOf(app.document).given);
  /** @type {Bridge<import("./worker.js").Service>} */
  const bridge = new Bridge("check");
  const zipped = bridge.call((service) =>
    service.zip(
      files.map(([path]) => path),
      files.map(([, text]) => text),
    ),
  );
  return app.exporter.save(
    "feedback.zip",
    new Blob([await zipped.finally(() => bridge.stop())], { type: "application/zip" }),
  );
}

/**
 * @param {App} app
 * @param {Marks} result
 */
export function marksView(app, result) {
  const { lesson, score, marks } = result;
  const columns = () => (score ? homeworkColumns(score) : assignmentColumns(app, result));
  /** Points that were just typed must be in the file. @type {(name: string, rows: () => import("../../formats/csv.js").Table) => () => unknown} */
  const saver = (name, rows) => async () => {
    await app.store.settled;
    app.part(Sheet).saved = submissionsOf(app.document).given;
    return app.exporter.save(name, csvFile(rows()));
  };
  const save = saver("marks.csv", () => [columns().heads, ...marks.map(columns().cells)]);
  const forPlatform = (/** @type {"Canvas" | "Moodle"} */ platform) =>
    html`<button
      @click=${saver(`${platform.toLowerCase()}-grades.csv`, () => gradebook(platform, lesson, marks, submissionsOf(app.document).given))}
    >
      Save for ${platform}
    </button>`;
  const platforms = [...new Set(marks.flatMap(({ student }) => student?.platform ?? []))];
  const counts = [...new Set(marks.map((mark) => mark.result))].map(
    (one) => `${marks.filter((mark) => mark.result === one).length} ${one}`,
  );
  const { given } = submissionsOf(app.document);
  const blank = oneEach(lesson, marks, given).filter(
    (mark) => mark.student && totalOf(lesson, mark, given) === undefined,
  ).length;
  const paging = app.part(Sheet);
  const first = paging.firstRow < marks.length ? paging.firstRow : 0;
  const pages = Array.from({ length: Math.ceil(marks.length / ROWS) }, (_, page) => [
    page * ROWS,
    `Rows ${page * ROWS + 1} to ${Math.min((page + 1) * ROWS, marks.length)}`,
  ]);
  const turn = (/** @type {string} */ to) => ((paging.firstRow = Number(to)), app.changed());
  const { shownHeads, row } = columns();
  return html`<div class="card stack marks">
    <div class="row">
      <h3>${lesson.title}</h3>
      <span>${counts.join(", ")}</span>
      ${pages.length > 1 ? select("Rows shown", pages, first, turn) : nothing}
      <span class="row end">
        ${platforms.map(forPlatform)}
        <button @click=${() => app.attempt(() => saveFeedback(app, result))}>Save feedback</button>
        <button @click=${save}>Save as CSV</button>
      </span>
    </div>
    ${blank > 0 ? html`<small class="warning">The gradebook has no grade yet for ${blank} of these students.</small>` : nothing}
    ${exported(app.exporter)}${table("The marks", shownHeads, marks.slice(first, first + ROWS).map(row))}
  </div>`;
}
