// The contour map of a surface, or the curve of one variable, with every racer's path from a start that can be dragged.

import { html, nothing, svg } from "lit";
import { dots, line, marker, note, pathOf } from "../../ui/draw/marks.js";
import { lookOf } from "../../ui/draw/palette.js";
import { contours, paths, stepArrows } from "../../ui/draw/paths.js";
import { plot } from "../../ui/draw/plot.js";
import { pointPicker } from "../../ui/views/point-picker.js";
import { key } from "../../ui/views/racers.js";
import { number } from "../../ui/words.js";
import { stabilityMap } from "./stability.js";
import { panner, windowButtons, zoomer } from "./window.js";

/** @import { QuadraticModel, SurfaceMap, SurfaceScene, SurfaceView } from "#wasm" */
/** @import { Race } from "../../ui/app.js" */
/** @import { Area, Point } from "../../ui/draw/plot.js" */

/** @type {(map: SurfaceMap, area: Area) => string} */
const curvePath = ({ curve }, { y, width }) =>
  pathOf(Array.from(curve, (height, at) => [(width * at) / (curve.length - 1), y(height)]));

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
    svg`<path d=${curvePath(map, area)} stroke=${theme.contour} stroke-width=${3 * theme.scale} opacity="0.6" />`,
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
  const { x, y, width, height } = area;
  return svg`<g stroke=${colour} stroke-width=${2 * theme.scale} stroke-dasharray="6 4">
      <path d=${curvePath(map, area)} />
      ${map.contours.levels.map(({ path }) => svg`<path d=${path} transform="matrix(${width} 0 0 ${-height} 0 ${height})" vector-effect="non-scaling-stroke" fill=${colour} fill-opacity=${bottom ? 0.08 : 0} />`)}
    </g>
    ${bottom ? [svg`<circle cx=${x(bottom[0])} cy=${y(bottom[1])} r=${5 * theme.scale} stroke=${colour} stroke-width=${2 * theme.scale} fill=${theme.card} />`, note("model's bottom", [x(bottom[0]) + 9 * theme.scale, y(bottom[1]) + 9 * theme.scale], colour, theme)] : nothing}`;
}

/** @param {Race} race */
function map(race) {
  const { app, setup, config, frame, labels, theme, racer, view, isLesson } = race;
  const scene = /** @type {SurfaceScene} */ (setup.scene);
  const { map: chosen, model } = /** @type {SurfaceView} */ (frame.view);
  const map = chosen ?? scene.map;
  const isCurve = setup.about.params.length === 1;
  const given = /** @type {number[]} */ (/** @type {{ start: unknown }} */ (config.problem).start);
  /** @type {Point} */
  const start = [given[0], given[1] ?? frame.traces[0].scores[0][0]];
  const canMove = app.canSet("start");
  const draw = (/** @type {Area} */ area) => {
    const { x, y } = area;
    const size = 6 * theme.scale;
    const cross = (/** @type {Point} */ [u, v]) =>
      `M${x(u) - size} ${y(v) - size}l${2 * size} ${2 * size}m0 ${-2 * size}l${-2 * size} ${2 * size}`;
    const now = frame.runs[racer].params;
    const from = /** @type {Point} */ ([x(start[0]), y(start[1])]);
    return [
      isCurve ? curveWithIterates(race, map, area) : contours(map.contours, area, theme),
      model ? quadraticModel(model, area, theme) : nothing,
      svg`<path d=${scene.minima.map(cross).join("")} stroke=${theme.ink} stroke-width=${2 * theme.scale} />`,
      isCurve ? nothing : paths(race, area, [0, 1]),
      svg`<circle cx=${from[0]} cy=${from[1]} r=${11 * theme.scale} stroke=${theme.ink} stroke-width=${2 * theme.scale} fill=${theme.card} fill-opacity="0.4" />`,
      note(
        canMove && !view.isPanning ? "drag me" : "start",
        [from[0], from[1] - 21 * theme.scale],
        theme.ink,
        theme,
        "middle",
      ),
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
  const legend = [
    isCurve ? "" : "Stronger blue is lower. ",
    scene.minima.length > 0 ? "× is the bottom. " : "",
    "Each dot is one step.",
  ];
  const description = `${isCurve ? "A curve" : "A contour map"}. ${places.join("; ")}`;
  return html`<figure class="chart surface">
    <figcaption>
      <span>${legend.join("")}</span>
      ${isLesson && !app.controls.includes("formula") ? nothing : windowButtons(race, map.ranges)}
    </figcaption>
    ${plot(description, [frame, theme, canMove, view.isPanning], () => ({ theme, x, y, isMap: !isCurve, draw, interact }))}
  </figure>`;
}

/** @param {Race} race */
export function stage(race) {
  return html`<div class="side-by-side">
      ${race.view.stability ? stabilityMap(race) : nothing}${map(race)}
    </div>
    ${key(race)}`;
}
