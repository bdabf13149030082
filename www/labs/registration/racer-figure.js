// One racer's own picture, under its name and how it stands.

import { html, nothing } from "lit";
import { drawing } from "../../ui/draw/canvas.js";
import { lookOf } from "../../ui/draw/palette.js";
import { swatch } from "../../ui/views/parts.js";

/**
 * @param {import("../../ui/app.js").Race} race
 * @param {number} racer
 * @param {object} parts
 * @param {string} parts.standing
 * @param {string} parts.description What a screen reader says of the picture.
 * @param {import("../../ui/draw/canvas.js").Draw} parts.draw
 * @param {unknown} [parts.source] What `draw` reads beside the frame and the theme.
 * @param {unknown} [parts.overlay]
 */
export function racerFigure(
  { frame, labels, theme },
  racer,
  { standing, description, draw, source, overlay },
) {
  return html`<figure class="chart">
    <figcaption>
      <span>${swatch(lookOf(theme, racer))}<b>${labels[racer]}</b></span
      ><span>${standing}</span>
    </figcaption>
    <div class="plot">
      <canvas role="img" aria-label=${description} ${drawing([frame, theme, source], draw)}></canvas>
      ${overlay ?? nothing}
    </div>
  </figure>`;
}
