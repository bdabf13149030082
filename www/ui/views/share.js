// Links, saved experiments, and exports.

import { html, nothing } from "lit";
import { writeFile } from "../../formats/file.js";
import { forLink, writeLink } from "../../formats/link.js";
import { isPrivate } from "../../formats/snippets.js";
import { playground } from "../host/home.js";
import { openFiles } from "../state/opening.js";
import { exportButtons } from "./export.js";
import { exported } from "./exported.js";
import { filePicker } from "./parts.js";

/**
 * @param {import("../app.js").Race} race
 * @param {import("../host/home.js").Setting} setting
 */
export function shareDrawer(race, { isStandalone }) {
  const { app } = race;
  const { whole, exporter } = app;
  const page = playground(isStandalone);
  const { carried, warning } = forLink(whole, app.hasOwnImages(whole));
  const copy = () => page && carried && exporter.copy(writeLink(carried).then((hash) => page.href + hash));
  const save = () => {
    app.saved = app.experiment;
    return exporter.save(
      `${app.lesson?.id ?? "experiment"}.descent.json`,
      new Blob([writeFile(whole)], { type: "application/json" }),
    );
  };
  const reach = !page
    ? "This page has no playground beside it for a link to open. Save a file instead."
    : isPrivate(page) &&
      "This copy of Descent Lab is on your own machine or network, so its links open only there.";
  const caution = (/** @type {unknown} */ words) =>
    words ? html`<small class="warning">${words}</small>` : nothing;
  const unlisted = app.course.labs.filter((lab) => lab.page && lab.isUnlisted);
  return html`<div class="columns">
      <div class="stack">
        <button ?disabled=${!page || !carried} @click=${() => app.attempt(copy)}>Copy link</button>
        <small>It opens this very run, where it stands now, with the changes made on the way.</small>
        ${caution(warning && `${warning} Save the experiment as a file to keep it whole.`)}${caution(reach)}
      </div>
      <div class="stack">
        <div class="row">
          <button @click=${() => app.attempt(save)}>Save experiment</button>
          ${filePicker("Open experiment", (files) => openFiles(app, files), { accept: ".json,.md,.markdown", multiple: true })}
        </div>
        <small>One file holds it all, your own images and code too. Lesson files open here as well.</small>
        ${caution(app.document.drafts.some(Boolean) && "Press “Race this code” first, to save what you have typed.")}
      </div>
      <div class="stack">
        <div class="row">
          <button @click=${() => app.toggleDrawer("builder")}>Write and embed…</button>
          ${unlisted.map(({ key, name }) => html`<button @click=${() => app.openPage(key)}>${name}…</button>`)}
        </div>
        <small
          >For instructors: write a lesson or a homework, and get a snippet or a page that works
          offline.</small
        >
      </div>
    </div>
    ${exportButtons(race)}${exported(exporter)}`;
}
