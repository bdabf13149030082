// The parts of an assignment, as the student answers and checks them.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { isPersonal, plainId, pointsOf, withOwnNumbers } from "../../formats/assignment.js";
import { LONGEST_ANSWER } from "../../formats/experiment.js";
import { chart } from "../draw/chart.js";
import { lookOf } from "../draw/palette.js";
import { markdown } from "../markdown.js";
import { respond, setExperiment } from "../state/document.js";
import { Grader } from "../state/grader.js";
import { Job } from "../state/job.js";
import { bound } from "./control.js";
import { codeEditor } from "./editor.js";
import { alert, textField } from "./parts.js";

/** @import { Assignment, Part } from "../../formats/assignment.js" */
/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { App, Race } from "../app.js" */
/** @import { PartMark } from "../state/grader.js" */
/** @typedef {{ label: string, x: ArrayLike<number>, y: ArrayLike<number> }} Line */
/** @typedef {Partial<PartMark> & { curves?: Line[] }} Tried */

/** The latest check of each part. */
class Checks {
  /** @type {Job<Tried>[]} */
  #jobs = [];
  #app;

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
  }

  /** @param {number} index */
  job(index) {
    return (this.#jobs[index] ??= new Job(this.#app.changed));
  }

  close() {
    for (const job of this.#jobs) job?.close();
  }
}

/** What a part's check depends on. @type {(app: App, part: Part, index: number) => unknown[]} */
const inputsOf = ({ lesson, experiment }, { kind }, index) => [
  lesson,
  kind === "goal" ? experiment.config : experiment.response?.parts?.[index],
];

/**
 * Runs something on the open assignment, once all that was typed is in the document.
 * @param {App} app
 * @param {number} index
 * @param {(grader: Grader, part: Part, signal: AbortSignal) => Promise<Tried>} work
 */
async function tryPart(app, index, work) {
  await app.store.settled;
  const part = /** @type {Part} */ (app.lesson?.assignment?.parts[index]);
  await app
    .part(Checks)
    .job(index)
    .start(inputsOf(app, part, index), async (signal) => {
      const grader = new Grader(/** @type {Lesson} */ (app.course.find(app.experiment.lesson)));
      signal.addEventListener("abort", () => grader.close());
      return work(grader, part, signal).finally(() => grader.close());
    });
}

/** @type {(race: Race, title: string, xLabel: string, lines: Line[], isLinear: boolean) => unknown} */
function linesChart({ theme }, title, xLabel, lines, isLinear) {
  const end = Math.max(1, ...lines.map(({ x }) => x[x.length - 1] ?? 0));
  const series = lines.map((line, index) => ({ ...line, look: lookOf(theme, index) }));
  return chart(title, [lines.map(({ y }) => y).join(), theme], () => ({
    theme,
    series,
    xLabel,
    xRange: [0, end],
    isLinear,
  }));
}

/** @type {(race: Race, tried: Tried) => unknown} */
function outcome(race, { correct, message, departure, curves }) {
  if (curves) return linesChart(race, "Your function, as each racer descends it", "Iteration", curves, false);
  const line = (/** @type {string} */ label, /** @type {number[]} */ y) => ({ label, x: [...y.keys()], y });
  const verdict =
    correct === undefined
      ? nothing
      : html`<b class=${correct ? "good" : "warning"}>${correct ? "Right." : "Not yet."}</b>`;
  return html`<p role="status">${verdict} ${message}</p>
    ${departure ? linesChart(race, `x[${departure.index}] after each step`, "Step", [line("Yours", departure.path), line("Expected", departure.expected)], true) : nothing}`;
}

/** @type {(app: App, part: Part, index: number) => unknown} */
function answerField(app, { kind, starter = "", options = [] }, index) {
  const answer = app.experiment.response?.parts?.[index] ?? undefined;
  const set = (/** @type {string} */ text, /** @type {{ gesture?: object }} */ how = {}) =>
    app.edit((document) => {
      const old = document.experiment.response?.parts ?? [];
      const parts = Array.from({ length: Math.max(old.length, index + 1) }, (_, at) =>
        at === index ? text : (old[at] ?? null),
      );
      return respond({ parts })(document);
    }, how);
  const option = (/** @type {string} */ words, /** @type {number} */ at) =>
    html`<label class="check">
      <input
        type="radio"
        name="part-${index}"
        .checked=${answer === String(at + 1)}
        @change=${() => set(String(at + 1))}
      />${markdown(words, app.lesson)}
    </label>`;
  const label = `Answer to part ${index + 1}`;
  if (kind === "goal") return html`<small>It is judged by the race above, as you have set it.</small>`;
  if (kind === "choice")
    return html`<div class="stack" role="radiogroup" aria-label=${label}>${options.map(option)}</div>`;
  if (kind === "number") return textField(label, answer, set, { placeholder: "Such as 0.25 or 2/3" });
  if (kind === "words") return textField(label, answer, set, { rows: 3, longest: LONGEST_ANSWER });
  return html`<div
    class="editor"
    ${codeEditor(answer ?? starter, (text, gesture) => set(text, { gesture }))}
  ></div>`;
}

/** @type {(race: Race, part: Part, index: number) => unknown} */
function partCard(race, part, index) {
  const { app } = race;
  const { result, error, isRunning } = app
    .part(Checks)
    .job(index)
    .stateFor(inputsOf(app, part, index));
  const check = () =>
    tryPart(app, index, (grader, _, signal) => grader.mark(index, app.whole, { mayRunCode: true, signal }));
  const code = () => app.experiment.response?.parts?.[index] ?? part.starter ?? "";
  const drive = () =>
    tryPart(app, index, async (grader, now) => ({ curves: await grader.race(now, code()) }));
  const canCheck = part.kind !== "words" && !(part.kind === "choice" && part.answer === undefined);
  const points = pointsOf(part);
  return html`<div class="card stack hand-in part" role="group" aria-label="Part ${index + 1}">
    <h3>Part ${index + 1} <small>${points} point${points === 1 ? "" : "s"}</small></h3>
    ${markdown(part.question, app.lesson)}${answerField(app, part, index)}
    ${
      canCheck
        ? html`<div class="row">
            <button @click=${check}>Check</button>
            ${part.race ? html`<button @click=${drive}>Race on it</button>` : nothing}
            ${isRunning ? html`<small role="status">Running…</small>` : nothing}
          </div>`
        : nothing
    }
    ${alert(error)}${result ? outcome(race, result) : nothing}
  </div>`;
}

/**
 * The field for a student's id, if that decides their numbers, and then each part.
 * @param {Race} race
 * @param {Assignment} assignment
 */
export function assignmentParts(race, assignment) {
  const { app } = race;
  const { id = "" } = app.experiment.response ?? {};
  const commit = (/** @type {string} */ typed) =>
    app.edit(
      (document) => {
        if (!plainId(typed)) throw new Error("Your id is needed, since your numbers come from it.");
        const config = withOwnNumbers(document.experiment.config, assignment, typed);
        return respond({ id: typed.trim() })(setExperiment({ config })(document));
      },
      { isAllowed: true },
    );
  const idCard = html`<div class="card stack hand-in">
    <label class="field"
      ><span>Your student id</span><input class="text" maxlength="200" ${bound({ value: id, commit })}
    /></label>
    <small>Your numbers come from it, so enter it before you begin.</small>
  </div>`;
  const isReady = !isPersonal(app.lesson) || id !== "";
  const cards = isReady ? assignment.parts.map((part, index) => partCard(race, part, index)) : nothing;
  return html`${isPersonal(app.lesson) ? idCard : nothing}${keyed(app.document.id, cards)}`;
}
