// The objective along one parameter, or along a random direction, through the point where a racer stands.

import { html, nothing } from "lit";
import { chart } from "../draw/chart.js";
import { lookOf } from "../draw/palette.js";
import { Job } from "../state/job.js";
import { number } from "../words.js";
import { alert, inline, select } from "./parts.js";

/** @typedef {import("#wasm").Profile & { setup: unknown, xLabel: string, title: string }} Drawn */

/** @extends {Job<Drawn>} */
class Profile extends Job {}

/** @param {import("../app.js").Race} race */
export function profile({ app, setup, frame, player, view, racer, labels, theme }) {
  const { shownParams, about } = setup;
  const parameter = view.along < 0 ? -1 : shownParams.includes(view.along) ? view.along : shownParams[0];
  const { direction, zoom } = view;
  const job = app.job(Profile);
  // A costly objective would hold up a race that plays, so its profile waits for a pause.
  const isCostly = about.costlyObjective || about.costlyScore || about.costUnit !== "evaluations";
  const inputs = [setup, racer, parameter, direction, zoom, (isCostly && player.isPlaying) || frame.time];
  const { error } = job.ensure(inputs, async () => ({
    ...(await app.runner.call((session) =>
      session.profile({ racer, zoom, ...(parameter < 0 ? { direction } : { parameter }) }),
    )),
    setup,
    xLabel: about.params[parameter] ?? "Distance along a random direction",
    title: `The objective through where ${labels[racer]} stood at iteration ${number(frame.runs[racer].iteration)}`,
  }));
  const figure = (/** @type {Drawn} */ drawn) => {
    const { places: x, values, feasible, xLabel, title } = drawn;
    const line = { label: labels[racer], look: lookOf(theme, racer), x };
    const series = [
      { ...line, label: "Without the constraints", y: values, isFaint: true },
      { ...line, y: values.map((value, at) => (feasible[at] ? value : NaN)), markerAt: x.length >> 1 },
    ].slice(feasible.includes(false) ? 0 : 1);
    return values.some(Number.isFinite)
      ? chart(title, [drawn, theme], () => ({
          series,
          theme,
          xLabel,
          xRange: [x[0], x[x.length - 1]],
          isLinear: true,
        }))
      : html`<p class="empty">This racer's objective has no value here.</p>`;
  };
  const choose = (/** @type {Record<string, number>} */ view) => app.choose({ view });
  const all = [...shownParams.map((index) => [index, about.params[index]]), [-1, "a random direction"]];
  return html`<div class="row">
      ${inline(
        "Along",
        select("Along", all, parameter, (along) => choose({ along: Number(along) })),
      )}
      ${parameter < 0 ? html`<button @click=${() => choose({ direction: direction + 1 })}>Another</button>` : nothing}
      <button class="end" @click=${() => choose({ zoom: zoom / 2 })}>Closer</button>
      <button @click=${() => choose({ zoom: zoom * 2 })}>Wider</button>
    </div>
    ${alert(error)}${job.newest && !error ? figure(job.newest) : html`<p class="empty"></p>`}`;
}
