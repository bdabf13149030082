// Whether the reader has scrolled down to a lesson's words, and the button that says that there are some.

import { html, nothing } from "lit";
import { guideOf } from "./brief.js";

/** @import { App } from "../app.js" */

export class Reading {
  isUnderWay = false;

  #observer;

  /** @param {App} app */
  constructor(app) {
    /** @type {IntersectionObserverCallback} */
    const note = (entries) => {
      this.isUnderWay = (entries.at(-1)?.boundingClientRect.top ?? 0) < 0;
      app.changed();
    };
    // The margin makes all that is below the window count as in it, so a jump over the threshold is seen too.
    this.#observer = new IntersectionObserver(note, { root: document, rootMargin: "0px 0px 100000px" });
  }

  /** @param {Element | undefined} threshold Reading is under way while this is above the window. */
  watch = (threshold) => {
    this.close();
    if (threshold) this.#observer.observe(threshold);
  };

  close() {
    this.#observer.disconnect();
    this.isUnderWay = false;
  }
}

/** @param {App} app */
export function readOn(app) {
  if (!guideOf(app)?.text && !app.lesson?.homework && !app.lesson?.assignment) return nothing;
  const scroll = (/** @type {Event} */ { target }) =>
    /** @type {Element} */ (target).closest(".lesson")?.querySelector(".below")?.scrollIntoView();
  return html`<button class="read-on" @click=${scroll}>Read on <span aria-hidden="true">↓</span></button>`;
}
