// The pictures of a CRF race: the data, what each trainer makes of one image, and its weights.

import { html, nothing } from "lit";
import { lookOf } from "../../ui/draw/palette.js";
import { numberBox } from "../../ui/views/field.js";
import { number } from "../../ui/words.js";
import { choices, pictureCanvas, select, swatch, table } from "../../ui/views/parts.js";

const LAYERS = [
  ["marginals", "Marginals"],
  ["labels", "Labels"],
  ["errors", "Errors"],
];
const READING = {
  marginals: "Each pixel's colour is how sure the trainer is of its label.",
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
    return [html`${swatch(look)}${labels[racer]}`, ...params.map(cell)];
  });
  return table("Weights", ["Weights", ...setup.about.params], rows);
}

/** @param {import("../../ui/app.js").Race} race */
export function crfStage(race) {
  const { app, setup, frame, labels, theme, isLesson } = race;
  const scene = /** @type {import("#wasm").CrfScene} */ (setup.scene);
  const view = /** @type {import("#wasm").CrfView} */ (frame.view);
  const { layer, decoder } = race.view;
  const count = scene.training + scene.heldOut;
  const pick = (/** @type {unknown} */ image) =>
    app.choose({ view: { image: Math.max(0, Math.min(count, Math.round(Number(image)) || 1) - 1) } });
  const tile = (/** @type {import("#wasm").CrfTile} */ { picture, note }, /** @type {number} */ racer) =>
    html`<figure>
      <figcaption>${swatch(lookOf(theme, racer))}<b>${labels[racer]}</b></figcaption>
      ${picture ? pictureCanvas(picture, `${labels[racer]}'s ${layer} on this image: ${note}`) : nothing}
      <small>${note}</small>
    </figure>`;
  return html`<div class="crf">
    <div class="row">
      <div class="inputs" role="group" aria-label="The first noisy images">
        ${scene.inputs.map(
          (picture, image) =>
            html`<button aria-pressed=${image === view.image} @click=${() => app.choose({ view: { image } })}>
              ${pictureCanvas(picture, `Image ${image + 1}`)}
            </button>`,
        )}
      </div>
      <label class="inline">Image ${numberBox("Image", view.image + 1, pick)} of ${number(count)}</label>
      ${
        app.shows("data")
          ? html`<button
              class="end"
              data-drawer="data"
              aria-expanded=${app.choices.drawer === "data"}
              @click=${() => app.toggleDrawer("data")}
            >
              Your own data
            </button>`
          : nothing
      }
    </div>
    <div class="tiles ${view.tiles.length > 4 ? "many" : view.tiles.length > 2 ? "several" : ""}">
      <figure>
        <figcaption>Noisy input</figcaption>
        ${pictureCanvas(view.observed, `Noisy image ${view.image + 1}`)}
        <small>${view.image < scene.training ? "trained on" : "held out"}</small>
      </figure>
      <figure>
        <figcaption>True labels</figcaption>
        ${pictureCanvas(view.truth, "The true labels")}
      </figure>
      ${view.tiles.map(tile)}
    </div>
    <div class="row">
      ${choices("What the trainers show", LAYERS, layer, (layer) => app.choose({ view: { layer } }))}
      ${
        layer === "marginals"
          ? nothing
          : select(
              "Decoder",
              scene.decoders.map(({ key, label }) => [key, label]),
              decoder,
              (decoder) => app.choose({ view: { decoder } }),
            )
      }
      <small>${READING[/** @type {keyof typeof READING} */ (layer)]}</small>
    </div>
    ${isLesson ? nothing : weights(race)}
  </div>`;
}
