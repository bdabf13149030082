// What opens on demand under the header, and what asks for the reader's attention there.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { ref } from "lit/directives/ref.js";
import { builder } from "./builder.js";
import { courseMap } from "./course-map.js";
import { iconButton } from "./parts.js";
import { shareDrawer } from "./share.js";
import { teachDrawer } from "./teach.js";

/** @import { App, Race } from "../app.js" */
/** @import { Context } from "../host/home.js" */

/** @type {Record<string, { title: string, render: (race: Race, context: Context) => unknown, isOnEveryPage?: boolean }>} */
const DRAWERS = {
  map: { title: "The course", render: courseMap, isOnEveryPage: true },
  teach: { title: "Teach with it", render: teachDrawer, isOnEveryPage: true },
  share: { title: "Keep and share", render: shareDrawer },
  builder: { title: "Write a lesson, and embed it", render: builder },
};

/** Moves the focus to an element that has just appeared. @param {Element | undefined} element */
const focus = (element) =>
  void (element && queueMicrotask(() => /** @type {HTMLElement} */ (element).focus()));

/**
 * @param {Race} race
 * @param {Context} context
 */
export function drawer(race, context) {
  const { app } = race;
  const name = app.choices.drawer;
  const { title, render } = DRAWERS[name] ?? app.lab?.drawers?.[name] ?? {};
  if (!render || (app.document.page && !DRAWERS[name]?.isOnEveryPage)) return nothing;
  const close = (/** @type {Event} */ event) => {
    const root = /** @type {ShadowRoot} */ (/** @type {Element} */ (event.currentTarget).getRootNode());
    /** @type {HTMLElement | null} */ (
      root.querySelector(`[data-drawer=${name === "builder" ? "share" : name}]`)
    )?.focus();
    event.preventDefault();
    app.toggleDrawer(name);
  };
  return keyed(
    name,
    html`<div
      class="card drawer"
      role="group"
      aria-label=${title}
      tabindex="-1"
      ${ref(focus)}
      @keydown=${(/** @type {KeyboardEvent} */ event) => event.key === "Escape" && close(event)}
    >
      <div class="row">
        <h2>${title}</h2>
        <span class="end">${iconButton("close", "Close", close)}</span>
      </div>
      ${render(race, context)}
    </div>`,
  );
}

/**
 * Code from a file or a page, which runs only once the reader has seen it and agreed.
 * @param {App} app
 */
export function consent({ consent, store }) {
  if (!consent) return nothing;
  const shown = (/** @type {unknown} */ code) =>
    html`<pre>${typeof code === "string" ? code : JSON.stringify(code)}</pre>`;
  return html`<div
    class="card drawer"
    role="group"
    aria-label="Code that has not run"
    tabindex="-1"
    ${ref(focus)}
  >
    <h2>There is code in this</h2>
    <p>It has not run. Code can use your network and your processor, so run it only if you trust it.</p>
    <div class="stack code" tabindex="0" role="group" aria-label="The code">${consent.code.map(shown)}</div>
    <div class="row">
      <button class="primary" @click=${() => consent.answer(true)}>Run this code</button>
      <button @click=${() => consent.answer(false)}>Go on without it</button>
      ${store.document ? html`<button @click=${() => consent.answer(undefined)}>Cancel</button>` : nothing}
    </div>
  </div>`;
}
