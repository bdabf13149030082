// The map of step size against momentum: which pairs settle, as measured, under the edge that theory predicts.

import { html, nothing } from "lit";
import { marker, note, overArea } from "../../ui/draw/marks.js";
import { lookOf } from "../../ui/draw/palette.js";
import { plot } from "../../ui/draw/plot.js";
import { Job } from "../../ui/state/job.js";
import { pointPicker } from "../../ui/views/point-picker.js";

/** @import { Area, Point } from "../../ui/draw/plot.js" */

/** @extends {Job<import("#wasm").StabilityMap | null>} */
class Stability extends Job {}

/** @param {import("../../ui/app.js").Race} race */
export function stabilityMap({ app, config, theme }) {
  const racer = config.optimizers.findIndex(({ kind }) => kind === "momentum" || kind === "nesterov");
  if (racer < 0) return nothing;
  const { kind, stepSize, momentum } = /** @type {{ kind: string, stepSize: number, momentum: number }} */ (
    config.optimizers[racer]
  );
  const { shape, condition, formula, parameters, constraints, set } = /** @type {Record<string, unknown>} */ (
    config.problem
  );
  const job = app.job(Stability);
  job.ensure([kind, shape, condition, formula, JSON.stringify([parameters, constraints, set])], async () => {
    const scene = await app.runner.call((session) => session.scene({ stabilityOf: kind }));
    return /** @type {import("#wasm").SurfaceScene} */ (scene).stability;
  });
  const map = job.newest;
  if (map === null) return nothing;
  if (!map) return html`<p class="empty"></p>`;

  const regions = (/** @type {Area} */ area) => {
    const { levels } = map.measured;
    const region = { matrix: overArea(area), hasHoles: true };
    return [
      { ...region, path: "M0 0h1v1H0z", fill: theme.danger, fillOpacity: 0.16 },
      { ...region, path: levels[0].path, fill: theme.card },
      levels.map(({ path }) => ({ ...region, path, fill: theme.good, fillOpacity: 0.13 })),
    ];
  };
  const backdrop = { inputs: [map], draw: regions };
  const draw = (/** @type {Area} */ { x, y, width, height }) => {
    const edge = map.predicted.map(([step, momentum]) => /** @type {Point} */ ([x(step), y(momentum)]));
    return [
      { points: edge, stroke: theme.ink, width: 2 * theme.scale, dash: [7, 5] },
      note("blows up", [width - 8, height - 16 * theme.scale], theme.danger, "end"),
      note("settles", [8, height - 16 * theme.scale], theme.good),
      note("theory's edge", [edge[4][0] + 10, edge[4][1]], theme.ink),
      marker([x(stepSize), y(momentum)], lookOf(theme, racer), theme, 1.8),
    ];
  };
  /** @type {(point: Point, gesture: object) => unknown} */
  const commit = ([stepSize, momentum], gesture) =>
    app.set({ stepSize, momentum }, { gesture, racers: [racer] });
  const interact = (/** @type {Area} */ area) =>
    app.canSet("stepSize", racer) && app.canSet("momentum", racer)
      ? pointPicker("The pair of step size and momentum", area, [stepSize, momentum], commit)
      : nothing;
  const [x, y] = ["Step size η", "Momentum β"].map((label, axis) => ({ label, range: map.ranges[axis] }));
  return html`<figure class="chart stability">
    <figcaption>Stronger green settles faster. Click anywhere.</figcaption>
    ${plot("A map of which step sizes and momenta settle", [map, stepSize, momentum, theme], () => ({ theme, x, y, backdrop, draw, interact }))}
  </figure>`;
}
