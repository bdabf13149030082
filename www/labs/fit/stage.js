// The rows with the fit through them, and for two parameters the racers' paths over the loss.

import { html, nothing } from "lit";
import { circles, line, overArea, stamps, startRing } from "../../ui/draw/marks.js";
import { lookOf } from "../../ui/draw/palette.js";
import { contours, paths, stepArrows } from "../../ui/draw/paths.js";
import { plot } from "../../ui/draw/plot.js";
import { drawerButton, inline, racerSelect, select, legend } from "../../ui/views/parts.js";
import { pointPicker } from "../../ui/views/point-picker.js";
import { number, precise } from "../../ui/words.js";
import { equation } from "./model.js";
import { canAddPoints, pointAdder, pointButtons } from "./points.js";
import { weightsFigure } from "./weights.js";

/** @import { FitPoints, FitScene, FitView, LossSurface } from "#wasm" */
/** @import { Race } from "../../ui/app.js" */
/** @import { Area, Point } from "../../ui/draw/plot.js" */

/** An axis that is this many times as far from 0 as it is long, as one of years is, needs all its digits. */
const FAR_FROM_ZERO = 10;
const ALL_DIGITS = 15;

/** @param {import("#wasm").FitAxis} axis */
function withTicks(axis) {
  const [low, high] = axis.range;
  const format = (/** @type {number} */ value) => precise(value, ALL_DIGITS);
  return Math.abs(low) > FAR_FROM_ZERO * (high - low) ? { ...axis, format } : axis;
}

/** @type {(points: FitPoints, area: Area) => Point[]} */
const pixelsOf = (points, { x, y }) => Array.from(points.x, (at, index) => [x(at), y(points.y[index])]);

/**
 * Rows as marks. Each class has a colour and a shape. Held-out rows are hollow.
 * @param {FitPoints} points
 * @param {Area} area
 * @param {Race} race
 */
function marks(points, area, { theme, setup }, isHollow = false) {
  const { classes, training } = /** @type {FitScene} */ (setup.scene);
  const size = theme.scale * (training > 400 ? 0.55 : training > 50 ? 0.85 : 1.2);
  return (classes.length > 0 ? classes : [""]).map((_, index) => {
    const { shape, colour: own } = lookOf(theme, index);
    const colour = classes.length > 0 ? own : theme.muted;
    const style = isHollow
      ? { fill: theme.card, stroke: colour, width: 1.6 * size }
      : { fill: colour, stroke: theme.card, width: 0.8 * size };
    const copies = pixelsOf(points, area).filter((_, at) => points.classes[at] === index);
    return stamps(shape, copies, size, { ...style, fillOpacity: classes.length > 0 ? 1 : 0.6 });
  });
}

/** @param {Race} race */
function rowsFigure(race) {
  const { app, setup, frame, theme, labels, racer, view: options } = race;
  const scene = /** @type {FitScene} */ (setup.scene);
  const view = /** @type {FitView} */ (frame.view);
  const isAdding = Boolean(options.isAdding) && canAddPoints(race);
  const draw = (/** @type {Area} */ area) => {
    const { y, width, height } = area;
    const tints = view.regions.map(({ levels }, index) =>
      levels.map(({ path }, level) => ({
        path,
        matrix: overArea(area),
        fill: lookOf(theme, index).colour,
        fillOpacity: 0.09,
        hasHoles: true,
        stroke: level === 0 || scene.hasMargin ? theme.ink : undefined,
        dash: level === 0 ? undefined : [5, 5],
      })),
    );
    const curves = view.curves.map((curve, racer) =>
      line(
        Array.from(curve, (value, at) => [(width * at) / (curve.length - 1), y(value)]),
        lookOf(theme, racer),
        2.4 * theme.scale,
        3 * width,
      ),
    );
    const [across, down] = options.cursor ?? [];
    return [
      tints,
      scene.layout === "predictions" && { path: `M0 ${height}L${width} 0`, stroke: theme.edge, dash: [6, 4] },
      circles(pixelsOf(view.batch, area), 8 * theme.scale, { fill: "#ffcf33", fillOpacity: 0.85 }),
      marks(view.heldOut, area, race, true),
      marks(view.training, area, race),
      // Of many rows only some are drawn, and the batch may hold others.
      scene.training > view.training.x.length && marks(view.batch, area, race),
      circles(pixelsOf(view.missed, area), 8 * theme.scale, {
        stroke: theme.danger,
        width: 1.5 * theme.scale,
      }),
      circles(pixelsOf(view.support, area), 7 * theme.scale, { stroke: theme.ink }),
      curves,
      isAdding &&
        options.cursor && {
          path: `M${across * width - 10} ${down * height}h20m-10-10v20`,
          stroke: theme.ink,
          width: 2,
        },
    ];
  };
  const what = {
    curve:
      scene.classes.length > 0
        ? `Each line is a racer's ${scene.hasMargin ? "score, scaled so that 0 and 1 are the margins, for" : "probability of"} ${scene.classes[1]}.`
        : "Each line is a racer's fit.",
    regions: `The tint is the class that ${labels[racer]} predicts${scene.features.length > 2 ? ", with the other features as in the nearest row" : ""}.`,
    predictions: `What ${labels[racer]} predicts. A perfect fit lies on the dashed line.`,
  }[scene.layout];
  const lit =
    view.batch.x.length > 0
      ? ` Yellow: ${scene.layout === "curve" ? `the next batch of ${labels[racer]}` : "its next batch"}.`
      : "";
  const [x, y] = view.axes.map(withTicks);
  const interact = (/** @type {Area} */ area) => (isAdding ? pointAdder(race, area) : nothing);
  return html`<figure class="chart fit-rows">
    <figcaption>
      ${what}${scene.hasMargin ? " Dashed: the margin. Circled: support vectors." : ""}${lit}${scene.heldOut > 0 ? " Hollow: held out." : ""}${view.missed.x.length > 0 ? " Ringed: predicted wrongly." : ""}
    </figcaption>
    ${plot(`${y.label} against ${x.label}. ${what}`, [frame, theme, isAdding, app.choices.view.cursor], () => ({ theme, x, y, draw, interact }))}
  </figure>`;
}

/**
 * @param {Race} race
 * @param {LossSurface} surface
 */
function lossFigure(race, { ranges, labels, units, contours: map }) {
  const { app, config, frame, theme, racer } = race;
  const start = /** @type {Point} */ (/** @type {{ start: unknown }} */ (config.problem).start);
  const canMove = app.canSet("start");
  const draw = (/** @type {Area} */ area) => {
    const { x, y } = area;
    const now = frame.runs[racer].params;
    return [
      paths(race, area, [0, 1]),
      startRing([x(start[0]), y(start[1])], canMove ? "drag me" : "start", theme),
      stepArrows(race, [x(now[0]), y(now[1])], ([across, up]) => [x(across) - x(0), y(up) - y(0)]),
    ];
  };
  const interact = (/** @type {Area} */ area) =>
    canMove
      ? pointPicker("The start", area, start, (start, gesture) => app.set({ start }, { gesture }))
      : nothing;
  const [x, y] = ranges.map((range, axis) => ({ range, label: labels[axis], unit: units[axis] }));
  return html`<figure class="chart fit-loss">
    <figcaption>The loss of every possible fit, with each racer's path. Stronger blue is lower.</figcaption>
    ${plot("A contour map of the loss", [frame, theme, canMove], () => ({ theme, x, y, isMap: true, backdrop: contours(map, theme), draw, interact }))}
  </figure>`;
}

/** @param {Race} race */
export function stage(race) {
  const { app, setup, view, theme, labels, isLesson } = race;
  const { layout, features, classes, training, heldOut, leftOut, surface, isSparse } =
    /** @type {FitScene} */ (setup.scene);
  const axisPicker = (
    /** @type {string} */ label,
    /** @type {string} */ option,
    /** @type {number} */ usual,
  ) =>
    inline(
      label,
      select(label, [...features.entries()], Math.min(view[option] ?? usual, features.length - 1), (index) =>
        app.choose({ view: { [option]: Number(index) } }),
      ),
    );

  const classKey = classes.map((name, index) => {
    const { shape, colour } = lookOf(theme, index);
    return html`<span
      ><svg class="mark" viewBox="-6 -6 12 12" aria-hidden="true"><path d=${shape} fill=${colour} /></svg
      >${name}</span
    >`;
  });
  const counts = [
    `${number(training)} rows to train on`,
    heldOut > 0 && `${number(heldOut)} held out`,
    leftOut > 0 && `${number(leftOut)} left out for a missing cell`,
  ];
  return html`<div class="row fit-tools">
      ${isLesson && labels.length > 1 ? inline("Show", racerSelect(race, "Racer shown")) : nothing}
      ${layout === "regions" && features.length > 2 ? [axisPicker("Across", "across", 0), axisPicker("Up", "up", 1)] : nothing}
      ${canAddPoints(race) ? pointButtons(race) : nothing}
      ${app.shows("data") ? html`<span class="row end">${drawerButton(app, "predict", "Predict a row")}${drawerButton(app, "data", "Your own data")}</span>` : nothing}
    </div>
    <div class="side-by-side fit">
      ${rowsFigure(race)}${surface ? lossFigure(race, surface) : isSparse ? weightsFigure(race) : nothing}
    </div>
    <div class="legend">
      <small>${counts.filter(Boolean).join(", ")}.</small
      >${classes.length > 0 ? html`<small>Classes:</small>${classKey}` : nothing}${equation(race)}
    </div>
    ${layout === "curve" || surface ? legend(race) : nothing}`;
}
