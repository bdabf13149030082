// The objective over two parameters, with the racers' paths.

import { html, nothing } from "lit";
import { contours, paths } from "../draw/paths.js";
import { plot } from "../draw/plot.js";
import { Job } from "../state/job.js";
import { number } from "../words.js";
import { alert, choices, inline, select, legend } from "./parts.js";

/** @import { Race } from "../app.js" */

/**
 * @typedef {object} Drawn
 * @property {import("#wasm").ContourMap} map
 * @property {import("#wasm").Window} window
 * @property {unknown} setup The race that it is of.
 * @property {string} caption
 */

const OBJECTIVES = [
  ["full", "Full objective"],
  ["one", "One sample"],
];
/** How many heights a map has each way, so that each takes about a second at most. */
const SIDES = { cheap: { full: 57, one: 129 }, costly: { full: 13, one: 33 } };

/** @extends {Job<Drawn>} */
class Landscape extends Job {}

/**
 * Fills in the map row by row.
 * @param {Race} race
 * @param {number[]} axes
 * @returns {import("../state/job.js").Work<Drawn>}
 */
const sampleMap =
  ({ app: { runner, choices }, setup, frame, racer, labels }, axes) =>
  async (signal) => {
    const { isOneSample } = choices;
    const size = SIDES[setup.about.costlyObjective ? "costly" : "cheap"][isOneSample ? "one" : "full"];
    const heights = new Float32Array(size * size);
    const window = await runner.call((session) => session.window(axes));
    for (let row = 0; row < size; signal.throwIfAborted()) {
      const rows = await runner.call((session) =>
        session.landscapeRows({ racer, window, isOneSample, size }, row),
      );
      for (const values of rows) heights.set(values, size * row++);
    }
    const known = heights.filter(Number.isFinite).sort();
    if (known.length === 0)
      throw new Error("This racer's objective has no value here, so there is no map to draw.");
    const held = ` The other parameters are as ${labels[racer]} had them at iteration ${number(frame.runs[racer].iteration)}.`;
    const caption = `Stronger blue is lower, from ${number(known.at(-1))} down to ${number(known[0])}.${setup.about.params.length > 2 ? held : ""}`;
    return { map: await runner.call((session) => session.contourMap(heights, size)), window, setup, caption };
  };

/**
 * The map over two of the shown parameters. While the race plays, only the paths move.
 * @param {Race} race
 * @param {number[]} axes
 */
function landscapeFigure(race, axes) {
  const { app, player, setup, frame, theme, racer } = race;
  const job = app.job(Landscape);
  const inputs = [setup, ...axes, app.choices.isOneSample, racer, player.isPlaying || player.time];
  const isSettled = player.isPlaying || frame.time === player.time;
  const { error, isRunning } = isSettled ? job.ensure(inputs, sampleMap(race, axes)) : job.stateFor(inputs);
  const drawn = job.newest?.setup === setup && !error ? job.newest : undefined;
  const figure = (/** @type {Drawn} */ { map, window, caption }) => {
    const [x, y] = window.axes.map((axis, side) => ({
      range: window.ranges[side],
      label: setup.about.params[axis],
    }));
    const draw = (/** @type {import("../draw/plot.js").Area} */ area) => paths(race, area, window.axes);
    return html`<figure class="chart">
      <figcaption>The objective over ${x.label} and ${y.label}</figcaption>
      ${plot("A contour map with the racers' paths", [drawn, frame, theme], () => ({ theme, x, y, backdrop: contours(map, theme), draw }))}
      <small>${caption}</small>
    </figure>`;
  };
  return html`<progress
      class="thin ${isRunning ? "" : "idle"}"
      aria-label="Drawing the map"
      value=${isRunning ? nothing : 0}
    ></progress>
    ${alert(error)}${drawn ? figure(drawn) : html`<p class="empty"></p>`}`;
}

/** @param {Race} race */
export function landscape(race) {
  const { app, setup } = race;
  const { shownParams, about } = setup;
  const axes = app.choices.axes?.every((axis) => shownParams.includes(axis))
    ? app.choices.axes
    : shownParams.slice(0, 2);
  const picker = (/** @type {string} */ label, /** @type {number} */ side) => {
    // Picking the other axis's parameter swaps the two.
    const pick = (/** @type {number} */ index) =>
      app.choose({ axes: axes.includes(index) ? axes.toReversed() : axes.with(side, index) });
    const all = shownParams.map((index) => [index, about.params[index]]);
    return inline(
      label,
      select(label, all, axes[side], (index) => pick(Number(index))),
    );
  };
  const choose = (/** @type {string} */ key) => app.choose({ isOneSample: key === "one" });
  return html`<div class="row">
      ${picker("Across", 0)}${picker("Up", 1)}
      ${choices("Objective", OBJECTIVES, app.choices.isOneSample ? "one" : "full", choose, "choices end")}
    </div>
    ${landscapeFigure(race, axes)}${legend(race)}`;
}
