// Marking the same places in both images, and the motion that fits them.

import { html, nothing } from "lit";

import { Job } from "../../ui/state/job.js";
import { numberBox } from "../../ui/views/field.js";
import { alert, choices, iconButton, pictureCanvas } from "../../ui/views/parts.js";
import { set, stateOf } from "./state.js";
import { Viewport } from "./viewport.js";

/** @import { Aligner } from "./aligner.js" */
/** @import { Facts, PairService } from "./pair-service.js" */

/** @extends {Job<Awaited<ReturnType<PairService["overviews"]>>>} */
class Overviews extends Job {}
/** @extends {Job<Awaited<ReturnType<PairService["fit"]>>>} */
class Fitting extends Job {}

const ROLES = ["fixed", "moving"];
const COLUMNS = ["Fixed x", "Fixed y", "Moving x", "Moving y"];
const ZOOMS = ["1", "2", "4"].map((zoom) => [zoom, `${zoom} ×`]);

/** What is not yet part of the document. */
class Marking {
  zoom = "1";
  /** @type {{ pair: unknown, side: number, point: number[] } | undefined} A point that waits for its partner. */
  pending;
}

/** @type {(change: (landmarks: number[][]) => number[][]) => import("../../ui/state/document.js").Action} */
const edit = (change) => (document) => set({ landmarks: change(stateOf(document).landmarks) })(document);

/**
 * One image with its landmarks. It scrolls when it is enlarged.
 * @param {Aligner} aligner
 * @param {number} side
 * @param {Facts} image
 * @param {Facts["thumbnail"]} picture
 */
function pane({ app, state: { pair, landmarks } }, side, { width, height }, picture) {
  const marking = app.part(Marking);
  const pending = marking.pending?.pair === pair ? marking.pending : undefined;
  const click = (/** @type {MouseEvent} */ { currentTarget, clientX, clientY }) => {
    const box = /** @type {HTMLElement} */ (currentTarget).getBoundingClientRect();
    const exact = [((clientX - box.left) / box.width) * width, ((clientY - box.top) / box.height) * height];
    const point = exact.map((at) => Number((at - 0.5).toFixed(1)));
    const partner = marking.pending?.pair === pair && marking.pending.side !== side && marking.pending.point;
    marking.pending = partner ? undefined : { pair, side, point };
    if (partner)
      app.edit(edit((all) => [...all, side === 0 ? [...point, ...partner] : [...partner, ...point]]));
    app.changed();
  };
  const points = landmarks.map((landmark) => landmark.slice(2 * side, 2 * side + 2));
  const marks = [...points, ...(pending?.side === side ? [pending.point] : [])].map(([x, y], index) => {
    const place = `left: ${(100 * (x + 0.5)) / width}%; top: ${(100 * (y + 0.5)) / height}%`;
    return html`<span class="landmark" .style=${place}><b>${index + 1}</b></span>`;
  });
  const size = `width: ${100 * Number(marking.zoom)}%; aspect-ratio: ${width} / ${height}`;
  return html`<figure>
    <figcaption>The ${ROLES[side]} image</figcaption>
    <div class="pane" tabindex="0" role="group" aria-label="Landmarks on the ${ROLES[side]} image">
      <div .style=${size} @click=${click}>${pictureCanvas(picture, `The ${ROLES[side]} image`)}${marks}</div>
    </div>
  </figure>`;
}

/**
 * The landmarks as numbers, which can also be typed.
 * @param {Aligner} aligner
 * @param {(number | null)[]} errors
 */
function table({ app, state: { landmarks } }, errors) {
  /** @type {(index: number, column: number) => (value: unknown) => any} */
  const change = (index, column) => (value) =>
    app.edit(
      edit((all) => {
        if (typeof value === "number" && Number.isFinite(value))
          return all.with(index, all[index].with(column, value));
        throw new Error(`${COLUMNS[column]} is ${value}, but must be a number.`);
      }),
    );
  const row = (/** @type {number[]} */ landmark, /** @type {number} */ index) =>
    html`<tr>
      <th scope="row">${index + 1}</th>
      ${landmark.map((value, column) => html`<td>${numberBox(`${COLUMNS[column]} of landmark ${index + 1}`, value, change(index, column))}</td>`)}
      <td>${errors[index]?.toFixed(1) ?? "–"}</td>
      <td>
        ${iconButton("close", `Remove landmark ${index + 1}`, () => app.edit(edit((all) => all.toSpliced(index, 1))))}
      </td>
    </tr>`;
  return html`<table class="landmarks" aria-label="Landmarks">
    <thead>
      <tr>
        <td></td>
        ${[...COLUMNS, "Error, px"].map((name) => html`<th scope="col">${name}</th>`)}
        <td></td>
      </tr>
    </thead>
    <tbody>
      ${landmarks.map(row)}
    </tbody>
  </table>`;
}

/**
 * @param {Aligner} aligner
 * @param {Facts[]} images
 */
export function landmarksCard(aligner, images) {
  const { app, helper, pair: files } = aligner;
  const { pair, landmarks, model } = aligner.state;
  const marking = app.part(Marking);
  const overviews = app
    .job(Overviews)
    .ensure([pair], () => helper.call((service) => service.pair("overviews", files)));
  const fitting = () => helper.call((service) => service.pair("fit", files, { model, landmarks }));
  const { result: fit, error } =
    landmarks.length > 0
      ? app.job(Fitting).ensure([pair, landmarks, model], fitting)
      : { result: undefined, error: "" };
  const use = (/** @type {boolean} */ isForced) => async () => {
    await app.edit(set({ start: fit?.matrix, startBend: isForced ? fit?.bend : null, isForced }));
    app.part(Viewport).choose({ tool: "" });
  };
  const centres = images.flatMap(({ width, height }) => [(width - 1) / 2, (height - 1) / 2]);
  const waiting = marking.pending?.pair === pair && ROLES[1 - marking.pending.side];
  return html`<div class="row">
      ${choices("Zoom", ZOOMS, marking.zoom, (zoom) => ((marking.zoom = zoom), app.changed()))}
      <small role="status"
        >${waiting ? `Now click the same place in the ${waiting} image.` : "Click a place that both images show, first in one and then in the other."}</small
      >
    </div>
    <div class="landmark-panes">
      ${images.map((image, side) => pane(aligner, side, image, overviews.result?.[side] ?? image.thumbnail))}
    </div>
    ${landmarks.length > 0 ? table(aligner, fit?.errors ?? []) : nothing}
    ${fit ? html`<small>The motion is ${fit.model === "translation" ? "a shift" : fit.model === "similarity" ? "a shift, turn and scale" : fit.model}. A landmark's error is how far off the others put it, so a slip stands out.</small>` : nothing}
    ${alert(error.replace("landmarks is", "You have marked").replace("but must be", "but need"))}
    <div class="row">
      <button class="primary" ?disabled=${!fit} @click=${use(false)}>Refine from here</button>
      <button ?disabled=${!fit} @click=${use(true)}>Use as marked</button>
      <button @click=${() => app.edit(edit((all) => [...all, centres]))}>Type a landmark</button>
    </div>`;
}
