// The pictures of a race between splines: the bent image with a straight grid, and where each racer lays that grid.

import { html } from "lit";
import { drawLine, drawPicture, drawing } from "../../ui/draw/canvas.js";
import { THEMES, lookOf } from "../../ui/draw/palette.js";
import { scored } from "../../ui/words.js";
import { racerFigure } from "./racer-figure.js";

/** @import { RegistrationScene, RegistrationView } from "#wasm" */
/** @import { Point } from "../../ui/draw/plot.js" */

/** A line that reaches this many image widths away would be slow to draw, and could not be seen. */
const FURTHEST = 20;

/**
 * @param {ImageData} picture
 * @param {[lines: Point[][] | null, colour: string, width: number][]} grids
 * @returns {import("../../ui/draw/canvas.js").Draw}
 */
const withGrids = (picture, grids) => (context, width, height) => {
  const place = drawPicture(context, picture, width, height);
  // The picture is dimmed, so that the lines stand out.
  Object.assign(context, { fillStyle: "#0a0e1866", globalCompositeOperation: "source-atop" });
  context.fillRect(0, 0, width, height);
  context.globalCompositeOperation = "source-over";
  const isNear = (/** @type {Point[]} */ line) =>
    line.flat().every((at) => Math.abs(at) < FURTHEST * picture.width);
  for (const [lines, colour, thickness] of grids)
    for (const line of (lines ?? []).filter(isNear))
      drawLine(context, line.map(place), { colour }, thickness);
};

/** @param {import("../../ui/app.js").Race} race */
export function grids(race) {
  const { setup, frame, labels, latest, score, theme } = race;
  const { fixed, moving, grid, trueGrid } = /** @type {RegistrationScene} */ (setup.scene);
  const view = /** @type {RegistrationView} */ (frame.view);
  const pane = (/** @type {string} */ label, /** @type {number} */ racer) => {
    const look = lookOf(THEMES.dark, racer);
    const standing = scored(latest(racer), score);
    const draw = withGrids(moving, [
      [trueGrid, "#ffffff99", 3.5 * theme.scale],
      [view.grids[racer], look.colour, 1.6 * theme.scale],
    ]);
    const description = `${label}'s grid on the moving image. ${score.label}: ${standing}`;
    return racerFigure(race, racer, { standing, description, draw });
  };
  return html`<div class="grids" .style="--columns: ${Math.ceil(Math.sqrt(labels.length + 1))}">
      <figure class="chart">
        <figcaption>Fixed image</figcaption>
        <div class="plot">
          <canvas
            role="img"
            aria-label="The fixed image, under a straight grid"
            ${drawing([fixed, theme], withGrids(fixed, [[grid, "#ffffffcc", 1.6 * theme.scale]]))}
          ></canvas>
        </div>
      </figure>
      ${labels.map(pane)}
    </div>
    <small
      >Each racer bends the straight grid onto the moving image, until every cell holds what it holds in the
      fixed one.${trueGrid ? " White is the truth." : ""}</small
    >`;
}
