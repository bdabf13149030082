// Square pictures that fill a stage: the data in one column, and each racer's answer beside them.

import { html, nothing } from "lit";
import { lookOf } from "../../ui/draw/palette.js";
import { pictureCanvas, swatch } from "../../ui/views/parts.js";

/** @typedef {{ picture: import("#wasm").Picture | null, note?: string }} Tile */

/** A square of one colour. @param {ArrayLike<number>} colour */
export const chip = (colour) =>
  html`<svg class="chip" viewBox="0 0 16 16" aria-hidden="true">
    <rect x="0.5" y="0.5" width="15" height="15" rx="3" fill="rgb(${colour})" stroke="#7d8798" />
  </svg>`;

/**
 * @param {import("../../ui/app.js").Race} race
 * @param {(Tile & { name: string })[]} data
 * @param {Tile[]} answers
 */
export function tiles({ labels, theme }, data, answers) {
  const figure = (
    /** @type {Tile} */ { picture, note = "" },
    name = "",
    /** @type {unknown} */ mark = nothing,
  ) =>
    html`<figure>
      <figcaption>${mark}<b>${name}</b></figcaption>
      ${picture ? pictureCanvas(picture, note ? `${name}: ${note}` : name) : nothing}
      <small>${note}</small>
    </figure>`;
  const columns = answers.length < 3 ? answers.length : Math.ceil(Math.sqrt(answers.length));
  // The data are as large as the answers, unless those are in one row.
  const share = answers.length > columns ? 1 / (columns + 1) : 1 / 4;
  return html`<div class="tiles" .style="--data-share: ${share}">
    <div>${data.map((tile) => figure(tile, tile.name))}</div>
    <div .style="--columns: ${columns}; --rows: ${Math.ceil(answers.length / columns)}">
      ${answers.map((tile, racer) => figure(tile, labels[racer], swatch(lookOf(theme, racer))))}
    </div>
  </div>`;
}
