// The reader's own CRF data: paint a shape or load images with masks, then label a new image.

import { html, nothing } from "lit";
import { drawing } from "../../ui/draw/canvas.js";
import { ARROWS, pointerShare } from "../../ui/draw/pointer.js";
import { SIDE, TrainingData } from "./training-data.js";
import { exported } from "../../ui/views/exported.js";
import { alert, filePicker, pictureCanvas } from "../../ui/views/parts.js";

/** @import { Race } from "../../ui/app.js" */

const BRUSHES = 4;

/** @param {number[]} colour */
const chip = (colour) =>
  html`<svg class="chip" viewBox="0 0 1 1" aria-hidden="true">
    <path d="M0 0h1v1H0z" fill="rgb(${colour})" />
  </svg>`;

/**
 * @param {import("./training-data.js").TrainingData} data
 * @param {number[][]} colours
 */
function painter(data, colours) {
  const { shape, cursor, brush } = data;
  const cell = (/** @type {PointerEvent} */ event) => pointerShare(event).map((share) => share * SIDE);
  const press = (/** @type {PointerEvent} */ event) => {
    /** @type {Element} */ (event.target).setPointerCapture(event.pointerId);
    for (const isDown of [false, true]) data.moveBrush(cell(event), isDown);
  };
  const type = (/** @type {KeyboardEvent} */ event) => {
    const move = event.key === " " ? [0, 0] : ARROWS[event.key];
    if (!move) return;
    event.preventDefault();
    data.moveBrush(
      cursor.map((at, axis) => at + move[axis]),
      event.shiftKey || event.key === " ",
    );
  };
  /** @type {import("../../ui/draw/canvas.js").Draw} */
  const draw = (context, width) => {
    const size = width / SIDE;
    shape.forEach((label, at) => {
      context.fillStyle = `rgb(${colours[label]})`;
      context.fillRect((at % SIDE) * size, Math.floor(at / SIDE) * size, size + 1, size + 1);
    });
    Object.assign(context, { strokeStyle: "#d6336c" }).strokeRect(
      (cursor[0] - 1) * size,
      (cursor[1] - 1) * size,
      3 * size,
      3 * size,
    );
  };
  const painted = shape.filter((label) => label !== 1).length;
  const brushButton = (/** @type {number[]} */ colour, /** @type {number} */ label) =>
    html`<button
      aria-label="Brush for label ${label}"
      aria-pressed=${label === brush}
      @click=${() => data.choose({ brush: label })}
    >
      ${chip(colour)}
    </button>`;
  return html`<h3>Paint a shape</h3>
    <canvas
      class="square painter"
      role="img"
      tabindex="0"
      aria-label="Your shape, with ${painted} pixels painted. The brush is at ${cursor.join(", ")}."
      @pointerdown=${press}
      @pointermove=${(/** @type {PointerEvent} */ event) => event.buttons && data.moveBrush(cell(event), true)}
      @keydown=${type}
      ${drawing([shape, cursor], draw)}
    ></canvas>
    <small>Drag to paint, or move with the arrow keys and paint with Space or Shift.</small>
    <div class="row">
      <div class="choices" role="group" aria-label="Brushes">
        ${colours.slice(0, BRUSHES).map(brushButton)}
      </div>
      <button @click=${() => data.choose({ shape: shape.map(() => 1) })}>Clear</button>
      <button class="primary" @click=${() => data.useShape()}>Train on it</button>
    </div>`;
}

/**
 * @param {import("./training-data.js").TrainingData} data
 * @param {number[][]} colours
 */
function loader(data, colours) {
  const picker = (/** @type {"images" | "masks"} */ role) => {
    const files = data.files[role];
    return html`<div class="row">
      ${filePicker(`Pick ${role}`, (files) => data.pick(role, files), { multiple: true })}<small
        >${files.length === 1 ? files[0].name : `${files.length} files`}</small
      >
    </div>`;
  };
  const value = (/** @type {number[]} */ [red, green, blue, opacity]) =>
    opacity === 0 ? "transparent" : red === green && green === blue ? red : `${red}, ${green}, ${blue}`;
  return html`<h3>Or load images and their masks</h3>
    <small
      >A mask has one value for each label, up to 8. Name it after its image, as in cell1.png and
      cell1_mask.png. Nothing leaves your browser.</small
    >
    ${picker("images")}${picker("masks")}
    ${data.palette?.map(
      (colour, label) =>
        html`<small>${chip(colours[label])} Label ${label} is ${value(colour)} in the masks</small>`,
    )}`;
}

/** @param {Race} race */
function labeller({ app, racer, labels }) {
  const [data, { exporter }] = [app.part(TrainingData), app];
  const { labelled } = data;
  const save = () =>
    labelled &&
    exporter.save(`${labelled.name.replace(/\.[^.]*$/, "")}-labels.${labelled.extension}`, labelled.blob);
  return html`<h3>Then label a new image</h3>
    <small>It uses the weights that ${labels[racer]} has now.</small>
    <div class="row">
      ${filePicker("Pick a new image", ([file]) => data.label(file))}
      ${labelled ? html`<button @click=${save}>Save the labels</button>` : nothing}
    </div>
    ${
      labelled
        ? html`<div class="pair">
            ${pictureCanvas(labelled.observed, labelled.name)}
            ${pictureCanvas(labelled.picture, `The labels of ${labelled.name}`)}
          </div>`
        : nothing
    }`;
}

/** @param {Race} race */
export function ownData(race) {
  const [data, { exporter }] = [race.app.part(TrainingData), race.app];
  const { colours } = /** @type {import("#wasm").CrfScene} */ (race.setup.scene);
  return html`<div class="columns">
      ${[painter(data, colours), loader(data, colours), labeller(race)].map(
        (part) => html`<div class="stack">${part}</div>`,
      )}
    </div>
    ${
      data.isBusy ? html`<progress class="thin" aria-label="Working"></progress>` : nothing
    }${alert(data.error)}${exported(exporter)}`;
}
