// The labs, the lessons, Share and Export.

import { html, nothing } from "lit";
import { LABS, LESSONS } from "../../lessons/index.js";
import { choices, options, withValue } from "./parts.js";

const LOGO = html`<svg viewBox="0 0 28 28" aria-hidden="true">
  <path
    d="M2 4c5 0 5 20 12 20s7-20 12-20"
    fill="none"
    stroke="currentColor"
    stroke-width="2.5"
    stroke-linecap="round"
  />
  <circle cx="14" cy="17.5" r="3.6" fill="#e8790c" />
</svg>`;

/** @param {import("../app.js").Race} race */
function menu({ app, setup }) {
  const { isAligning } = app.choices;
  const { kind } = setup.full.problem;
  const go = (/** @type {string} */ lab) => {
    // Going back to the lab that is open keeps its set-up.
    if (lab === "align" || lab === kind) app.choose({ isAligning: lab === "align", drawer: "" });
    else app.openLesson(LESSONS.find((lesson) => lesson.config.problem.kind === lab)?.id);
    app.handout.clear();
  };
  const chosen = isAligning ? "" : (app.lesson?.id ?? "");
  const group = (/** @type {string[]} */ [lab, name]) => {
    const lessons = LESSONS.filter((lesson) => lesson.config.problem.kind === lab);
    return html`<optgroup label=${name}>
      ${options(
        lessons.map(({ id, title }) => [id, title]),
        chosen,
      )}
    </optgroup>`;
  };
  return html`${choices("Labs", [...LABS, ["align", "Align my images"]], isAligning ? "align" : kind, go, "tabs")}
    <select class="end lessons" aria-label="Lesson" @change=${withValue((id) => id && app.openLesson(id))}>
      ${chosen ? nothing : options([["", "Lessons…"]], "")}${LABS.map(group)}
    </select>`;
}

/**
 * @param {import("../app.js").Race} race
 * @param {import("./page.js").Setting} setting
 */
export function header(race, { isStandalone }) {
  const { app } = race;
  const [hasMenu, hasShare] = [app.shows("menu"), app.shows("share")];
  if (!hasMenu && !hasShare) return isStandalone ? html`<h1 class="unseen">Descent Lab</h1>` : nothing;
  const opener = (/** @type {string} */ name, /** @type {string} */ label) =>
    html`<button
      data-drawer=${name}
      aria-expanded=${app.choices.drawer === name}
      ?disabled=${app.choices.isAligning}
      @click=${() => app.toggleDrawer(name)}
    >
      ${label}
    </button>`;
  return html`<div class="header">
    ${
      isStandalone
        ? html`<h1 class="brand">${LOGO}Descent Lab</h1>`
        : html`<p class="brand">${LOGO}Descent Lab</p>`
    }
    ${hasMenu ? menu(race) : nothing}
    ${
      hasShare
        ? html`<span class="row ${hasMenu ? "" : "end"}"
            >${opener("share", "Share")}${opener("export", "Export")}</span
          >`
        : nothing
    }
  </div>`;
}
