// The objective over two parameters, with the racers' paths.

import { html, nothing } from "lit";
import { drawing } from "../draw/canvas.js";
import { drawPaths } from "../draw/paths.js";
import { number } from "../words.js";
import { alert, choices, options, withValue } from "./parts.js";

const OBJECTIVES = [
  ["full", "Full objective"],
  ["one", "One sample"],
];

/** @param {import("../app.js").Race} race */
export function landscapePanel({ app, player, setup, frame, labels, theme }) {
  const { landscape } = app;
  const { axes, map, progress } = landscape;
  const { params } = setup.about;
  const { racer } = player.view;
  const set = (/** @type {Partial<typeof landscape>} */ chosen) => (
    Object.assign(landscape, chosen),
    app.choose({})
  );
  const picker = (/** @type {string} */ label, /** @type {number} */ side) => {
    // Picking the other axis's parameter swaps the two.
    const pick = (/** @type {number} */ index) =>
      set({ axes: axes.includes(index) ? axes.toReversed() : axes.with(side, index) });
    return html`<label class="inline"
      >${label}
      <select @change=${withValue((index) => pick(Number(index)))}>
        ${options([...params.entries()], axes[side])}
      </select></label
    >`;
  };
  const picture = () => {
    if (!map) return nothing;
    const { window, lowest, highest, iteration } = map;
    const [across, up] = window.axes.map(
      (axis, side) => `${params[axis]} from ${window.ranges[side].map(number).join(" to ")}`,
    );
    const held =
      params.length > 2
        ? ` The other parameters are as ${labels[racer]} had them at iteration ${number(iteration)}.`
        : "";
    return html`<canvas
        class="map"
        role="img"
        aria-label="A contour map over ${across}, and ${up}"
        ${drawing([map, frame, theme], drawPaths({ picture: map.picture, ...window }, frame, racer, theme))}
      ></canvas>
      <small>Stronger blue is lower, from ${number(highest)} down to ${number(lowest)}.${held}</small>`;
  };
  return html`<div class="row">
      ${picker("Across", 0)}${picker("Up", 1)}
      ${choices(
        "Objective",
        OBJECTIVES,
        landscape.isOneSample ? "one" : "full",
        (key) => set({ isOneSample: key === "one" }),
        "choices end",
      )}
    </div>
    <progress
      class="thin ${progress === undefined ? "idle" : ""}"
      aria-label="Drawing the map"
      value=${progress ?? 0}
    ></progress>
    ${alert(landscape.error)}${picture()}`;
}
