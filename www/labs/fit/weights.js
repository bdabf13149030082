// A racer's weights as bars, which shows those that have reached exactly 0.

import { html } from "lit";
import { circles } from "../../ui/draw/marks.js";
import { lookOf } from "../../ui/draw/palette.js";
import { plot } from "../../ui/draw/plot.js";

/** @import { Area, Point } from "../../ui/draw/plot.js" */

/** @param {import("../../ui/app.js").Race} race */
export function weightsFigure({ setup, frame, theme, racer, labels }) {
  const groups = setup.about.groups.filter(({ label }) => label.endsWith("weights"));
  const weightsOf = (/** @type {{ params: number[] }} */ { params }) =>
    groups.flatMap(({ start, count }) => params.slice(start, start + count));
  const weights = weightsOf(frame.runs[racer]);
  const zeros = [...weights.keys()].filter((at) => weights[at] === 0);
  // The axis grows in powers of four, so that the bars are seen to shrink.
  const largest = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
  const reach = 4 ** Math.ceil(Math.log2(largest || 1) / 2);
  const x = {
    label: "Weight's number",
    range: /** @type {Point} */ ([0.3, weights.length + 0.7]),
    format: (/** @type {number} */ at) => (Number.isInteger(at) ? String(at) : ""),
  };
  const y = { range: /** @type {Point} */ ([-reach, reach]) };
  const draw = (/** @type {Area} */ { x, y }) => {
    const { colour } = lookOf(theme, racer);
    const bars = weights.map((weight, at) =>
      weight === 0 ? "" : `M${x(at + 0.62)} ${y(0)}H${x(at + 1.38)}V${y(weight)}H${x(at + 0.62)}z`,
    );
    const radius = Math.min(3.5 * theme.scale, 0.4 * (x(1) - x(0)));
    return [
      { path: bars.join(""), fill: colour, stroke: colour },
      circles(
        zeros.map((at) => [x(at + 1), y(0)]),
        radius,
        { stroke: theme.ink, fill: theme.card },
      ),
    ];
  };
  return html`<figure class="chart fit-loss">
    <figcaption>
      The weights of ${labels[racer]}. ${zeros.length} of ${weights.length} are exactly 0 (rings).
    </figcaption>
    ${plot("A bar for each weight", [frame, theme, racer], () => ({ theme, x, y, draw }))}
  </figure>`;
}
