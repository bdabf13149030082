// "Align my images": the two files, the verdict, and what can be done with it.

import { html, nothing } from "lit";
import { writeMatrix } from "./matrix-file.js";
import { SIX_RULES } from "../registration/racers.js";
import { number } from "../../ui/words.js";
import { Aligner } from "./aligner.js";
import { motionInWords } from "./words.js";
import { placementControls, viewer } from "./viewer.js";
import { exported } from "../../ui/views/exported.js";
import { alert, filePicker, pictureCanvas, select } from "../../ui/views/parts.js";

/** @import { App } from "../../ui/app.js" */

const MODELS = [
  ["translation", "Shift only"],
  ["rigid", "Shift and turn"],
  ["similarity", "Shift, turn and scale"],
  ["affine", "Also stretch and shear"],
  ["projective", "Also perspective"],
];

/** @type {[string, "satellite" | "twoDates" | "brain", number[]][]} */
const SAMPLES = [
  ["Satellite bands", "satellite", [14, -9, 118, 1.25]],
  ["Ten years apart", "twoDates", [-18, 12, -35, 1.1]],
  ["Two kinds of MRI", "brain", [10, 16, 52, 0.85]],
];

/** @type {Record<string, string>} */
const REASONS = {
  blank: "One of the images has almost no detail to go by.",
  unrelated: "No motion makes these two agree. They may show different things, or overlap too little.",
  ambiguous: "Several motions fit about equally well, as with a repeating pattern.",
  model: "They match, but not by this kind of motion. Try a freer one.",
};

/**
 * A listener that takes dropped or pasted files.
 * @param {Aligner} aligner
 * @param {number} [side]
 */
const receiver = (aligner, side) => (/** @type {DragEvent & ClipboardEvent} */ event) => {
  const files = [...((event.dataTransfer ?? event.clipboardData)?.files ?? [])];
  if (files.length === 0 || event.defaultPrevented) return;
  event.preventDefault();
  aligner.take(files, side);
};

/**
 * @param {Aligner} aligner
 * @param {number} side
 */
function slot(aligner, side) {
  const { facts } = aligner.sides[side] ?? {};
  const [role, help] = [
    ["fixed", "It stays as it is."],
    ["moving", "It is moved onto the fixed one."],
  ][side];
  return html`<div class="slot" @drop=${receiver(aligner, side)}>
    ${
      facts
        ? pictureCanvas(facts.thumbnail, `The ${role} image, ${facts.name}`)
        : html`<p class="square empty">Drop here</p>`
    }
    <div class="stack">
      ${filePicker(`Pick the ${role} image`, (files) => aligner.take(files, side), { multiple: true })}
      <small
        >${
          facts
            ? html`<b>${facts.name}</b><br />${facts.width} × ${facts.height},
                ${facts.channels > 2 ? "colour" : "grey"}, ${facts.bitDepth}-bit`
            : help
        }</small
      >
    </div>
  </div>`;
}

/** @param {App} app */
function verdict(app) {
  const [aligner, { exporter }] = [app.part(Aligner), app];
  const { result, model, task } = aligner;
  const images = aligner.sides.flatMap((side) => side?.facts ?? []);
  if (!result) return nothing;
  const stem = images[1].name.replace(/\.[^.]*$/, "");
  const saveImage = async () => {
    const file = await aligner.alignedFile();
    if (file) exporter.save(`${stem}-aligned.${file.extension}`, file.blob);
  };
  const saveMatrix = () =>
    exporter.save(
      `${stem}-matrix.json`,
      new Blob([writeMatrix(result, model, images)], { type: "application/json" }),
    );
  const race = async () => {
    const problem = await aligner.problem();
    const text =
      "Small grey copies of your pair, starting a few pixels from where they were left. The true motion is unknown, so the curves show the measure itself.";
    if (!problem) return;
    const lesson = {
      title: "Your two images",
      try: text,
      config: { problem, optimizers: SIX_RULES },
      length: 300,
    };
    app.open({ ...app.course.experimentOf(lesson), layout: "workbench", panels: app.experiment.panels });
  };
  const raceButton = html`<button ?disabled=${Boolean(task)} @click=${race}>
    Race optimizers on this pair
  </button>`;
  if (!result.matrix) {
    return html`<p class="verdict" role="status">
        <b class="warning">No match.</b> ${REASONS[result.reason]}
      </p>
      <small
        >If they do belong together, drag the moving image roughly into place, and refine from there.</small
      >
      ${placementControls(aligner)}
      <div class="row">
        <button class="primary" @click=${() => aligner.align({ isFromPlacement: true })}>
          Refine from here</button
        >${raceButton}
      </div>`;
  }
  return html`<p class="verdict" role="status">
      <b>Aligned</b>, with confidence ${result.confidence.toFixed(2)}. ${motionInWords(result.motion)}
    </p>
    <div class="row">
      <button class="primary" ?disabled=${Boolean(task)} @click=${saveImage}>Save aligned image</button>
      <button @click=${saveMatrix}>Save matrix</button>${raceButton}
    </div>
    ${exported(exporter)}
    <details>
      <summary>The matrix</summary>
      <pre>
${result.matrix
          .map((row) => row.map((entry) => String(Number(entry.toPrecision(6))).padStart(12)).join(""))
          .join("\n")}</pre>
      <small
        >It takes a fixed pixel (x, y, 1) to its place in the moving image: x right, y down, from the centre
        of the top-left pixel.</small
      >
    </details>`;
}

/**
 * @param {App} app
 * @param {import("../../ui/draw/palette.js").Theme} theme
 */
export function page(app, theme) {
  const aligner = app.part(Aligner);
  const { task, sides, result } = aligner;
  const hasBoth = sides.every(Boolean);
  aligner.refresh();
  const samples = html`<div class="row" role="group" aria-label="Samples">
    ${SAMPLES.map(
      ([label, images, truth]) =>
        html`<button @click=${() => aligner.trySample(images, truth)}>${label}</button>`,
    )}
  </div>`;
  const progress = html`<div class="row">
    <small role="status">${task?.words}…</small>
    ${
      task?.done === undefined
        ? html`<progress aria-label="Progress"></progress>`
        : html`<progress aria-label="Progress" value=${task.done}>${number(100 * task.done)}%</progress>`
    }
    <button @click=${() => aligner.cancel()}>Cancel</button>
  </div>`;
  return html`<div class="brief">
      <h2>Align my images</h2>
      <p>Two pictures of one thing, at any angle, size or contrast. They never leave your browser.</p>
    </div>
    <div
      class="align"
      @dragover=${(/** @type {Event} */ event) => event.preventDefault()}
      @drop=${receiver(aligner)}
      @paste=${receiver(aligner)}
    >
      <div class="card stack">
        ${slot(aligner, 0)}${slot(aligner, 1)}
        <div class="row">
          ${select("Kind of motion", MODELS, aligner.model, (model) => aligner.align({ model: /** @type {Aligner["model"]} */ (model) }))}
          <button ?disabled=${!hasBoth} @click=${() => aligner.swap()}>Swap</button>
          ${
            hasBoth && !result && !task
              ? html`<button class="primary" @click=${() => aligner.align()}>Align</button>`
              : nothing
          }
        </div>
        ${task ? progress : nothing}${alert(aligner.error)}${verdict(app)}
        ${
          result
            ? html`<details>
                <summary>Samples</summary>
                ${samples}
              </details>`
            : nothing
        }
      </div>
      <div class="card stack">
        ${
          result
            ? viewer(aligner, theme)
            : html`<div class="empty welcome">
                <p>Drop, paste or pick two images: PNG, JPEG, TIFF, WebP, GIF or BMP.</p>
                <p>Or try a sample:</p>
                ${samples}
              </div>`
        }
      </div>
    </div>`;
}
