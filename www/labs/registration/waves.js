// The wave image's correlation against distance, above the race's own curve.

import { html, nothing } from "lit";
import { chart } from "../../ui/draw/chart.js";
import { scoreChart } from "../../ui/views/curves.js";
import { table } from "../../ui/views/parts.js";
import { number } from "../../ui/words.js";

/** @param {import("../../ui/app.js").Race} race */
export function waves(race) {
  const { setup, theme, isLesson } = race;
  const rows = /** @type {import("#wasm").RegistrationScene} */ (setup.scene).correlations ?? [];
  const x = rows.map(({ lag }) => lag);
  const series = [
    {
      label: "Measured",
      look: { colour: theme.ink, dash: [], shape: "" },
      x,
      y: rows.map(({ measured }) => measured),
    },
    {
      label: "Theory",
      look: { colour: theme.good, dash: [6, 4], shape: "" },
      x,
      y: rows.map(({ theory }) => theory),
    },
  ];
  const asTable = () =>
    html`<details>
      <summary>As a table</summary>
      ${table(
        "Correlation",
        ["Distance", "Measured", "Theory"],
        rows.map(({ lag, measured, theory }) => [lag, measured, theory].map(number)),
      )}
    </details>`;
  return html`${chart("Correlation between pixels a distance d apart", [setup, theme], () => ({ series, theme, xLabel: "Distance d, in pixels", xRange: [0, x.at(-1) || 1], yRange: [-0.3, 1.05] }))}
  ${scoreChart(race, setup.primaryScore)}${isLesson ? nothing : asTable()}`;
}
