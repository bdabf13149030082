// A homework as the student sees it: the goal, whether it is met, and the hand-in.

import { html, nothing } from "lit";
import { LONGEST_ANSWER, withoutSolutions } from "../../formats/experiment.js";
import { isPersonal } from "../../formats/assignment.js";
import { writeFile } from "../../formats/file.js";
import { stemFrom } from "../../formats/names.js";
import { inWords } from "../changes.js";
import { markdown } from "../markdown.js";
import { respond } from "../state/document.js";
import { openFiles } from "../state/opening.js";
import { SelfCheck } from "../state/self-check.js";
import { scored } from "../words.js";
import { assignmentParts } from "./assignment.js";
import { exported } from "./exported.js";
import { alert, filePicker, textField } from "./parts.js";

/** @import { Score } from "../../api/types.js" */
/** @import { Race } from "../app.js" */
/** @import { Checked } from "../state/self-check.js" */

/**
 * A score with all the digits that were typed for it, or that tell it from another.
 * @param {number} value
 * @param {Score} score
 */
function inFull(value, { unit }) {
  const digits = String(Number((unit === "%" ? 100 * value : value).toPrecision(10))).replace("-", "−");
  return `${digits}${unit === "%" ? unit : unit && ` ${unit}`}`;
}

/**
 * @param {Checked} checked
 * @param {number} goal
 */
function verdictView({ score, task, verdict }, goal) {
  if (!verdict) return "Checking…";
  const { result, score: value, remark } = verdict;
  if (result === "breach")
    return html`<b class="warning">Something locked was changed:</b>
      ${task.breaches.map((one) => inWords(one, task.assigned)).join("; ")}.`;
  const looksLikeGoal = value !== undefined && scored(value, score) === scored(goal, score);
  return html`<b class=${result === "met" ? "good" : "warning"}
      >${result === "met" ? "Met" : "Not met yet"}:</b
    >
    ${remark ?? `it is ${looksLikeGoal ? inFull(value, score) : scored(value, score)}.`}`;
}

/** @param {Race} race */
export function homeworkStatus({ app, clock }) {
  const { homework } = app.lesson ?? {};
  if (!homework) return nothing;
  const { shown, present, isSpent, error } = app.part(SelfCheck).state();
  if (error || !shown) return alert(error);
  const { score, task } = shown;
  const status =
    task.racer < 0
      ? "This set-up lacks that racer, so it is only for exploring."
      : !isSpent
        ? "Run the race to there to see."
        : present
          ? verdictView(present, homework.goal)
          : "Checking…";
  return html`<p class="goal" role="status">
    <b>Goal:</b> ${score.label} of ${task.racerName} is at most ${inFull(homework.goal, score)} at
    ${clock.words(task.budget)}. ${status}
  </p>`;
}

/** @param {Race} race */
export function handIn(race) {
  const { app } = race;
  const { homework, assignment } = app.lesson ?? {};
  if (!homework && !assignment) return nothing;
  const { name = "", answer } = app.experiment.response ?? {};
  const save = async () => {
    await app.store.settled;
    const { name = "", id } = app.experiment.response ?? {};
    if (isPersonal(app.lesson) && !id) throw new Error("Enter your student id first.");
    if (!name.trim())
      throw new Error("Write your name first, so that your work can be told from the others'.");
    if (app.document.drafts.some(Boolean))
      throw new Error("Press “Race this code” first, so that the hand-in has what you typed.");
    const task = homework && app.part(SelfCheck).state().present?.task;
    if (task && task.racer < 0)
      throw new Error(
        `Go to a set-up that has ${task.racerName} first, since that is the racer that is judged.`,
      );
    const file = new Blob([writeFile(withoutSolutions({ ...app.whole, course: undefined }))], {
      type: "application/json",
    });
    app.navigation.markSaved();
    await app.exporter.save(`${stemFrom(name)}.hand-in.json`, file);
  };
  const inWordsField = html`${markdown(homework?.question, app.lesson)}
  ${textField("Your answer", answer, (answer, how) => app.edit(respond({ answer }), how), { rows: 3, longest: LONGEST_ANSWER })}`;
  return html`${assignment ? assignmentParts(race, assignment) : nothing}
    <div class="card stack hand-in" role="group" aria-label="Hand-in">
      ${textField("Your name", name, (name, how) => app.edit(respond({ name }), how))}
      ${assignment ? nothing : inWordsField}
      <div class="row">
        <button class="primary" @click=${() => app.attempt(save)}>Save hand-in</button>
        ${filePicker("Go on from a hand-in", (files) => openFiles(app, files), { accept: ".json" })}
      </div>
      ${app.choices.drawer ? nothing : exported(app.exporter)}
    </div>`;
}
