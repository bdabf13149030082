// The pictures of a CRF race: the data, what each trainer makes of one image, and its weights.

import { html, nothing } from "lit";
import { lookOf } from "../../ui/draw/palette.js";
import { numberBox } from "../../ui/views/field.js";
import { number } from "../../ui/words.js";
import { choices, drawerButton, pictureCanvas, select, swatch, table } from "../../ui/views/parts.js";
import { tiles } from "./tiles.js";

const LAYERS = [
  ["marginals", "Probabilities"],
  ["labels", "Labels"],
  ["errors", "Errors"],
];
const READING = {
  marginals: "A pixel between two colours is one that the model is unsure of.",
  labels: "The labels that the decoder picks.",
  errors: "Red pixels are labelled wrongly.",
};

/** @param {import("../../ui/app.js").Race} race */
function weights({ setup, frame, labels, theme }) {
  const largest = Math.max(1, ...frame.runs.flatMap((run) => run.params.map(Math.abs)));
  const rows = frame.runs.map(({ params }, racer) => {
    const look = lookOf(theme, racer);
    const cell = (/** @type {number} */ weight) =>
      html`<span class="weight"
        >${weight.toFixed(2).replace("-", "−")}<svg
          viewBox="-1 0 2 1"
          preserveAspectRatio="none"
          aria-hidden="true"
        >
          <path d="M-1 .5h2" stroke=${theme.line} stroke-width="1" />
          <path d="M0 .5h${weight / largest}" stroke=${look.colour} stroke-width="1" /></svg
      ></span>`;
    return [html`${swatch(look)}${labels[racer]}`, ...setup.shownParams.map((at) => cell(params[at]))];
  });
  return table("Weights", ["Weights", ...setup.shownParams.map((at) => setup.about.params[at])], rows);
}

/** @param {import("../../ui/app.js").Race} race */
export function crfStage(race) {
  const { app, setup, frame, isLesson } = race;
  const scene = /** @type {import("#wasm").CrfScene} */ (setup.scene);
  const view = /** @type {import("#wasm").CrfView} */ (frame.view);
  const { layer, decoder } = race.view;
  const count = scene.training + scene.heldOut;
  const pick = (/** @type {unknown} */ image) =>
    app.choose({ view: { image: Math.max(0, Math.min(count, Math.round(Number(image)) || 1) - 1) } });
  const thumbnail = (/** @type {import("#wasm").Picture} */ picture, /** @type {number} */ image) =>
    html`<button aria-pressed=${image === view.image} @click=${() => app.choose({ view: { image } })}>
      ${pictureCanvas(picture, `Image ${image + 1}`)}
    </button>`;

  const data = [
    { name: "Input", picture: view.observed, note: view.image < scene.training ? "trained on" : "held out" },
    { name: "True labels", picture: view.truth },
  ];
  const decoders = scene.decoders.map(({ key, label }) => [key, label]);
  return html`<div class="row">
      <div class="inputs" role="group" aria-label="The first images">${scene.inputs.map(thumbnail)}</div>
      <label class="inline">Image ${numberBox("Image", view.image + 1, pick)} of ${number(count)}</label>
      ${app.shows("data") ? drawerButton(app, "data", "Your own data", "end") : nothing}
    </div>
    ${tiles(race, data, view.tiles)}
    <div class="row">
      ${choices("What the trainers show", LAYERS, layer, (layer) => app.choose({ view: { layer } }))}
      ${layer === "marginals" ? nothing : select("Decoder", decoders, decoder, (decoder) => app.choose({ view: { decoder } }))}
      <small>${READING[/** @type {keyof typeof READING} */ (layer)]}</small>
    </div>
    ${isLesson ? nothing : weights(race)}`;
}
