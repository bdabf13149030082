// A surface's named parameters and constraints: their controls, and what the map shows of them.

import { html, nothing } from "lit";
import { parseControl } from "../../formats/lesson.js";
import { arrow, line, overArea } from "../../ui/draw/marks.js";

import { field, numberEntry } from "../../ui/views/field.js";
import { linesField } from "../../ui/views/lines-field.js";
import { iconButton, lineField } from "../../ui/views/parts.js";
import { number } from "../../ui/words.js";

/** @import { Optimality, SurfaceMap } from "#wasm" */
/** @import { Entry } from "../../api/types.js" */
/** @import { Race } from "../../ui/app.js" */
/** @import { Area, Point } from "../../ui/draw/plot.js" */

/** A parameter's slider reaches at least this far each way. */
const USUAL_REACH = 5;
/** The longest arrow at the minimum is this share of the map's height. */
const ARROW_SHARE = 0.2;

/** How far each slider has had to reach. It never shrinks, so that it holds still in a drag. @extends {Map<string, number>} */
class Reaches extends Map {
  constructor() {
    super();
  }
}

/** @type {(race: Race, entry: Entry) => unknown} */
export function parametersField({ app, isLesson }, { value, help }) {
  const all = /** @type {Record<string, number>} */ (value);
  const reaches = app.part(Reaches);
  const range = app.controls.map(parseControl).find(({ key, from, to }) => key === "parameters" && from < to);
  const slider = (/** @type {[string, number]} */ [name, value]) => {
    const reach = Math.max(USUAL_REACH, Math.abs(value), reaches.get(name) ?? 0);
    reaches.set(name, reach);
    const entry = numberEntry(name, name, value, {
      help,
      slider: { from: -reach, to: reach, ...range, isLog: false },
    });
    const remove = () =>
      app.set({ parameters: Object.fromEntries(Object.entries(all).filter(([other]) => other !== name)) });
    const label = isLesson
      ? name
      : html`${name}${iconButton("close", `Remove the parameter ${name}`, remove)}`;
    return field(entry, (set, how) => app.set({ parameters: { ...all, ...set } }, how), {
      isBrief: isLesson,
      label,
    });
  };
  const add = (/** @type {string} */ name) =>
    name.trim() && app.set({ parameters: { [name.trim()]: 1, ...all } });

  return html`${Object.entries(all).map(slider)}${isLesson ? nothing : lineField("New parameter", "", add, "A name, such as a")}`;
}

/** @type {(race: Race, entry: Entry) => unknown} */
export const constraintsField = ({ app }, entry) =>
  linesField(app, entry, /** @type {string[]} */ (entry.value), (lines) => lines, "x + y <= 1");

/**
 * Veils what is not feasible, and draws each constraint's edge, boldly if it is active.
 * @param {SurfaceMap} map
 * @param {Optimality} optimality
 * @param {Area} area
 * @param {Race["theme"]} theme
 */
export function region({ allowed, feasible }, { active, centralPath }, area, { card, ink, muted, scale }) {
  const matrix = overArea(area);
  const edges = allowed.map((path, index) => {
    const isActive = active.some((constraint) => constraint.index === index);
    return { path, matrix, stroke: isActive ? ink : muted, width: (isActive ? 2.4 : 1.1) * scale };
  });
  const points = centralPath.map(([x, y]) => /** @type {Point} */ ([area.x(x), area.y(y)]));
  return [
    { path: `M-1-1H2V2H-1z${feasible}`, matrix, hasHoles: true, fill: card, fillOpacity: 0.68 },
    edges,
    line(points, { colour: ink, dash: [3, 5] }, 1.5 * scale, Infinity),
  ];
}

/**
 * The pull of the objective at the minimum, and the push of each active constraint. They sum to 0.
 * @param {Optimality} optimality
 * @param {Point} from
 * @param {Area} area
 * @param {Race["theme"]} theme
 */
export function balance({ gradient, active }, from, { height }, theme) {
  const forces = [
    { vector: gradient, name: "−∇f", colour: theme.danger },
    ...active.map(({ force }, place) => ({
      vector: force,
      name: active.length > 1 ? `−λ${"₁₂"[place]}∇c${"₁₂"[place]}` : "−λ∇c",
      colour: theme.good,
    })),
  ];
  const zoom = (ARROW_SHARE * height) / Math.max(...forces.map(({ vector }) => Math.hypot(...vector)));
  return (
    active.length > 0 &&
    forces.map(({ vector: [x, y], ...look }) =>
      arrow(from, [from[0] - zoom * x, from[1] + zoom * y], look, theme),
    )
  );
}

/** @type {(race: Race, optimality: Optimality, hasMinimum: boolean) => unknown} */
export function summary({ config, frame }, { constraints, active, centralPath }, hasMinimum) {
  const { start } = /** @type {{ start: ArrayLike<number> }} */ (config.problem);
  const isMoved = frame.traces.some(({ params }) =>
    params.some((column, axis) => Math.abs(column[0] - start[axis]) > 1e-6),
  );
  const each = active.map(({ index, multiplier }) => `${constraints[index]} (λ = ${number(multiplier)})`);
  return html`<small class="optimality"
    >${!hasMinimum ? "" : each.length > 0 ? `Active at ×: ${each.join(" and ")}. ` : "No constraint holds × back. "}The
    pale part is not feasible.
    ${centralPath.length > 0 ? "Dashed: the central path. " : ""}${isMoved ? "The start is not inside, so it is moved in." : ""}</small
  >`;
}
