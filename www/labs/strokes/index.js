// Labelling a photograph from a few painted strokes.

import { html } from "lit";
import { drawPicture, drawing } from "../../ui/draw/canvas.js";
import { lookOf } from "../../ui/draw/palette.js";
import { scoreChart } from "../../ui/views/curves.js";
import { swatch } from "../../ui/views/parts.js";
import { openPhotograph } from "./actions.js";
import { strokesStage } from "./stage.js";
import style from "./style.css";

/**
 * What each racer has learnt of the colours, and its loss. A press on a racer shows its labels on the photograph.
 * @param {import("../../ui/app.js").Race} race
 */
function learned(race) {
  const { app, frame, labels, theme, racer: chosen, setup } = race;
  const { appearances } = /** @type {import("#wasm").StrokesView} */ (frame.view);
  if (appearances.length === 0)
    return html`<p class="empty">The trainers start once two labels are painted.</p>`;
  const figure = (/** @type {import("#wasm").Picture} */ picture, /** @type {number} */ racer) =>
    html`<figure class="chart">
      <figcaption>
        <span>${swatch(lookOf(theme, racer))}<b>${labels[racer]}</b></span>
      </figcaption>
      <div class="plot">
        <canvas
          role="img"
          aria-label="The label that ${labels[racer]} gives each pixel by its colour alone"
          ${drawing([picture], (context, width, height) => drawPicture(context, picture, width, height))}
        ></canvas>
      </div>
      <button
        class="cover"
        aria-label="Show the labels of ${labels[racer]}"
        aria-pressed=${racer === chosen}
        @click=${() => app.choose({ racer })}
      ></button>
    </figure>`;
  return html`<small>By colour alone. Press one to see its labels.</small>
    <div class="side-by-side appearances">${appearances.map(figure)}</div>
    ${scoreChart(race, setup.primaryScore)}`;
}

/** @type {import("../../ui/lab.js").Lab} */
export const strokesLab = {
  key: "strokes",
  name: "Strokes",
  style,
  stage: strokesStage,
  view: { layer: "labels" },
  controls: ["coupling", "nearness", "l2"],
  panels: { learned: { name: "Colours", render: learned } },
  receive: openPhotograph,
  hasOwnImages: ({ image }) => image instanceof Object,
};
