// The course, the labs' own pages, Present and Share.

import { html, nothing } from "lit";
import { grouped, iconButton, select } from "./parts.js";

/** @import { App, Race } from "../app.js" */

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

/**
 * The numbered lessons, with Previous and Next.
 * @param {App} app
 */
function lessons(app) {
  const { course, document } = app;
  const { entries, index: open } = course.sequence(app.experiment);
  if (entries.length < 2) return nothing;
  const index = document.page ? -1 : open;
  // Going back to the lesson that is open keeps its set-up.
  const go = (/** @type {number} */ to) =>
    to === open ? app.openPage("") : app.attempt(() => app.navigation.openLesson(entries[to]));
  const chapterOf = (/** @type {number} */ at) => course.chapterOf(entries[at]);
  const option = (/** @type {number} */ at) => [
    String(at),
    at < 0 ? "Course…" : `${at + 1}. ${course.find(entries[at])?.title ?? entries[at]}`,
  ];
  const all = grouped([...(index < 0 ? [-1] : []), ...entries.keys()], chapterOf, option);
  const place = index < 0 ? "" : `${index + 1} of ${entries.length}`;
  const map = html`<button
    class="quiet"
    data-drawer="map"
    aria-expanded=${app.choices.drawer === "map"}
    @click=${() => app.toggleDrawer("map")}
  >
    Map <small>${place}</small>
  </button>`;
  return html`<nav class="course" aria-label="Course">
    ${select("Lesson", all, index, (to) => go(Number(to)))}
    ${app.experiment.course ? html`<small>${place}</small>` : map}
    ${index > 0 ? iconButton("previous", "Previous lesson", () => go(index - 1)) : nothing}
    ${index >= 0 && index + 1 < entries.length ? iconButton("next", "Next lesson", () => go(index + 1)) : nothing}
  </nav>`;
}

/** @param {App} app */
function pages(app) {
  const { page } = app.document;
  const button = (/** @type {import("../lab.js").Lab} */ { key, name }) =>
    html`<button class="quiet" aria-pressed=${key === page} @click=${() => app.openPage(key)}>
      ${name}
    </button>`;
  const listed = app.shows("menu") ? app.course.labs.filter((lab) => lab.page && !lab.isUnlisted) : [];
  return html`${listed.map(button)}${page ? html`<button @click=${() => app.openPage("")}>Back to the race</button>` : nothing}`;
}

/**
 * @param {Race} race
 * @param {import("../host/home.js").Setting} setting
 */
export function header({ app }, { isStandalone }) {
  const hasMenu = app.shows("menu");
  const hasShare = app.shows("share");
  const { isPresenting, drawer } = app.choices;
  if (!hasMenu && !hasShare && !app.experiment.course)
    return isStandalone ? html`<h1 class="unseen">Descent Lab</h1>` : nothing;
  const present = html`<button
    class="present"
    aria-pressed=${isPresenting}
    @click=${() => app.choose({ isPresenting: !isPresenting, drawer: "" })}
  >
    Present
  </button>`;
  const share = html`<button
    data-drawer="share"
    aria-expanded=${drawer === "share"}
    @click=${() => app.toggleDrawer("share")}
  >
    Share
  </button>`;
  const isRace = !app.document.page;
  return html`<div class="header">
    ${isStandalone ? html`<h1 class="brand">${LOGO}Descent Lab</h1>` : html`<p class="brand">${LOGO}Descent Lab</p>`}
    ${hasMenu || app.experiment.course ? lessons(app) : nothing}
    <span class="row end"
      >${isPresenting ? nothing : pages(app)}${isRace && hasMenu ? present : nothing}${isRace && hasShare && !isPresenting ? share : nothing}</span
    >
  </div>`;
}
