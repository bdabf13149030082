// Links, and saved experiments.

import { html, nothing } from "lit";
import { writeFile } from "../../formats/file.js";
import { forLink, writeLink } from "../../formats/link.js";
import { isPrivate } from "../../formats/snippets.js";
import { playground } from "../host/home.js";
import { handoutView } from "./handout.js";
import { filePicker } from "./parts.js";

/**
 * @param {import("../app.js").Race} race
 * @param {import("./page.js").Setting} setting
 */
export function shareDrawer({ app, lab }, { isStandalone }) {
  const { whole } = app;
  if (!whole) return nothing;
  const [page, { carried, warning }] = [playground(isStandalone), forLink(whole)];
  const copy = async () => page && carried && app.handout.copy(page.href + (await writeLink(carried)));
  const save = () => {
    app.handout.save(
      `${whole.lesson ?? "experiment"}.descent.json`,
      new Blob([writeFile(whole)], { type: "application/json" }),
    );
    app.saved = lab.experiment;
  };
  const reach = !page
    ? "This page has no playground beside it for a link to open. Save a file instead."
    : isPrivate(page) &&
      "This copy of Descent Lab is on your own machine or network, so its links open only there.";
  return html`<div class="columns">
      <div class="stack">
        <button ?disabled=${!page || !carried} @click=${() => app.attempt(copy)}>Copy link</button>
        <small>It replays this very run, with the changes made on the way.</small>
        ${[warning, reach].map((words) => (words ? html`<small class="warning">${words}</small>` : nothing))}
      </div>
      <div class="stack">
        <div class="row">
          <button @click=${() => app.attempt(save)}>Save experiment</button>
          ${filePicker("Open experiment", ([file]) => app.openFile(file), { accept: ".json,application/json" })}
        </div>
        <small>One file that holds it all, your own images and code too.</small>
        ${
          app.hasDraft
            ? html`<small class="warning">Press “Race this code” first, to save what you have typed.</small>`
            : nothing
        }
      </div>
      <div class="stack">
        <button @click=${() => app.toggleDrawer("embed")}>Embed…</button>
        <small>Choose what students see, and get a snippet or a page that works offline.</small>
      </div>
    </div>
    ${handoutView(app.handout)}`;
}
