// A homework as the student sees it: the goal, whether it is met, and the hand-in.

import { html, nothing } from "lit";
import { LONGEST_ANSWER } from "../../formats/experiment.js";
import { writeFile } from "../../formats/file.js";
import { judged } from "../../formats/homework.js";
import { stemFrom } from "../../formats/names.js";
import { markdown } from "../markdown.js";
import { respond } from "../state/document.js";
import { scored } from "../words.js";
import { exported } from "./exported.js";
import { textField } from "./parts.js";

/** @import { Race } from "../app.js" */

/** @param {Race} race */
export function homeworkStatus({ app, setup, player, frame, labels, latest, clock }) {
  const { homework, length = 0 } = app.lesson ?? {};
  if (!homework) return nothing;
  const { racer, index } = judged(homework, setup);
  const score = setup.about.scores[index];
  if (!score) return html`<p class="error">This homework names a score that the problem does not have.</p>`;
  const [budget, value] = [app.experiment.length ?? length, latest(racer, index) ?? NaN];
  const isSpent =
    !player.isPlaying &&
    frame.isScored &&
    (frame.time === budget || (frame.time < budget && player.isFinished));
  const status = !isSpent
    ? "Run the race to there to see."
    : html`<b class=${value <= homework.goal ? "good" : "warning"}
          >${value <= homework.goal ? "Met" : "Not met yet"}:</b
        >
        it is ${scored(value, score)}.`;
  return html`<p class="goal" role="status">
    <b>Goal:</b> ${score.label} of ${labels[racer]} is at most ${scored(homework.goal, score)} at
    ${clock.words(budget)}. ${status}
  </p>`;
}

/** @param {Race} race */
export function handIn({ app }) {
  const { homework } = app.lesson ?? {};
  if (!homework) return nothing;
  const { name = "", answer } = app.experiment.response ?? {};
  const save = async () => {
    await app.store.settled;
    const { name = "" } = app.experiment.response ?? {};
    if (!name.trim())
      throw new Error("Write your name first, so that your work can be told from the others'.");
    if (app.document.drafts.some(Boolean))
      throw new Error("Press “Race this code” first, so that the hand-in has what you typed.");
    const file = new Blob([writeFile({ ...app.whole, course: undefined })], {
      type: "application/json",
    });
    app.saved = app.experiment;
    await app.exporter.save(`${stemFrom(name)}.hand-in.json`, file);
  };
  return html`<div class="card stack hand-in" role="group" aria-label="Hand-in">
    ${textField("Your name", name, (name, how) => app.edit(respond({ name }), how))}
    ${markdown(homework.question)}
    ${textField("Your answer", answer, (answer, how) => app.edit(respond({ answer }), how), { rows: 3, longest: LONGEST_ANSWER })}
    <button class="primary" @click=${() => app.attempt(save)}>Save hand-in</button>
    ${app.choices.drawer ? nothing : exported(app.exporter)}
  </div>`;
}
