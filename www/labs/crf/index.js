// Training a conditional random field to label the pixels of noisy images.

import { html, nothing } from "lit";
import { batchChart, closeUpBox, scoreChart } from "../../ui/views/curves.js";
import { pictureCanvas } from "../../ui/views/parts.js";
import { ownData } from "./own-data.js";
import { crfStage } from "./stage.js";
import { receive } from "./training-data.js";
import style from "./style.css";

/** The images of the next step's batch. @param {import("../../ui/app.js").Race} race */
function batch({ frame: { view, step } }) {
  const { drawn } = /** @type {import("#wasm").CrfView} */ (view);
  if (!step || drawn.length === 0) return nothing;
  return html`<div class="row">
    <div class="inputs">
      ${drawn.map((picture, at) => html`<span>${pictureCanvas(picture, `Image ${step.items[at] + 1}`)}</span>`)}
    </div>
    <small
      >This step draws
      ${step.items.length === 1 ? `image ${step.items[0] + 1}` : `${step.items.length} images`}.</small
    >
  </div>`;
}

/** The main score above the size of the growing batch. @param {import("../../ui/app.js").Race} race */
const growth = (race) => [
  scoreChart(race, race.setup.primaryScore, { aside: closeUpBox(race) }),
  batchChart(race, "Images in the growing batch"),
];

/** @type {import("../../ui/lab.js").Lab} */
export const crfLab = {
  key: "crf",
  style,
  stage: crfStage,
  view: { image: 0, layer: "marginals", decoder: "marginals" },
  controls: ["data", "imageCount", "noise", "heldOut"],
  subject: () => ["data"],
  // In the workbench the usual curves have room for the batch too.
  panels: { growth: { name: "Growing batch", render: growth, isOffered: ({ isLesson }) => isLesson } },
  drawers: { data: { title: "Your own data", render: ownData } },
  receive,
  inside: batch,
  hasOwnImages: ({ data }) => data instanceof Object && "observed" in data,
};
