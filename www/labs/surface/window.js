// Panning and zooming a surface's map. The window is a choice of view, and holds only for the formula that it was made on.

import { html } from "lit";
import { ARROWS, dragging, pointerShare } from "../../ui/draw/pointer.js";

/** @import { Race } from "../../ui/app.js" */
/** @import { Point } from "../../ui/draw/plot.js" */

/** One press zooms by this factor, or pans by this share of the window. */
const ZOOM = 1.5;
const PAN = 0.1;
/** A narrower window than this share of its distance from 0 would show rounding, and a wider one no racer. */
const NARROWEST = 1e-9;
const WIDEST = 1e9;

/**
 * Shows `ranges` moved by shares of their size, and scaled about a point that is given in such shares.
 * @param {Race} race
 * @param {number[][]} ranges
 * @param {{ by?: number[], factor?: number, about?: number[] }} move
 */
function show({ app, setup }, ranges, { by = [0, 0], factor = 1, about = [0.5, 0.5] }) {
  const axes = setup.about.params.map((_, axis) => {
    const [low, high] = ranges[axis];
    return [0, 1].map((end) => low + (high - low) * (by[axis] + about[axis] + (end - about[axis]) * factor));
  });
  const fits = (/** @type {number[]} */ [low, high]) =>
    high - low > NARROWEST * Math.max(Math.abs(low), NARROWEST) && Math.max(-low, high) < WIDEST;
  const windowOf = /** @type {import("#wasm").SurfaceScene} */ (setup.scene).formula;
  if (axes.every(fits)) app.choose({ view: { window: [...axes[0], ...(axes[1] ?? [0, 1])], windowOf } });
}

/** @type {(race: Race, ranges: number[][]) => unknown} The buttons. */
export function windowButtons(race, ranges) {
  const { app, view, frame } = race;
  const isMoved = /** @type {import("#wasm").SurfaceView} */ (frame.view).map !== null;
  return html`<span class="row">
    <button
      aria-pressed=${Boolean(view.isPanning)}
      @click=${() => app.choose({ view: { isPanning: !view.isPanning } })}
    >
      Pan
    </button>
    <button aria-label="Zoom in" @click=${() => show(race, ranges, { factor: 1 / ZOOM })}>+</button>
    <button aria-label="Zoom out" @click=${() => show(race, ranges, { factor: ZOOM })}>−</button>
    <button
      aria-disabled=${!isMoved}
      @click=${() => app.choose({ view: { windowOf: undefined, isPanning: false } })}
    >
      Whole map
    </button>
  </span>`;
}

/** @type {(race: Race, ranges: number[][]) => unknown} What lies over the map while it is being panned. */
export function panner(race, ranges) {
  const drag = dragging(([left, top]) => ({
    move: ([x, y]) => show(race, ranges, { by: [left - x, y - top] }),
  }));
  const press = (/** @type {KeyboardEvent} */ event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    show(race, ranges, { by: [PAN * arrow[0], -PAN * arrow[1]] });
  };
  return html`<div
    class="grabbable holds"
    role="application"
    tabindex="0"
    aria-label="The map. Drag it, or use the arrow keys."
    @pointerdown=${drag}
    @keydown=${press}
  ></div>`;
}

/**
 * A listener that zooms about the pointer: on a pinch of a touchpad, on Ctrl and the wheel, or on the wheel alone
 * while panning. Otherwise the wheel scrolls the page.
 * @param {Race} race
 * @param {number[][]} ranges
 */
export function zoomer(race, ranges) {
  return (/** @type {WheelEvent} */ event) => {
    if (!event.ctrlKey && !race.view.isPanning) return;
    event.preventDefault();
    const [x, y] = pointerShare(event);
    show(race, ranges, {
      factor: ZOOM ** Math.max(-0.5, Math.min(0.5, event.deltaY / 50)),
      about: [x, 1 - y],
    });
  };
}
