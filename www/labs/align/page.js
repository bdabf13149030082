// "Align my images": a pair or a stack, with its files and verdict at the side.

import { html } from "lit";
import { undoButtons } from "../../ui/views/transport.js";
import { Aligner } from "./aligner.js";
import { pairCards } from "./pair-page.js";
import { stackCards } from "./stack-page.js";

/** @type {NonNullable<import("../../ui/lab.js").Lab["page"]>} */
export function page(app, theme) {
  const aligner = app.part(Aligner);
  const { stack } = aligner.state;
  const cards = stack ? stackCards(aligner, stack, theme) : pairCards(aligner, theme);
  return html`<div class="row align-heading">
      <div>
        <h2>Align my images</h2>
        <p>Two pictures of one thing, or the frames of a movie. They never leave your browser.</p>
      </div>
      ${undoButtons(app)}
    </div>
    <div class="align">${cards.map((card) => html`<div class="card stack">${card}</div>`)}</div>`;
}
