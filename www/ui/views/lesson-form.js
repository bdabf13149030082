// The builder's form: a lesson's words, set-ups, controls, prediction and homework.

import { html, nothing } from "lit";
import { readLesson, writeLesson } from "../../formats/lesson-file.js";
import { LONGEST_WITH_FIGURES } from "../../formats/lesson.js";
import { stemFrom } from "../../formats/names.js";
import {
  addSetUp,
  copyLesson,
  editDraft,
  editLesson,
  finishLesson,
  lessonOfDraft,
  replaceLesson,
} from "../state/lesson-draft.js";
import { settable } from "../state/settable.js";
import { assignmentForm } from "./assignment-form.js";
import { bound } from "./control.js";
import { numberBox } from "./field.js";
import { alert, checkbox, choices, iconButton, select, textField } from "./parts.js";

/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { Race } from "../app.js" */
/** @typedef {(members: Partial<Lesson>, how?: { gesture?: object }) => unknown} Write */

/**
 * @param {string} legend
 * @param {string[][]} all The key and the words of each.
 * @param {string[]} ticked
 * @param {(ticked: string[]) => unknown} commit
 */
export function tickList(legend, all, ticked, commit) {
  const tick = (/** @type {string[]} */ [key, label]) =>
    checkbox(label, ticked.includes(key), (isTicked) =>
      commit(isTicked ? [...ticked, key] : ticked.filter((other) => other !== key)),
    );
  return html`<fieldset>
    <legend>${legend}</legend>
    ${all.map(tick)}
  </fieldset>`;
}

/** @type {(race: Race, lesson: Lesson, write: Write) => unknown} */
function setUps({ app }, { setups = [] }, write) {
  const row = (/** @type {typeof setups[0]} */ setUp, /** @type {number} */ index) =>
    html`<div class="row listed">
      ${textField(`Set-up ${index + 1}`, setUp.label, (label, how) => write({ setups: setups.with(index, { ...setUp, label }) }, how))}
      ${iconButton("close", `Remove set-up ${index + 1}`, () => write({ setups: setups.toSpliced(index, 1) }))}
    </div>`;
  return html`${setups.map(row)}
    <button @click=${() => app.edit(addSetUp(app))}>Add the race below as a set-up</button>
    <small>The lesson opens on its first set-up. With none, it opens on the race below.</small>`;
}

/** @type {typeof setUps} */
function prediction({ setup }, { prediction }, write) {
  const toggle = checkbox("Ask for a prediction before Play", Boolean(prediction), (isOn) =>
    write({ prediction: isOn ? { question: "Which will end lowest?", winner: "lowest" } : undefined }),
  );
  if (!prediction) return toggle;
  const winners = [
    ["lowest", "The lowest score at the end"],
    ...(setup.about.goal === null ? [] : [["first", "The first to reach the goal"]]),
  ];
  return html`${toggle}
    ${textField("Prediction's question", prediction.question, (question, how) => write({ prediction: { ...prediction, question } }, how))}
    <label class="inline"
      >It is won by
      ${select("Winner", winners, prediction.winner ?? "lowest", (winner) => write({ prediction: { ...prediction, winner: winner === "first" ? "first" : "lowest" } }))}</label
    >`;
}

/** The goal that a homework starts with: the problem's own, or else half of where the first racer is. @param {Race} race */
const firstGoal = ({ setup, latest }) =>
  setup.about.goal ?? Number(((latest(0) ?? 0) - Math.abs(latest(0) ?? 0) / 2).toPrecision(2));

/** @type {typeof setUps} */
function homework(race, { homework, assignment, config, length = 0 }, write) {
  const { app, setup, score, clock } = race;
  if (assignment) return nothing;
  const toggle = checkbox("Set it as homework", Boolean(homework), (isOn) =>
    write({ homework: isOn ? { goal: firstGoal(race) } : undefined }),
  );
  if (!homework) return toggle;
  /** @type {(members: Partial<typeof homework>, how?: { gesture?: object }) => unknown} */
  const set = (members, how) => write({ homework: { ...homework, ...members } }, how);
  // A share is typed as the page shows it, in percent.
  const { unit } = setup.about.scores.find(({ key }) => key === homework.score) ?? score;
  const scale = unit === "%" ? 100 : 1;
  const setGoal = (/** @type {unknown} */ goal) =>
    typeof goal === "number"
      ? set({ goal: Number((goal / scale).toPrecision(12)) })
      : app.refuse(`The goal is “${goal}”, but must be a number.`);
  const { racer = 1 } = homework;
  const scores = setup.about.scores.map(({ key, label }) => [key, label]);
  return html`${toggle}
    <div class="row">
      ${select("Score that is judged", scores, homework.score ?? score.key, (score) => set({ score }))} of
      ${select(
        "Racer that is judged",
        [
          ...(racer > config.optimizers.length ? [[racer, "Choose…"]] : []),
          ...config.optimizers.map(({ label = "" }, index) => [index + 1, label]),
        ],
        racer,
        (racer) => set({ racer: Number(racer) }),
      )}
      is at most ${numberBox("Goal", Number((scale * homework.goal).toPrecision(12)), setGoal)}${unit} at
      ${clock.words(length)}.
    </div>
    ${textField("Homework's question", homework.question, (question, how) => set({ question }, how), { rows: 2, longest: 5000 })}
    <small
      >The budget is the length of the run. All is locked but what students can set. Save the lesson file: you
      need it to check their work.</small
    >`;
}

/**
 * @param {Race["app"]} app
 * @param {{ lesson: Lesson, source?: object }} what
 */
export function saveLesson({ exporter, navigation }, { lesson, source }, suffix = "") {
  const file = new Blob([writeLesson(lesson)], { type: "text/markdown" });
  if (source) navigation.givenOut.add(source);
  return exporter.save(`${stemFrom(lesson.title.toLowerCase())}${suffix}.md`, file);
}

/**
 * The other lessons of the sequence, before or after the one that is being written.
 * @param {Race} race
 * @param {"finished" | "later"} key
 */
function others({ app }, key) {
  /** @type {Lesson[]} */
  const lessons = app.document.kept.builder?.[key] ?? [];
  const item = (/** @type {Lesson} */ lesson, /** @type {number} */ index) =>
    html`<li>
      ${lesson.title}
      <button
        aria-label="Save file of ${lesson.title}"
        @click=${() => saveLesson(app, { lesson, source: lesson })}
      >
        Save file
      </button>
      ${iconButton("close", `Remove ${lesson.title} from the sequence`, () => app.edit(editDraft({ [key]: lessons.toSpliced(index, 1) })))}
    </li>`;
  return lessons.length === 0
    ? nothing
    : html`<b>${key === "later" ? "Later" : "Earlier"} in this sequence</b>
        <ol>
          ${lessons.map(item)}
        </ol>`;
}

/** The lesson file itself. Text that is no lesson stays as it was typed, to be mended. @type {(race: Race, lesson: Lesson) => unknown} */
function fileText({ app }, lesson) {
  const { mistyped } = app.document.kept.builder ?? {};
  const commit = async (/** @type {string} */ text) => {
    if (await app.edit((document) => replaceLesson(readLesson(text))(document), { isAllowed: true })) return;
    await app.edit(editDraft({ mistyped: { text, reason: app.store.refusal } }));
  };
  return html`<textarea
      class="file-text"
      aria-label="The lesson file"
      rows="30"
      spellcheck="false"
      ${bound({ value: mistyped?.text ?? writeLesson(lesson), commit })}
    ></textarea>
    ${mistyped ? alert(`This text is not in force: ${mistyped.reason}`) : html`<small>It takes effect when you leave the box.</small>`}`;
}

/** @param {Race} race */
export function lessonForm(race) {
  const { app } = race;
  const lesson = lessonOfDraft(app);
  const { lesson: typed = {} } = app.document.kept.builder ?? {};
  /** @type {Write} */
  const write = (members, how) => app.edit(editLesson(members), how);
  /** @type {(label: string, key: "title" | "question" | "try" | "text" | "answer", rows: number, longest?: number) => unknown} */
  const words = (label, key, rows, longest = 5000) =>
    textField(label, typed[key], (text, how) => write({ [key]: text || undefined }, how), { rows, longest });
  const open = app.course.find(app.experiment.lesson);
  const isText = Boolean(app.document.kept.builder?.isText);
  const switcher = choices(
    "How it is edited",
    [
      ["form", "Form"],
      ["text", "The file's text"],
    ],
    isText ? "text" : "form",
    (key) => app.edit(editDraft({ isText: key === "text" })),
  );
  if (isText) return html`${switcher}${fileText(race, lesson)}`;
  /** @type {Parameters<typeof assignmentForm>[2]} */
  const changeAssignment = (edit, how) =>
    app.edit(
      (document) =>
        editLesson({ assignment: edit(document.kept.builder?.lesson?.assignment ?? { parts: [] }) })(
          document,
        ),
      how,
    );
  return html`${switcher}
    <div class="row">
      ${open ? html`<button @click=${() => app.edit(copyLesson(app, open), { isAllowed: true })}>Start from “${open.title}”</button>` : nothing}
      <small>Words are Markdown, with TeX between dollars.</small>
    </div>
    ${words("Title", "title", 1, 200)}${words("Question", "question", 2)}${words("What to try", "try", 1)}
    ${words("Explanation", "text", 6, LONGEST_WITH_FIGURES)}${words("Hidden answer", "answer", 2)}
    ${setUps(race, lesson, write)}
    ${tickList("Students can set", settable(race, lesson.controls ?? []), lesson.controls ?? [], (controls) => write({ controls }))}
    ${lesson.prediction ? nothing : checkbox("Open it finished", lesson.opens === "end", (isOn) => write({ opens: isOn ? "end" : undefined }))}
    ${prediction(race, lesson, write)}${homework(race, lesson, write)}
    ${lesson.homework ? nothing : assignmentForm(race, lesson.assignment, changeAssignment, firstGoal(race))}
    ${others(race, "finished")}${others(race, "later")}
    <button @click=${() => app.edit(finishLesson(app))}>Keep it, and write a next lesson</button>`;
}
