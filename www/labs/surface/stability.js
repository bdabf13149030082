// The map of step size against momentum: which pairs settle, as measured, under the edge that theory predicts.

import { html, nothing, svg } from "lit";
import { marker, note, pathOf } from "../../ui/draw/marks.js";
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
  const { shape, condition, formula } = /** @type {Record<string, unknown>} */ (config.problem);
  const job = app.job(Stability);
  job.ensure([kind, shape, condition, formula], async () => {
    const scene = await app.runner.call((session) => session.scene({ stabilityOf: kind }));
    return /** @type {import("#wasm").SurfaceScene} */ (scene).stability;
  });
  const map = job.newest;
  if (map === null) return nothing;
  if (!map) return html`<p class="empty"></p>`;

  const draw = (/** @type {Area} */ { x, y, width, height }) => {
    const [settles, ...faster] = map.measured.levels;
    const edge = map.predicted.map(([step, momentum]) => /** @type {Point} */ ([x(step), y(momentum)]));
    return svg`<rect width=${width} height=${height} fill=${theme.danger} opacity="0.16" />
      <g transform="matrix(${width} 0 0 ${-height} 0 ${height})" fill-rule="evenodd">
        <path d=${settles.path} fill=${theme.card} />
        ${[settles, ...faster].map(({ path }) => svg`<path d=${path} fill=${theme.good} opacity="0.13" />`)}
      </g>
      <path d=${pathOf(edge)} stroke=${theme.ink} stroke-width=${2 * theme.scale} stroke-dasharray="7 5" />
      ${note("blows up", [width - 8, height - 16 * theme.scale], theme.danger, theme, "end")}
      ${note("settles", [8, height - 16 * theme.scale], theme.good, theme)}
      ${note("theory's edge", [edge[4][0] + 10, edge[4][1]], theme.ink, theme)}
      ${marker([x(stepSize), y(momentum)], lookOf(theme, racer), theme, 1.8)}`;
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
    ${plot("A map of which step sizes and momenta settle", [map, stepSize, momentum, theme], () => ({ theme, x, y, draw, interact }))}
  </figure>`;
}
