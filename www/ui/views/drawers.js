// What opens on demand under the header, and what asks for the reader's attention there.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { ref } from "lit/directives/ref.js";
import { embedBuilder } from "./embed.js";
import { exportDrawer } from "./export.js";
import { ownData } from "./own-data.js";
import { iconButton } from "./parts.js";
import { shareDrawer } from "./share.js";

/** @import { App, Race } from "../app.js" */
/** @import { Setting } from "./page.js" */

/** @type {Record<string, [string, (race: Race, setting: Setting) => unknown]>} */
const DRAWERS = {
  share: ["Keep and share", shareDrawer],
  export: ["Export", exportDrawer],
  embed: ["Embed it in a course page", embedBuilder],
  data: ["Your own data", ownData],
};

/** Moves the focus to an element that has just appeared. @param {Element | undefined} element */
const focus = (element) =>
  void (element && queueMicrotask(() => /** @type {HTMLElement} */ (element).focus()));

/**
 * @param {Race} race
 * @param {Setting} setting
 */
export function drawer(race, setting) {
  const { app, setup } = race;
  const name = app.choices.drawer;
  if (!name || (name === "data" && setup.full.problem.kind !== "crf")) return nothing;
  const [title, content] = DRAWERS[name];
  const close = (/** @type {Event} */ event) => {
    const root = /** @type {ShadowRoot} */ (/** @type {Element} */ (event.currentTarget).getRootNode());
    /** @type {HTMLElement | null} */ (
      root.querySelector(`[data-drawer=${name === "embed" ? "share" : name}]`)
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
      ${content(race, setting)}
    </div>`,
  );
}

/**
 * Code from a file or a page, which runs only once the reader has seen it and agreed.
 * @param {App} app
 */
export function consent({ consent }) {
  if (!consent) return nothing;
  const shown = (/** @type {unknown} */ code) =>
    html`<pre>${typeof code === "string" ? code : JSON.stringify(code)}</pre>`;
  return html`<div
    class="card drawer"
    role="group"
    aria-label="Code in this experiment"
    tabindex="-1"
    ${ref(focus)}
  >
    <h2>This experiment holds code</h2>
    <p>It has not run. Code can use your network and your processor, so run it only if you trust it.</p>
    ${consent.code.map(shown)}
    <div class="row">
      <button class="primary" @click=${() => consent.answer(true)}>Run this code</button>
      <button @click=${() => consent.answer(false)}>Open without it</button>
      <button @click=${() => consent.answer(undefined)}>Cancel</button>
    </div>
  </div>`;
}
