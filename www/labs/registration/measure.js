// The measure that the racers descend: the joint histogram behind it, its profile along one shift, and its fall.

import { html, nothing } from "lit";
import { drawPicture, drawing } from "../../ui/draw/canvas.js";
import { chart } from "../../ui/draw/chart.js";
import { note } from "../../ui/draw/marks.js";
import { lookOf } from "../../ui/draw/palette.js";
import { scoreChart } from "../../ui/views/curves.js";

/** @type {Record<string, string>} What each measure is called, as a number to minimize. */
const NAMES = {
  correlation: "1 − correlation",
  meanSquares: "Mean squared difference",
  mutualInformation: "− mutual information",
};

/** @param {import("../../ui/app.js").Race} race */
export function measure(race) {
  const { setup, config, frame, labels, theme, racer, player } = race;
  const { measure: view } = /** @type {import("#wasm").RegistrationView} */ (frame.view);
  if (!view) return nothing;
  const { measure: key, truth } = /** @type {{ measure: string, truth?: number[] | null }} */ (
    config.problem
  );
  const name = NAMES[key];
  const [shift] = frame.runs[racer].params;
  const { x, y } = view.profile;
  const nearest = x.map((at) => Math.abs(at - shift));
  /** @type {(area: import("../../ui/draw/plot.js").Area) => import("../../ui/draw/marks.js").Marks} */
  const markTruth = ({ x, height }) =>
    truth && [
      { path: `M${x(truth[0])} 0V${height}`, stroke: theme.muted, dash: [3, 3] },
      note("truth", [x(truth[0]) + 4, 8], theme.muted),
    ];
  const profile = chart(`${name}, against one shift`, [frame, theme], () => ({
    theme,
    series: [
      { label: "", look: lookOf(theme, racer), x, y, markerAt: nearest.indexOf(Math.min(...nearest)) },
    ],
    xLabel: "Shift in x, in pixels",
    xRange: [x[0], x[x.length - 1]],
    isLinear: true,
    more: markTruth,
  }));
  const fall = chart(`${name}, over the run`, [frame, theme], () => ({
    theme,
    series: view.curves.map((curve, racer) => ({
      ...curve,
      label: labels[racer],
      look: lookOf(theme, racer),
    })),
    xLabel: "Iterations",
    xRange: [
      0,
      config.clock === "iteration"
        ? player.length
        : Math.max(1, ...frame.runs.map(({ iteration }) => iteration)),
    ],
    isLinear: true,
  }));
  /** @type {import("../../ui/draw/canvas.js").Draw} */
  const drawHistogram = (context, width, height) => {
    const place = drawPicture(context, view.histogram, width, height);
    const [left, top] = place([-0.5, -0.5]);
    const [right, bottom] = place([view.histogram.width - 0.5, view.histogram.height - 0.5]);
    Object.assign(context, { strokeStyle: theme.edge }).strokeRect(
      left + 0.5,
      top + 0.5,
      right - left - 1,
      bottom - top - 1,
    );
  };
  return html`<div class="measures">
    <figure class="chart">
      <figcaption>
        <span>Joint histogram, for <b>${labels[racer]}</b></span>
      </figcaption>
      <div class="plot">
        <canvas
          role="img"
          aria-label="The joint histogram of the two images' greys"
          ${drawing([view, theme], drawHistogram)}
        ></canvas>
      </div>
      <small>Across: the fixed image's grey. Up: the moving one's.</small>
    </figure>
    ${profile}${view.curves.length > 0 ? fall : nothing}${scoreChart(race, setup.primaryScore)}
  </div>`;
}
