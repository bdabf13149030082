// The ways in for an instructor: writing a lesson, checking hand-ins, and presenting.

import { html } from "lit";

/** @import { App } from "../app.js" */

/** Goes to the race if a lab's own page shows, and makes some choices there. @type {(app: App, choices: Partial<App["choices"]>) => Promise<void>} */
async function onRace(app, choices) {
  await app.openPage("");
  app.choose(choices);
}

/** @param {App} app */
export const writeButton = (app) =>
  html`<button @click=${() => onRace(app, { drawer: "builder" })}>Write and embed…</button>`;

/** @param {App} app */
export const checkButtons = (app) =>
  app.course.labs
    .filter((lab) => lab.isForInstructors)
    .map(
      ({ key, name }) =>
        html`<button @click=${() => (app.choose({ drawer: "" }), app.openPage(key))}>${name}…</button>`,
    );

/** @param {import("../app.js").Race} race */
export function teachDrawer({ app }) {
  const present = html`<button @click=${() => onRace(app, { isPresenting: true, drawer: "" })}>
    Present
  </button>`;
  const ways = [
    [
      writeButton(app),
      "Turn the open race into a lesson or an assignment, for your course page, a notebook or a file.",
    ],
    [checkButtons(app), "Mark a class's hand-ins, and save the marks for Canvas or Moodle."],
    [present, "Show the open lesson in type that a lecture hall can read."],
  ];
  return html`<div class="columns">
    ${ways.map(([button, words]) => html`<div class="stack">${button}<small>${words}</small></div>`)}
  </div>`;
}
