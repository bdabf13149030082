// How fast each racer nears the minimum, beside the rate that theory gives.

import { html, nothing } from "lit";
import { lines, timeChart } from "../../ui/views/curves.js";
import { choices } from "../../ui/views/parts.js";

const MEASURES = [
  ["distance", "Distance"],
  ["gradientNorm", "Gradient"],
];

/** @param {import("../../ui/app.js").Race} race */
export function convergence(race) {
  const { app, frame, labels, view, isLesson } = race;
  const { convergence: all } = /** @type {import("#wasm").SurfaceView} */ (frame.view);
  const hasMinimum = all.some(({ distance }) => distance.length > 0);
  const measure = hasMinimum && view.measure !== "gradientNorm" ? "distance" : "gradientNorm";
  const series = () => [
    ...lines(race, (racer) => all[racer]?.theory?.[measure] ?? []).map((line) => ({
      ...line,
      label: `${line.label}, in theory`,
      look: { ...line.look, dash: [6, 6] },
      isFaint: true,
    })),
    ...lines(race, (racer) => all[racer]?.[measure] ?? []),
  ];
  const rates = all.flatMap(({ theory }, racer) =>
    theory ? `${theory.rate.toFixed(3)} for ${labels[racer]}` : [],
  );
  const aside =
    hasMinimum && !isLesson
      ? choices("What is plotted", MEASURES, measure, (measure) => app.choose({ view: { measure } }))
      : nothing;
  return html`${timeChart(race, measure === "distance" ? "Distance to the minimum" : "Length of the gradient", () => ({ series: series() }), { aside })}
    <small>
      ${
        rates.length > 0
          ? `The faint lines are theory: a factor at each step of ${rates.join(", ")}.`
          : "Theory gives a rate for SGD, momentum and Nesterov on a quadratic with no constraints, with exact gradients and a constant step."
      }
    </small>`;
}
