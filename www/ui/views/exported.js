// What was just copied or saved, with the content itself where the host may have blocked that.

import { html, nothing } from "lit";

/** @param {Pick<import("../state/exporter.js").Exporter, "offer">} exporter */
export function exported({ offer }) {
  const selectAll = (/** @type {Event} */ { target }) => /** @type {HTMLTextAreaElement} */ (target).select();
  return html`<div class="exported ${offer ? "" : "unseen"}">
    <p role="status">${offer?.message}</p>
    ${
      offer?.text === undefined
        ? nothing
        : html`<textarea
            readonly
            aria-label="To copy by hand"
            rows="4"
            .value=${offer.text}
            @focus=${selectAll}
          ></textarea>`
    }
    ${offer?.picture ? html`<img src=${offer.picture} alt="The picture, to copy or save by hand" />` : nothing}
    ${offer?.name ? html`<a href=${offer.url ?? ""} download=${offer.name}>${offer.name}</a>` : nothing}
  </div>`;
}
