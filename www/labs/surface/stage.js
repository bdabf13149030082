// The contour map of a surface, with every racer's path from a start that can be dragged.

import { html, nothing, svg } from "lit";
import { note } from "../../ui/draw/marks.js";
import { contours, paths, stepArrows } from "../../ui/draw/paths.js";
import { plot } from "../../ui/draw/plot.js";
import { pointPicker } from "../../ui/views/point-picker.js";
import { key } from "../../ui/views/racers.js";
import { number } from "../../ui/words.js";
import { stabilityMap } from "./stability.js";

/** @import { Race } from "../../ui/app.js" */
/** @import { Area, Point } from "../../ui/draw/plot.js" */

/** @param {Race} race */
function map(race) {
  const { app, setup, config, frame, labels, theme, racer } = race;
  const { map, ranges, minima } = /** @type {import("#wasm").SurfaceScene} */ (setup.scene);
  const start = /** @type {Point} */ (/** @type {{ start: unknown }} */ (config.problem).start);
  const canMove = app.canSet("start");
  const draw = (/** @type {Area} */ area) => {
    const { x, y } = area;
    const size = 6 * theme.scale;
    const cross = (/** @type {Point} */ [u, v]) =>
      `M${x(u) - size} ${y(v) - size}l${2 * size} ${2 * size}m0 ${-2 * size}l${-2 * size} ${2 * size}`;
    const [now, from] = [frame.runs[racer].params, /** @type {Point} */ ([x(start[0]), y(start[1])])];
    return [
      contours(map, area, theme),
      svg`<path d=${minima.map(cross).join("")} stroke=${theme.ink} stroke-width=${2 * theme.scale} />`,
      paths(race, area, [0, 1]),
      svg`<circle cx=${from[0]} cy=${from[1]} r=${11 * theme.scale} stroke=${theme.ink} stroke-width=${2 * theme.scale} fill=${theme.card} fill-opacity="0.4" />`,
      note(canMove ? "drag me" : "start", [from[0], from[1] - 21 * theme.scale], theme.ink, theme, "middle"),
      stepArrows(race, [x(now[0]), y(now[1])], ([across, up]) => [x(across) - x(0), y(up) - y(0)]),
    ];
  };
  const interact = (/** @type {Area} */ area) =>
    canMove
      ? pointPicker("The start", area, start, (start, gesture) => app.set({ start }, { gesture }))
      : nothing;
  const places = frame.runs.map(
    ({ params }, racer) => `${labels[racer]} is at ${params.map(number).join(", ")}`,
  );
  const [x, y] = ranges.map((range, axis) => ({ range, label: "xy"[axis] }));
  return html`<figure class="chart surface">
    <figcaption>Stronger blue is lower, × is the bottom, and each dot is one step.</figcaption>
    ${plot(`A contour map. ${places.join("; ")}`, [frame, theme, canMove], () => ({ theme, x, y, isMap: true, draw, interact }))}
  </figure>`;
}

/** @param {Race} race */
export function stage(race) {
  return html`<div class="side-by-side">
      ${race.view.stability ? stabilityMap(race) : nothing}${map(race)}
    </div>
    ${key(race)}`;
}
