// What can be done here, the way through the course, and Share.

import { html, nothing } from "lit";
import { drawerButton, grouped, iconButton, select } from "./parts.js";

/** @import { App } from "../app.js" */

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
 * The open lesson's place in its sequence, with Previous and Next.
 * @param {App} app
 * @param {boolean} hasTasks Whether Learn lists the built-in lessons, so that they need no list here.
 */
function lessons(app, hasTasks) {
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
  const isOwnCourse = app.experiment.course !== undefined;
  const title = html`<span class="title">${course.find(entries[index])?.title}</span>`;
  const map = drawerButton(app, "map", html`Map <small>${place}</small>`, "quiet");
  const hasList = isOwnCourse || !hasTasks;
  return html`<nav class="course ${hasList ? "has-list" : ""}" aria-label="Course">
    ${hasList ? select("Lesson", all, index, (to) => go(Number(to))) : title}
    ${isOwnCourse || hasTasks ? html`<small>${place}</small>` : map}
    ${index > 0 ? iconButton("previous", "Previous lesson", () => go(index - 1)) : nothing}
    ${index >= 0 && index + 1 < entries.length ? iconButton("next", "Next lesson", () => go(index + 1)) : nothing}
  </nav>`;
}

/** A button for each lab that has a page of its own. @param {App} app */
function pages(app) {
  const button = (/** @type {import("../lab.js").Lab} */ { key, name }) =>
    html`<button class="quiet" aria-pressed=${key === app.document.page} @click=${() => app.openPage(key)}>
      ${name}
    </button>`;
  return app.course.labs.filter((lab) => lab.page && !lab.isForInstructors).map(button);
}

/**
 * The playground in its own window begins with the four things that it is for. In another page it begins with its
 * lessons, since that page has chosen what it is for.
 * @param {App} app
 * @param {import("../host/home.js").Context} context
 */
export function header(app, { isStandalone }) {
  const [hasMenu, hasShare] = [app.shows("menu"), app.shows("share")];
  const { isPresenting } = app.choices;
  if (!hasMenu && !hasShare && !app.experiment.course)
    return isStandalone ? html`<h1 class="unseen">Descent Lab</h1>` : nothing;
  const hasTasks = hasMenu && isStandalone && parent === window && !isPresenting;
  const tasks = () =>
    html`<nav class="tasks" aria-label="What you can do">
      ${drawerButton(app, "map", "Learn", "quiet")}${hasShare ? drawerButton(app, "teach", "Teach", "quiet") : nothing}${pages(app)}
    </nav>`;
  const present = html`<button
    class="present"
    aria-pressed=${isPresenting}
    @click=${() => app.choose({ isPresenting: !isPresenting, drawer: "" })}
  >
    Present
  </button>`;
  const ofRace = [
    hasMenu && !(hasTasks && hasShare) ? present : nothing,
    hasShare && !isPresenting ? drawerButton(app, "share", "Share") : nothing,
  ];
  const back = html`<button @click=${() => app.openPage("")}>Back to the race</button>`;
  const { page } = app.document;
  return html`<div class="header">
    ${isStandalone ? html`<h1 class="brand">${LOGO}Descent Lab</h1>` : html`<p class="brand">${LOGO}Descent Lab</p>`}
    ${hasTasks ? tasks() : nothing}
    ${(hasMenu || app.experiment.course) && !(hasTasks && page) ? lessons(app, hasTasks) : nothing}
    <span class="row end"
      >${hasMenu && !hasTasks && !isPresenting ? pages(app) : nothing}${page ? back : ofRace}</span
    >
  </div>`;
}
