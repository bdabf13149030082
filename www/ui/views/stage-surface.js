// The contour map of a surface, with every racer's path.

import { html } from "lit";
import { drawing, pointerShare } from "../draw/canvas.js";
import { drawPaths } from "../draw/paths.js";
import { setProblem } from "../state/edits.js";
import { number } from "../words.js";
import { ARROWS } from "./parts.js";

/** @param {import("../app.js").Race} race */
export function surfaceStage({ lab, player, setup, frame, labels, theme }) {
  const { map, ranges, minima } = /** @type {import("../../engine/pictures.js").SurfaceScene} */ (
    setup.scene
  );
  const start = /** @type {number[]} */ (setup.full.problem.start);
  const spans = ranges.map(([low, high]) => high - low);
  const moveStart = (/** @type {number[]} */ point) =>
    lab.edit((config) => setProblem(config, { start: point.map((at) => Number(at.toFixed(3))) }));
  const click = (/** @type {MouseEvent} */ event) => {
    const [across, down] = pointerShare(event);
    moveStart([ranges[0][0] + across * spans[0], ranges[1][1] - down * spans[1]]);
  };
  const press = (/** @type {KeyboardEvent} */ event) => {
    const [right, down] = ARROWS[event.key] ?? [];
    if (right === undefined) return;
    event.preventDefault();
    moveStart([start[0] + (right * spans[0]) / 40, start[1] - (down * spans[0]) / 40]);
  };
  const places = frame.runs.map(
    ({ params }, racer) => `${labels[racer]} is at ${params.map(number).join(", ")}`,
  );
  const draw = drawPaths({ picture: map, ranges, minima, axes: [0, 1] }, frame, player.view.racer, theme);
  return html`<figure class="surface">
    <figcaption>
      Stronger blue is lower, and × is the bottom. Click, or use the arrow keys, to move the start.
    </figcaption>
    <canvas
      class="map"
      role="img"
      tabindex="0"
      aria-label="A contour map. ${places.join("; ")}"
      @click=${click}
      @keydown=${press}
      ${drawing([frame, theme], draw)}
    ></canvas>
  </figure>`;
}
