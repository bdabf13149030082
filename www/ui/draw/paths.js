// A contour map, and the racers' paths over it.

import { arrow, dots, line, marker, note, overArea } from "./marks.js";
import { lookOf } from "./palette.js";

/** @import { Race } from "../app.js" */
/** @import { Area, Point } from "./plot.js" */

/**
 * The contours, as a backdrop over the whole area. Each tints what lies below it, so the colour deepens downhill.
 * @param {import("#wasm").ContourMap} map
 * @param {import("./palette.js").Theme} theme
 */
export function contours({ levels }, { contour, scale }) {
  const style = {
    fill: contour,
    fillOpacity: 0.045,
    hasHoles: true,
    stroke: contour,
    strokeOpacity: 0.6,
    width: scale,
  };
  const draw = (/** @type {Area} */ area) =>
    levels.map(({ path }) => ({ path, matrix: overArea(area), ...style }));
  return { inputs: levels.map(({ path }) => path), draw };
}

/**
 * Each racer's path, with a dot for each iterate and its shape where it is now; and any paths that a script drew.
 * @param {Race} race
 * @param {Area} area
 * @param {number[]} axes The indices of the two parameters, which must be among those shown.
 */
export function paths({ app, setup, frame, theme, racer: chosen }, { x, y, width }, axes) {
  const order = [...frame.runs.keys()].sort((a, b) => Number(a === chosen) - Number(b === chosen));
  /** @type {Point[]} */
  const heads = frame.runs.map(({ params }) => [x(params[axes[0]]), y(params[axes[1]])]);
  const path = (/** @type {number} */ racer) => {
    const [xs, ys] = axes.map((axis) => frame.traces[racer].params[setup.shownParams.indexOf(axis)]);
    const points = [
      ...Array.from(xs, (at, index) => /** @type {Point} */ ([x(at), y(ys[index])])),
      heads[racer],
    ];
    const look = lookOf(theme, racer);
    return [line(points, look, 1.7 * theme.scale, 3 * width), dots(points, look.colour, 4.4 * theme.scale)];
  };
  const drawn = (/** @type {import("../../formats/experiment.js").Path} */ { label, points: given }) => {
    const points = given.map((point) => /** @type {Point} */ ([x(point[axes[0]]), y(point[axes[1]])]));
    const [left, top] = points[Math.min(2, points.length - 1)] ?? [];
    return [
      line(points, { colour: theme.ink, dash: [] }, 1.7 * theme.scale, 3 * width),
      dots(points, theme.ink, 4.4 * theme.scale),
      note(label, [left - 8, top], theme.ink, "end"),
    ];
  };
  return [
    order.map(path),
    app.experiment.paths?.map(drawn),
    order.map((racer) => marker(heads[racer], lookOf(theme, racer), theme, 1.4)),
  ];
}

/** The longest arrow of a step is drawn at least this many pixels long, so that a short step can be seen. */
const SHORTEST_ARROW = 90;

/**
 * The chosen racer's next step as arrows from where it stands: downhill by the gradient, the momentum that it
 * brings, and the move that it makes. All have one scale.
 * @param {Race} race
 * @param {Point} from
 * @param {(vector: number[]) => Point} toPixels Takes a move of the shown parameters to one on the screen.
 */
export function stepArrows({ frame: { step }, theme }, from, toPixels) {
  if (!step || step.skipped) return [];
  const term = (/** @type {string} */ symbol) => step.before.find((term) => term.symbol === symbol)?.values;
  const downhill = (/** @type {number[] | undefined} */ vector, factor = 1) =>
    vector?.map((part) => -factor * part);
  // Only where the step is the sum of the two does momentum have the units of a move.
  const isSum = step.formula.some((line) => line.endsWith("{x} − {m'}"));
  const isPlain = step.formula.some((line) => line.endsWith("{x} − {λ} · {g}"));
  const [stepSize = 1] = term("λ") ?? [];
  const move = toPixels(step.change);
  // Any other arrow shows only a direction, and is drawn a little shorter than the move so that both can be seen.
  const direction = (/** @type {number[] | undefined} */ vector) =>
    vector && downhill(vector, Math.hypot(...move) / Math.hypot(...toPixels(vector)) / 1.4);
  // A projected or a proximal step is drawn to scale, in its two parts.
  const stepped =
    step.unprojected ??
    (step.formula.includes("{x'} = prox({v'})")
      ? step.after.find(({ symbol }) => symbol === "v")?.values
      : undefined);
  const by = stepped && toPixels(stepped.map((part, axis) => part - Number(term("x")?.[axis])));
  if (by && Math.hypot(by[0] - move[0], by[1] - move[1]) > 1) {
    const at = (/** @type {Point} */ [across, down]) =>
      /** @type {Point} */ ([from[0] + across, from[1] + down]);
    return [
      arrow(from, at(by), { name: "step", colour: theme.danger }, theme),
      arrow(
        at(by),
        at(move),
        { name: step.projected ? "project" : "shrink", colour: theme.ink, isDashed: true },
        theme,
      ),
    ];
  }
  const momentum = term("m")?.length === step.change.length ? term("m") : undefined;
  const arrows = [
    { name: "step", colour: theme.ink, vector: isPlain ? undefined : step.change },
    {
      name: isPlain ? "step" : "downhill",
      colour: theme.danger,
      vector: isSum || isPlain ? downhill(term("g"), stepSize) : direction(term("g")),
    },
    {
      name: "momentum",
      colour: theme.good,
      isDashed: true,
      vector: isSum ? downhill(momentum, term("β")?.[0]) : direction(momentum),
    },
  ].flatMap(({ vector, ...look }) => (vector ? [{ look, by: toPixels(vector) }] : []));
  const zoom = Math.max(1, SHORTEST_ARROW / Math.max(...arrows.map(({ by }) => Math.hypot(...by) || 0)));
  return arrows.map(({ look, by }) =>
    arrow(from, [from[0] + zoom * by[0], from[1] + zoom * by[1]], look, theme),
  );
}
