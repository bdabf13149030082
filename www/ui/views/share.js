// Links, saved experiments, and exports.

import { html, nothing } from "lit";
import { writeFile } from "../../formats/file.js";
import { forLink, withParameters, writeLink } from "../../formats/link.js";
import { isPrivate } from "../../formats/snippets.js";
import { playground } from "../host/home.js";
import { choicesInLink } from "../state/choices.js";
import { unsavedLessons } from "../state/lesson-draft.js";
import { openFiles } from "../state/opening.js";
import { listed } from "../words.js";
import { exportButtons } from "./export.js";
import { exported } from "./exported.js";
import { filePicker } from "./parts.js";
import { checkButtons, writeButton } from "./teach.js";

/**
 * The user's work that is no part of the open experiment, each with the way to keep it.
 * @param {import("../app.js").App} app
 */
function leftOut({ document, navigation, course }) {
  const elsewhere = navigation.unsaved.filter(({ id }) => id !== document.id);
  const titles = new Set(elsewhere.map(({ experiment }) => course.find(experiment.lesson)?.title));
  const places = listed([...titles].map((title) => (title ? `“${title}”` : "an earlier experiment")));
  return [
    document.drafts.some(Boolean) &&
      "the code that you have typed and not raced. Press “Race this code” first.",
    unsavedLessons(document, navigation.givenOut).length > 0 &&
      "the lesson that you are writing. Save it under “Write and embed…”.",
    places && `your work in ${places}. Go back there to save it.`,
  ].filter(Boolean);
}

/**
 * @param {import("../app.js").Race} race
 * @param {import("../host/home.js").Context} context
 */
export function shareDrawer(race, { isStandalone }) {
  const { app } = race;
  const { whole, exporter } = app;
  const page = playground(isStandalone);
  const { carried, warning } = forLink(whole, app.hasOwnImages(whole));
  const shown = choicesInLink(app.course, whole, app.choices);
  const copy = () =>
    page &&
    carried &&
    exporter.copy(writeLink(carried).then((hash) => page.href + withParameters(hash, shown)));
  const save = () => {
    const file = new Blob([writeFile(whole)], { type: "application/json" });
    app.navigation.markSaved();
    return exporter.save(`${app.lesson?.id ?? "experiment"}.descent.json`, file);
  };
  const reach = !page
    ? "This page has no playground beside it for a link to open. Save a file instead."
    : isPrivate(page) &&
      "This copy of Descent Lab is on your own machine or network, so its links open only there.";
  const caution = (/** @type {unknown} */ words) =>
    words ? html`<small class="warning">${words}</small>` : nothing;

  return html`<div class="columns">
      <div class="stack">
        <button ?disabled=${!page || !carried} @click=${() => app.attempt(copy)}>Copy link</button>
        <small>It opens this very run, where it stands now, with the changes made on the way.</small>
        ${caution((whole.response?.answer || whole.response?.parts) && "A link leaves out your name and your answers.")}
        ${caution(warning && `${warning} Save the experiment as a file to keep it whole.`)}${caution(reach)}
      </div>
      <div class="stack">
        <div class="row">
          <button @click=${() => app.attempt(save)}>Save experiment</button>
          ${filePicker("Open experiment", (files) => openFiles(app, files), { accept: ".json,.md,.markdown", multiple: true })}
        </div>
        <small
          >It holds this experiment, with your own images and code. Lesson files open here as well.</small
        >
      </div>
      <div class="stack">
        <div class="row">${writeButton(app)}${checkButtons(app)}</div>
        <small
          >For instructors: write a lesson or a homework, and get a snippet or a page that works
          offline.</small
        >
      </div>
    </div>
    ${leftOut(app).map((words) => html`<p>${caution(`Neither a link nor a saved experiment holds ${words}`)}</p>`)}
    ${exportButtons(race)}${exported(exporter)}`;
}
