// Each racer's error along each eigenvector, with the step size as a line that can be dragged.

import { html, nothing } from "lit";
import { circles, line, note, stamps, startRing } from "../../ui/draw/marks.js";
import { lookOf } from "../../ui/draw/palette.js";
import { plot } from "../../ui/draw/plot.js";
import { pointPicker } from "../../ui/views/point-picker.js";
import { legend } from "../../ui/views/parts.js";

/** @import { QuadraticScene, QuadraticView } from "#wasm" */
/** @import { Area, Axis, Point } from "../../ui/draw/plot.js" */

/** The errors that show, as shares of the start's largest. A smaller one rests on the axis. */
const SHOWN_ERRORS = [1e-8, 100];
/** The axis reaches this many times past the spectrum, so that a step which is too long or too short can be tried. */
const PAST_SPECTRUM = 3;
/** These rules multiply an error by 1 − ηλ, or by a function of that. */
const PLAIN_RULES = ["sgd", "momentum", "nesterov", "proximal", "fista"];

/** @param {import("../../ui/app.js").Race} race */
export function stage(race) {
  const { app, setup, config, frame, theme, labels } = race;
  const { eigenvalues } = /** @type {QuadraticScene} */ (setup.scene);
  const { start, errors, measuredFrom } = /** @type {QuadraticView} */ (frame.view);
  const [least, most] = [Math.min(...eigenvalues), Math.max(...eigenvalues)];
  const isLog = least > 1e-12 * most && least > 0;
  const margin = 0.1 * (most - least) || 1;
  /** @type {Axis} */
  const x = {
    label: "Eigenvalue λ",
    isLog,
    range: isLog ? [least / 1.5, most * PAST_SPECTRUM] : [least - margin, most + margin],
  };
  const [floor, ceiling] = SHOWN_ERRORS.map((share) => share * (Math.max(...start) || 1));
  /** @type {Axis} */
  const y = { label: "Error", isLog: true, range: [floor / 2, ceiling * 2] };

  const racer =
    [race.racer, ...labels.keys()].find((racer) => PLAIN_RULES.includes(config.optimizers[racer].kind)) ?? -1;
  const step = config.optimizers[racer]?.stepSize;
  const canMove = step !== undefined && isLog && app.canSet("stepSize", racer);
  /** @type {Point} */
  const handle = [1 / (step ?? NaN), ceiling / 5];
  const draw = (/** @type {Area} */ area) => {
    const points = (/** @type {Float64Array} */ all) =>
      Array.from(
        all,
        (error, at) =>
          /** @type {Point} */ ([area.x(eigenvalues[at]), area.y(Math.min(ceiling, Math.max(floor, error)))]),
      ).sort((a, b) => a[0] - b[0]);
    const size = theme.scale * (eigenvalues.length > 60 ? 0.45 : 0.8);
    const racers = errors.map((all, racer) => {
      const look = lookOf(theme, racer);
      return [
        { ...line(points(all), look, theme.scale, Infinity), strokeOpacity: 0.5 },
        stamps(look.shape, points(all), size, { fill: look.colour }),
      ];
    });
    const [left, top] = [area.x(handle[0]), area.y(handle[1])];
    return [
      circles(points(start), 4 * size, { stroke: theme.muted }),
      racers,
      step !== undefined && [
        { path: `M${left} 0V${area.height}`, stroke: lookOf(theme, racer).colour, dash: [5, 5] },
        note("λ = 1/η", [left - 6, area.height - 48 * theme.scale], theme.ink, "end"),
        canMove && startRing([left, top], "drag me", theme),
      ],
    ];
  };
  /** @type {(point: Point, gesture: object) => unknown} */
  const commit = ([eigenvalue], gesture) =>
    app.set({ stepSize: Number((1 / eigenvalue).toPrecision(3)) }, { gesture, racers: [racer] });
  const interact = (/** @type {Area} */ area) =>
    canMove ? pointPicker(`One over the step size of ${labels[racer]}`, area, handle, commit) : nothing;
  return html`<figure class="chart surface">
      <figcaption>The error along each eigenvector, from ${measuredFrom}. Rings mark the start.</figcaption>
      ${plot("Each racer's error against the eigenvalue", [frame, theme, canMove, racer], () => ({ theme, x, y, draw, interact }))}
    </figure>
    ${legend(race)}`;
}
