// Moving the start of a registration by hand. Its parameters are the shift right and down, and then any turn.

import { html, nothing } from "lit";
import { dragging, nudging } from "../../ui/draw/pointer.js";
import { grip } from "../../ui/views/point-picker.js";

/** @import { Race } from "../../ui/app.js" */
/** @import { Point } from "../../ui/draw/plot.js" */

/** An arrow key moves the start by this many pixels, or turns it by this many degrees. */
const NUDGE = 5;
/** The grip covers this per cent of the picture's shorter side, which holds a racer's image and its knob. */
const GRIP = 75;

/** @type {(race: Race) => number[]} */
export const startOf = ({ config }) => /** @type {Record<string, any>} */ (config.problem).start;

/**
 * What lies over a picture, and moves the start when it is dragged.
 * @param {Race} race
 * @param {object} handle
 * @param {string} handle.name
 * @param {number[]} handle.from The motion that shows, which a drag begins from.
 * @param {(share: Point, element: HTMLElement) => Point} handle.toPixels From the centre of the moving image.
 * @param {number} handle.span How many pixels of the image the shorter side of the picture spans.
 * @param {(pixel: Point) => boolean} [handle.isTurning] Whether a drag that begins there turns the image.
 * @param {number} [handle.reach] The largest shift.
 * @param {() => unknown} [handle.onRelease] With this, the race waits at its start while it is moved.
 * @param {boolean} [handle.isCopy] Whether another picture moves the same start, and is the one that the keyboard reaches.
 */
export function startMover(
  race,
  { name, from, toPixels, span, isTurning, reach = Infinity, onRelease, isCopy },
) {
  const { app, player } = race;
  if (!app.canSet("start") || !Array.isArray(startOf(race))) return nothing;
  /** @type {(start: number[], gesture: object) => unknown} */
  const commit = (start, gesture) => {
    if (onRelease) player.pause();
    const neat = start
      .map((value, at) => (at < 2 ? Math.max(-reach, Math.min(reach, value)) : value))
      .map((value) => Number(value.toPrecision(4)));
    return app.set({ start: neat }, { gesture, ...(onRelease && { time: 0 }) });
  };
  /** @type {(start: number[], by: number[]) => number[]} */
  const moved = (start, by) => start.map((value, at) => value + (by[at] ?? 0));
  const release = () => app.store.settled.then(onRelease);
  const drag = (
    /** @type {PointerEvent} */ event,
    element = /** @type {HTMLElement} */ (event.currentTarget),
  ) =>
    dragging((first, gesture) => {
      const held = toPixels(first, element);
      const bearing = (/** @type {Point} */ [x, y]) => (Math.atan2(y - from[1], x - from[0]) * 180) / Math.PI;
      /** @type {(to: Point) => number[]} */
      const by = isTurning?.(held)
        ? (to) => [0, 0, ((bearing(to) - bearing(held) + 540) % 360) - 180]
        : (to) => [to[0] - held[0], to[1] - held[1]];
      return { move: (share) => commit(moved(from, by(toPixels(share, element))), gesture), end: release };
    })(event);
  const nudge = nudging(
    from,
    (start, [right, down], { shiftKey }) =>
      moved(start, shiftKey ? [0, 0, NUDGE * (right + down)] : [NUDGE * right, NUDGE * down]),
    commit,
  );
  return html`<div
    class="grabbable"
    role="application"
    tabindex=${isCopy ? -1 : 0}
    aria-label="${name}. Drag it, or move it with the arrow keys and turn it with Shift and the arrow keys.${onRelease ? " Enter lets it go." : ""}"
    @pointerdown=${drag}
    @keydown=${(/** @type {KeyboardEvent} */ event) => (event.key === "Enter" ? release() : nudge(event))}
  >
    ${grip(
      from.slice(0, 2).map((shift) => `calc(50% + ${(100 * shift) / span}cqmin)`),
      `${GRIP}cqmin`,
    )}
  </div>`;
}
