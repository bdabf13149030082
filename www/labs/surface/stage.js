// The contour map of a surface, or the curve of one variable, with every racer's path from a start that can be dragged.

import { html, nothing } from "lit";
import { circles, dots, line, marker, note, overArea, stamps, startRing } from "../../ui/draw/marks.js";
import { lookOf } from "../../ui/draw/palette.js";
import { contours, paths, stepArrows } from "../../ui/draw/paths.js";
import { plot } from "../../ui/draw/plot.js";
import { pointPicker } from "../../ui/views/point-picker.js";
import { legend } from "../../ui/views/parts.js";
import { number } from "../../ui/words.js";
import { balance, region, summary } from "./constraints.js";
import { stabilityMap } from "./stability.js";
import { panner, windowButtons, zoomer } from "./window.js";

/** @import { QuadraticModel, SurfaceMap, SurfaceScene, SurfaceView } from "#wasm" */
/** @import { Race } from "../../ui/app.js" */
/** @import { Area, Point } from "../../ui/draw/plot.js" */

const CROSS = "M-1-1L1 1M1-1L-1 1";

/** @type {(map: SurfaceMap, area: Area) => Point[]} */
const curveOf = ({ curve }, { y, width }) =>
  Array.from(curve, (height, at) => [(width * at) / (curve.length - 1), y(height)]);

/**
 * The curve of one variable, with each racer's iterates on it.
 * @param {Race} race
 * @param {SurfaceMap} map
 * @param {Area} area
 */
function curveWithIterates({ frame, theme }, map, area) {
  const iterates = frame.traces.map(({ params: [xs], scores: [heights] }, racer) => {
    const points = Array.from(xs, (at, index) => /** @type {Point} */ ([area.x(at), area.y(heights[index])]));
    const look = lookOf(theme, racer);
    return [
      line(points, look, 1.2 * theme.scale, 3 * area.width),
      dots(points, look.colour, 6 * theme.scale),
      marker(points.at(-1) ?? [NaN, NaN], look, theme, 1.4),
    ];
  });
  return [
    { points: curveOf(map, area), stroke: theme.contour, width: 3 * theme.scale, strokeOpacity: 0.6 },
    iterates,
  ];
}

/**
 * @param {QuadraticModel} model
 * @param {Area} area
 * @param {Race["theme"]} theme
 */
function quadraticModel({ racer, map, bottom }, area, theme) {
  const { colour } = lookOf(theme, racer);
  const { scale } = theme;
  const outline = { stroke: colour, width: 2 * scale };
  const dashed = { ...outline, dash: [6, 4] };
  const [x, y] = bottom ? [area.x(bottom[0]), area.y(bottom[1])] : [];
  return [
    { points: curveOf(map, area), ...dashed },
    map.contours.levels.map(({ path }) => ({
      path,
      matrix: overArea(area),
      ...dashed,
      fill: colour,
      fillOpacity: bottom ? 0.08 : 0,
    })),
    x !== undefined &&
      y !== undefined && [
        circles([[x, y]], 5 * scale, { ...outline, fill: theme.card }),
        note("model's bottom", [x + 9 * scale, y + 9 * scale], colour),
      ],
  ];
}

/** @param {Race} race */
function map(race) {
  const { app, setup, config, frame, labels, theme, racer, view, isLesson } = race;
  const scene = /** @type {SurfaceScene} */ (setup.scene);
  const { map: chosen, model, optimality } = /** @type {SurfaceView} */ (frame.view);
  const map = chosen ?? scene.map;
  const isCurve = setup.about.params.length === 1;
  const given = /** @type {number[]} */ (/** @type {{ start: unknown }} */ (config.problem).start);
  /** @type {Point} */
  const start = [given[0], given[1] ?? frame.traces[0].scores[0][0]];
  const canMove = app.canSet("start");
  const draw = (/** @type {Area} */ area) => {
    const { x, y } = area;
    const place = (/** @type {Point} */ [u, v]) => /** @type {Point} */ ([x(u), y(v)]);
    const now = frame.runs[racer].params;
    return [
      optimality && region(map, isCurve ? { ...optimality, centralPath: [] } : optimality, area, theme),
      isCurve && curveWithIterates(race, map, area),
      model && quadraticModel(model, area, theme),
      stamps(CROSS, scene.minima.map(place), 6 * theme.scale, { stroke: theme.ink, width: 2 * theme.scale }),
      optimality &&
        !isCurve &&
        !frame.step &&
        scene.minima.length > 0 &&
        balance(optimality, place(scene.minima[0]), area, theme),
      !isCurve && paths(race, area, [0, 1]),
      startRing(place(start), canMove && !view.isPanning ? "drag me" : "start", theme),
      stepArrows(race, [x(now[0]), y(now[1] ?? race.latest(racer))], ([across, up = 0]) => [
        x(across) - x(0),
        y(up) - y(0),
      ]),
    ];
  };
  /** @type {(point: Point, gesture: object) => unknown} */
  const moveStart = (point, gesture) => app.set({ start: point.slice(0, given.length) }, { gesture });
  const interact = (/** @type {Area} */ area) =>
    html`<div class="surface-area" @wheel=${zoomer(race, map.ranges)}>
      ${view.isPanning ? panner(race, map.ranges) : canMove ? pointPicker("The start", area, start, moveStart) : nothing}
    </div>`;
  const places = frame.runs.map(
    ({ params }, racer) => `${labels[racer]} is at ${params.map(number).join(", ")}`,
  );
  const [x, y] = map.ranges.map((range, axis) => ({ range, label: setup.about.params[axis] ?? "f(x)" }));
  const caption = [
    isCurve ? "" : "Stronger blue is lower. ",
    scene.minima.length > 0 ? "× is the bottom. " : "No lowest point was found. ",
    "Each dot is one step.",
  ];
  const description = `${isCurve ? "A curve" : "A contour map"}. ${places.join("; ")}`;
  return html`<figure class="chart surface">
    <figcaption>
      <span>${caption.join("")}</span>
      ${isLesson && !app.controls.includes("formula") ? nothing : windowButtons(race, map.ranges)}
    </figcaption>
    ${plot(description, [frame, theme, canMove, view.isPanning], () => ({ theme, x, y, isMap: !isCurve, backdrop: contours(map.contours, theme), draw, interact }))}
    ${optimality ? summary(race, optimality, scene.minima.length > 0) : nothing}
  </figure>`;
}

/** @param {Race} race */
export function stage(race) {
  return html`<div class="side-by-side">
      ${race.view.stability ? stabilityMap(race) : nothing}${map(race)}
    </div>
    ${legend(race)}`;
}
