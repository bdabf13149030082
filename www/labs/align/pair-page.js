// The aligner with two images: their files, the verdict, and the viewer.

import { html, nothing } from "lit";
import { filesOf } from "../../ui/host/dropped.js";
import { alert, filePicker, pictureCanvas } from "../../ui/views/parts.js";
import { guidance } from "./guidance.js";
import { landmarksCard } from "./landmarks.js";
import { samples, status } from "./parts.js";
import { setStack } from "./state.js";
import { verdict } from "./verdict.js";
import { viewer } from "./viewer.js";
import { Viewport } from "./viewport.js";

/** @import { Aligner } from "./aligner.js" */
/** @import { Facts } from "./pair-service.js" */

const ROLES = [
  ["fixed", "It stays as it is."],
  ["moving", "It is moved onto the fixed one."],
];

/**
 * @param {Aligner} aligner
 * @param {number} side
 * @param {Facts | undefined} facts
 */
function slot(aligner, side, facts) {
  const [role, help] = ROLES[side];
  const file = aligner.state.pair[side];
  const drop = (/** @type {DragEvent} */ event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    const files = filesOf(event.dataTransfer);
    aligner.app.attempt(async () => aligner.take(await files, side));
  };
  const about = (/** @type {Facts} */ { name, width, height, bands, isColour, isMap, bitDepth }) =>
    html`<b>${name}</b><br />${width} × ${height},
      ${isColour ? "colour" : bands > 1 ? `${bands} bands` : "grey"},
      ${bitDepth}-bit${isMap ? ", georeferenced" : ""}`;
  const pages =
    file && facts?.pageCount
      ? html`<div class="row">
          <small
            >This is the first of its ${facts.pageCount}
            pages.${side === 1 ? " All are saved with its motion." : ""}</small
          >
          <button @click=${() => aligner.app.edit(setStack([file]))}>Align its pages</button>
        </div>`
      : nothing;
  return html`<div class="slot" @drop=${drop}>
    ${facts ? pictureCanvas(facts.thumbnail, `The ${role} image, ${facts.name}`) : html`<p class="square empty">${file ? "Reading…" : "Drop here"}</p>`}
    <div class="stack">
      ${filePicker(`Pick the ${role} image`, (files) => aligner.take(files, side), { multiple: true })}
      <small>${facts ? about(facts) : help}</small>${pages}
    </div>
  </div>`;
}

/** @param {Aligner} aligner */
function welcome(aligner) {
  return html`<div class="empty welcome">
    <p>Drop, paste or pick two images: PNG, JPEG, TIFF, WebP, GIF or BMP.</p>
    <p>For a movie, give a TIFF with many pages, a folder, or three files or more.</p>
    ${filePicker("Pick a movie or many images", (files) => aligner.take(files), { multiple: true })}
    <p>Or try a sample:</p>
    ${samples(aligner)}
  </div>`;
}

/**
 * The side card, and then the main one.
 * @param {Aligner} aligner
 * @param {import("../../ui/draw/palette.js").Theme} theme
 */
export function pairCards(aligner, theme) {
  const { app, state } = aligner;
  const { facts, error } = aligner.facts();
  const slots = html`${facts.map((one, side) => slot(aligner, side, one))}${alert(error)}`;
  const [fixed, moving] = facts;
  if (!fixed || !moving) return [html`${slots}${status(aligner)}`, welcome(aligner)];

  const viewport = app.part(Viewport);
  viewport.follow(state.pair, fixed);
  const search = aligner.search();
  const { found } = search;
  const hasNoMatch = found?.result.status === "no-match";
  const isGuided = hasNoMatch || state.model !== "auto" || state.start || state.regions[0] || viewport.tool;
  const side = html`${slots}
    <div class="row"><button @click=${() => aligner.swap()}>Swap</button></div>
    ${status(aligner, search, Boolean(found))}${found ? verdict(aligner, found) : nothing}
    <details ?open=${Boolean(isGuided)}>
      <summary>Guide the search</summary>
      <div class="stack">${guidance(aligner, [fixed, moving], found?.result)}</div>
    </details>
    <details>
      <summary>Samples</summary>
      ${samples(aligner)}
    </details>`;
  if (viewport.tool === "landmarks") return [side, landmarksCard(aligner, [fixed, moving])];
  const waiting = html`<div class="empty welcome">
    <p>${search.isRunning ? "Looking for the motion…" : "The images are not aligned."}</p>
  </div>`;
  return [side, found || (viewport.tool && !search.isRunning) ? viewer(app, fixed, found, theme) : waiting];
}
