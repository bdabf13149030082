// A pair, by swipe, blink, checkerboard or difference. A drag looks around, places the moving image, or marks a region.

import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { drawing } from "../../ui/draw/canvas.js";
import { dragging, nudging } from "../../ui/draw/pointer.js";
import { alert, checkbox, choices } from "../../ui/views/parts.js";
import { Aligner } from "./aligner.js";
import { fixedLayer, marksLayer, movingLayer } from "./layers.js";
import { set, setRegion } from "./state.js";
import { Viewport } from "./viewport.js";

/** @import { App } from "../../ui/app.js" */
/** @import { Facts, Found } from "./pair-service.js" */

const MODES = [
  ["swipe", "Swipe"],
  ["blink", "Blink"],
  ["checkerboard", "Checkerboard"],
  ["difference", "Difference"],
];
/** @type {Record<string, string>} */
const READING = {
  swipe:
    "The fixed image is left of the line, and the moving one right of it. Hatching marks where that has no data.",
  blink:
    "The two take turns, and nothing jumps if they are aligned. With reduced motion, hover or focus to turn.",
  checkerboard: "Shapes run on across the squares if they are aligned.",
  difference: "It is dark where they agree. Images that differ in contrast stay bright.",
  place: "The moving image lies half transparent on the fixed one. Drag it, or use the arrow keys.",
  mark: "Drag a rectangle over the fixed image.",
};
/** A drag that marks less than this share of the image's side is taken for a slip. */
const SMALLEST_REGION = 0.02;
/** How many CSS pixels an arrow key moves the placed image, and the view. */
const KEY_MOVE = { image: 4, view: 40 };
/** @type {number[][][]} */
const NO_GRID = [];

/**
 * What a drag in the viewer does.
 * @param {App} app
 * @param {string} mode
 * @returns {Parameters<typeof dragging>[0]}
 */
const dragIn = (app, mode) => (start, gesture) => {
  const viewport = app.part(Viewport);
  const { placement, regions } = app.part(Aligner).state;
  const { centre, size, step, zoom } = viewport;
  const moved = (/** @type {number[]} */ share) => share.map((at, axis) => (at - start[axis]) * size[axis]);
  /** @param {number[]} share */
  const move = (share) => {
    // A second finger has made this a pinch.
    if (viewport.zoom !== zoom || fingers.size > 1) return;
    if (mode === "place") app.edit(set({ placement: shifted(placement, moved(share), step) }), { gesture });
    else if (mode === "mark") {
      const [[a, b], [c, d]] = [start, share].map((point) => viewport.imageShare(point));
      viewport.choose({ box: [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)] });
    } else if (mode === "swipe" && zoom === 1) viewport.choose({ swipe: Math.max(0, Math.min(1, share[0])) });
    else viewport.choose({ centre: viewport.inShares(moved(share)).map((by, axis) => centre[axis] - by) });
  };
  const end = async () => {
    const { box } = viewport;
    const isMarked = box && Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_REGION;
    if (isMarked) await app.edit(setRegion({ box, isIgnored: regions[0]?.isIgnored ?? false }));
    viewport.choose({ box: undefined, ...(isMarked && { tool: "" }) });
  };
  return { move, end };
};

/** @type {(placement: number[], by: number[], step: number) => number[]} `by` is in CSS pixels. */
const shifted = (placement, by, step) =>
  placement.map((value, index) => (index < 2 ? Number((value + by[index] * step).toFixed(1)) : value));

/** @type {Map<number, number[]>} Where each finger that is down on a viewer last was. */
const fingers = new Map();

/** A listener that zooms by the change in the gap between two fingers. @param {Viewport} viewport */
const pinching =
  (viewport) =>
  (/** @type {PointerEvent} */ { type, pointerId, clientX, clientY, isPrimary }) => {
    const gap = ([a, b] = [...fingers.values()]) =>
      fingers.size === 2 ? Math.hypot(a[0] - b[0], a[1] - b[1]) : 0;
    const before = gap();
    if (type === "pointerdown" && isPrimary) fingers.clear();
    if (type === "pointerup" || type === "pointercancel") fingers.delete(pointerId);
    else if (type === "pointerdown" || fingers.has(pointerId)) fingers.set(pointerId, [clientX, clientY]);
    if (type === "pointermove" && before > 0) viewport.choose({ zoom: (viewport.zoom * gap()) / before });
  };

/**
 * @param {string} label
 * @param {number} share
 * @param {(share: number) => void} set
 */
function slider(label, share, set) {
  const input = (/** @type {Event} */ { target }) =>
    set(/** @type {HTMLInputElement} */ (target).valueAsNumber);
  return html`<label class="inline"
    >${label} <input type="range" max="1" step="0.01" .value=${live(String(share))} @input=${input}
  /></label>`;
}

/**
 * What the viewer does now. With no motion to show, the user places the moving image.
 * @param {Viewport} viewport
 * @param {Found | undefined} found
 */
function modeOf({ tool, mode, guess }, found) {
  const motion = found?.result.matrix ? found.result : (found?.guesses[guess] ?? found?.guesses[0])?.matrix;
  return { motion: tool === "place" ? undefined : motion, mode: tool || (motion ? mode : "place") };
}

/**
 * @param {App} app
 * @param {Facts} fixed
 * @param {Found | undefined} found
 * @param {import("../../ui/draw/palette.js").Theme} theme
 */
export function viewer(app, fixed, found, theme) {
  const viewport = app.part(Viewport);
  const { placement, regions, expands } = app.part(Aligner).state;
  const { swipe, zoom, centre, showsGrid } = viewport;
  const { motion, mode } = modeOf(viewport, found);
  const drawn = viewport.drawn(motion, placement);
  const isComparing = mode === viewport.mode;
  const grid = isComparing && showsGrid && found ? found.grid : NO_GRID;
  const box = viewport.box ?? regions[0]?.box;
  const isIgnored = regions[0]?.isIgnored;
  const corners = box && [0, 2].map((at) => [box[at] * fixed.width - 0.5, box[at + 1] * fixed.height - 0.5]);

  const press =
    mode === "place"
      ? nudging(
          placement,
          (now, arrow) => shifted(now, arrow, KEY_MOVE.image * viewport.step),
          (placement, gesture) => app.edit(set({ placement }), { gesture }),
        )
      : nudging(
          centre,
          (now, arrow) => viewport.inShares(arrow).map((by, axis) => now[axis] + KEY_MOVE.view * by),
          (centre) => viewport.choose({ centre }),
        );
  const onResize = (/** @type {number[]} */ ...size) => viewport.choose({ size });
  const pinch = pinching(viewport);
  const drag = dragging(dragIn(app, mode));
  const moving = drawn && movingLayer(drawn, { mode, swipe, isClipped: !expands }, theme);
  const marks =
    drawn && (corners || grid.length > 0) ? marksLayer(drawn, { grid, corners, isIgnored }) : undefined;
  return html`<div class="row">
      ${isComparing ? choices("How to compare", MODES, mode, (mode) => viewport.choose({ mode })) : nothing}
      ${mode === "swipe" ? slider("Line", swipe, (swipe) => viewport.choose({ swipe })) : nothing}
      ${slider("Zoom", Math.log(zoom) / Math.log(viewport.mostZoom), (share) => viewport.choose({ zoom: viewport.mostZoom ** share }))}
      ${isComparing && found?.grid.length ? checkbox("Bent grid", showsGrid, (showsGrid) => viewport.choose({ showsGrid })) : nothing}
    </div>
    <div
      class="viewer is-${mode}"
      role="img"
      tabindex="0"
      aria-label="The two images compared. ${READING[mode]}"
      @pointerdown=${(/** @type {PointerEvent} */ event) => (pinch(event), drag(event))}
      @pointermove=${pinch}
      @pointerup=${pinch}
      @pointercancel=${pinch}
      @keydown=${press}
    >
      <canvas ${drawing([drawn], drawn && fixedLayer(drawn), onResize)}></canvas>
      <canvas class="marks" ${drawing([drawn, grid, box, isIgnored], marks)}></canvas>
      <canvas class="moving" ${drawing([drawn, mode, swipe, expands, theme], moving)}></canvas>
    </div>
    <small
      >${READING[mode]}${zoom > 1 && isComparing ? " Drag, or use the arrow keys, to look around." : ""}</small
    >${alert(viewport.error)}`;
}
