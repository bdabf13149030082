// "Label my images": the image to paint on, with the labels, the training and the results at its side.

import { html, nothing } from "lit";
import { MOST_PAINTED_LABELS, UNLABELLED } from "#limits";
import { line } from "../../ui/draw/marks.js";
import { lookOf } from "../../ui/draw/palette.js";
import { plot } from "../../ui/draw/plot.js";
import { bound } from "../../ui/views/control.js";
import { exported } from "../../ui/views/exported.js";
import { alert, choices, filePicker, iconButton, select } from "../../ui/views/parts.js";
import { undoButtons } from "../../ui/views/transport.js";
import { chip } from "../crf/tiles.js";
import { ObjectBrush } from "../strokes/painter.js";
import { colourOf, imagePicture } from "./picture.js";
import { Labeller, summary } from "./labeller.js";
import { goToLeastSure, saveAreas, saveMasks, saveModel, saveStrokes } from "./results.js";
import { isPainted, nameOf, removeFile, startAfresh, update, updateEntry, withCount } from "./state.js";

/** @import { Theme } from "../../ui/draw/palette.js" */
/** @import { Entry } from "./state.js" */

const LAYERS = [
  ["labels", "Labels"],
  ["doubt", "Unsure"],
  ["image", "Image"],
];
/** Radii in CSS pixels. */
const SIZES = [
  [1, "Fine brush"],
  [4, "Medium brush"],
  [12, "Broad brush"],
];

/** @param {Labeller} labeller */
function pickers(labeller) {
  const take = (/** @type {File[]} */ files) => labeller.take(files);
  const accept = "image/*,.tif,.tiff,.model";
  return html`${filePicker("Choose images", take, { accept, multiple: true })}${filePicker("Choose a folder", take, { isFolder: true })}`;
}

/** @param {Labeller} labeller */
function task({ task }) {
  if (!task) return nothing;
  return html`<div class="row">
    <small role="status">${task.words}…</small>
    <progress aria-label="Progress" value=${task.done}></progress>
    <button @click=${task.cancel}>Cancel</button>
  </div>`;
}

/** @param {Labeller} labeller */
function cutOutButton({ app }) {
  const open = async (/** @type {Event} */ { currentTarget }) => {
    const page = /** @type {Element} */ (currentTarget).closest(".page");
    await app.attempt(() => app.navigation.openLesson("strokes"));
    // On a phone this button is far down the page.
    page?.scrollIntoView();
  };
  return html`<button @click=${open}>Cut out one object</button>`;
}

/** @param {Labeller} labeller */
function welcome(labeller) {
  const { model } = labeller.state;
  return html`<div class="card stack label-welcome">
    <h3>Drop images or a folder here</h3>
    <p>
      Paint a few strokes on one or two of them. A model learns from your strokes, and labels all the rest.
    </p>
    <div class="row">${pickers(labeller)}</div>
    ${task(labeller)}
    <small
      >${model ? `The model ${model.name} is ready for your images.` : "If you have masks, named as in cell1.png and cell1_mask.png, or a saved model, bring those too."}</small
    >
    <div class="row"><small>Only one photograph?</small>${cutOutButton(labeller)}</div>
  </div>`;
}

/**
 * @param {Labeller} labeller
 * @param {Entry} entry
 */
function imageList(labeller, entry) {
  const { entries } = labeller.state;
  const at = entries.indexOf(entry);
  const all = entries.map((one) => [
    one.id,
    nameOf(one) + (one.mask ? " (has a mask)" : isPainted(one) ? " (painted)" : ""),
  ]);
  const go = (/** @type {number} */ by) => () => labeller.choose(entries[at + by].id);
  return html`<div class="row label-images">
    ${iconButton("previous", "Previous image", go(-1), { isDisabled: at === 0 })}
    ${select("Image", all, entry.id, (id) => labeller.choose(id))}
    ${iconButton("next", "Next image", go(1), { isDisabled: at === entries.length - 1 })}
    <small>${at + 1} of ${entries.length}</small>
  </div>`;
}

/** @param {Labeller} labeller */
function brushes(labeller) {
  const { app, state, zoom } = labeller;
  const brush = app.part(ObjectBrush);
  // Undo may have taken away the brush's label.
  if (brush.label !== UNLABELLED) brush.label = Math.min(brush.label, state.names.length - 1);
  const pick = (/** @type {number} */ label) => ((zoom.isMoveTool = false), brush.choose(label));
  const button = (/** @type {unknown} */ face, /** @type {number} */ label) =>
    html`<button aria-pressed=${label === brush.label && !zoom.isMoveTool} @click=${() => pick(label)}>
      ${face}
    </button>`;
  const add = async () => {
    await app.edit(
      update(({ names }) => ({ names: withCount(names, Math.min(MOST_PAINTED_LABELS, names.length + 1)) })),
    );
    pick(labeller.state.names.length - 1);
  };
  return html`<div class="row">
    <div class="choices label-brushes" role="group" aria-label="Brushes">
      ${state.names.map((name, label) => button(html`${chip(colourOf(labeller, label))}<span>${name.trim() || `Label ${label}`}</span>`, label))}
      ${button("Eraser", UNLABELLED)}
    </div>
    ${state.names.length < MOST_PAINTED_LABELS ? html`<button @click=${add}>Add a label</button>` : nothing}
    ${select("Brush size", SIZES, labeller.radius, (radius) => ((labeller.radius = Number(radius)), app.changed()))}
  </div>`;
}

/** What to do next. @param {Labeller} labeller */
function advice({ learned, layer, state: { names, model, entries } }) {
  if (!learned) return entries.some(isPainted) ? "Learning…" : "Reading…";
  if (learned.isTraining) return "Learning…";
  if (learned.labels.length === 0 && model)
    return `Labelled by ${model.name}. Painting trains a new model in its place.`;
  if (learned.hasModel && layer === "doubt") return "Red shows where the model is unsure. Paint there.";
  if (learned.hasModel && model)
    return `Labelled by your paint, and not by ${model.name}. Clear the paint to use that.`;
  if (learned.hasModel) return "Paint where it is wrong or unsure, then save the masks.";
  if (learned.labels.length === 0) return `Paint a stroke of ${names[1]}, and then one of ${names[0]}.`;
  return `Now choose ${names[learned.labels[0] === 0 ? 1 : 0]} above, and paint some of that too.`;
}

/**
 * @param {Labeller} labeller
 * @param {Theme} theme
 */
function curve({ learned }, theme) {
  const points = learned?.curve ?? [];
  return plot("The loss as the model trains", [points, theme], () => ({
    theme,
    x: { range: [0, 100], label: "Training, %" },
    y: { range: [0, Math.max(0.1, ...points.map(({ loss }) => loss))], label: "Loss" },
    draw: ({ x, y, width }) =>
      line(
        points.map(({ done, loss }) => [x(100 * done), y(loss)]),
        lookOf(theme, 0),
        2,
        width,
      ),
  }));
}

/** @param {Labeller} labeller */
function nameFields(labeller) {
  const field = (/** @type {string} */ value, /** @type {number} */ label) => {
    /** @type {(name: string, how: { gesture?: object }) => unknown} */
    const commit = (name, how) =>
      labeller.app.edit(
        update(({ names }) => ({ names: names.with(label, name) })),
        how,
      );
    return html`<label class="row"
      >${chip(colourOf(labeller, label))}<input
        class="text"
        aria-label="Name of label ${label}"
        maxlength="60"
        ${bound({ value, commit, isLive: true })}
    /></label>`;
  };
  return html`<div class="label-names">${labeller.state.names.map(field)}</div>`;
}

/**
 * @param {Labeller} labeller
 * @param {Entry} entry
 * @param {Theme} theme
 */
function side(labeller, entry, theme) {
  const { app, learned, state } = labeller;
  const hasPaint = state.entries.some(isPainted);
  const hasModel = learned ? learned.hasModel || learned.isTraining : hasPaint;
  const button = (
    /** @type {string} */ words,
    /** @type {(labeller: Labeller) => unknown} */ act,
    isEnabled = hasModel,
  ) => html`<button ?disabled=${!isEnabled} @click=${() => act(labeller)}>${words}</button>`;
  const clear = () => app.edit(updateEntry(entry.id, () => ({ strokes: [], mask: undefined })));
  return html`<h3>Names</h3>
    ${nameFields(labeller)}
    <h3>Training</h3>
    <div class="label-curve">${curve(labeller, theme)}</div>
    <div class="row">${button("Go to the least sure image", goToLeastSure)}</div>
    <h3>Results</h3>
    <div class="row">
      <button class="primary" ?disabled=${!hasModel} @click=${() => saveMasks(labeller)}>
        Save the masks
      </button>
      <small>One ZIP file has a mask for every image, and also these three:</small>
    </div>
    <div class="row">
      ${button("Save the areas", saveAreas)}${button("Save the model", saveModel)}${button("Save the strokes", saveStrokes, hasPaint)}
    </div>
    ${task(labeller)} ${exported(app.exporter)}
    <h3>Images</h3>
    <div class="row">
      ${pickers(labeller)}${button("Clear this image's paint", clear, isPainted(entry))}
      ${button("Remove this file", () => app.edit(removeFile(entry)), true)}
      ${button("Start afresh", () => app.edit(startAfresh), true)}${cutOutButton(labeller)}
    </div>`;
}

/** @type {NonNullable<import("../../ui/lab.js").Lab["page"]>} */
export function page(app, theme) {
  const labeller = app.part(Labeller);
  const { entry } = labeller;
  const heading = html`<div class="row label-heading">
    <div>
      <h2>Label my images</h2>
      <p>Paint a little, and have the rest labelled. Your images never leave your browser.</p>
    </div>
    ${entry ? nothing : html`<div class="row end">${undoButtons(app)}</div>`}
  </div>`;
  if (!entry) return html`${heading}${welcome(labeller)}`;
  const { error } = labeller.learn();
  const setLayer = (/** @type {any} */ layer) => ((labeller.layer = layer), app.changed());
  return html`${heading}
    <div class="labeller">
      <div class="card stack">
        ${brushes(labeller)}
        <div class="row label-advice">
          ${error ? alert(summary([error.replace(/^./, (first) => first.toUpperCase())])) : html`<p role="status">${advice(labeller)}</p>`}
          <span class="row end">${undoButtons(app)}</span>
        </div>
        ${imagePicture(labeller, entry)}
        <div class="row">
          ${imageList(labeller, entry)} ${choices("What the picture shows", LAYERS, labeller.layer, setLayer)}
          <span class="row end">${labeller.zoom.buttons()}</span>
        </div>
      </div>
      <div class="card stack">${side(labeller, entry, theme)}</div>
    </div>`;
}
