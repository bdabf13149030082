// Dragging in a picture, by mouse, touch or keyboard.

/** @import { Point } from "./plot.js" */

/** Where each arrow key points on the screen. @type {Record<string, Point | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Where a pointer is in an element, as shares of its width and height. It is right under CSS scaling too.
 * @param {MouseEvent} event
 * @returns {Point}
 */
export function pointerShare({ clientX, clientY, currentTarget }) {
  const { left, top, width, height } = /** @type {Element} */ (currentTarget).getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

/** A finger that moves less than this many pixels has tapped. Browsers begin to scroll at about this distance. */
const TAP = 8;

/**
 * A listener for `pointerdown`, which follows that pointer until it is lifted. Other fingers are ignored. Where a
 * finger may scroll the page, nothing begins until it has tapped or moved sideways.
 * @param {(start: Point, gesture: object) => { move: (share: Point) => unknown, end?: () => unknown }} begin
 *   `move` is also told the first point. `gesture` makes the whole drag one Undo.
 */
export function dragging(begin) {
  return (/** @type {PointerEvent} */ down) => {
    if (!down.isPrimary || down.button !== 0) return;
    const element = /** @type {HTMLElement} */ (down.currentTarget);
    const stopper = new AbortController();
    const start = pointerShare(down);
    const begun = () => {
      const drag = begin(start, {});
      drag.move(start);
      return drag;
    };
    const touched = [element, /** @type {Element} */ (down.target)];
    const mayScroll =
      down.pointerType === "touch" && touched.every((part) => getComputedStyle(part).touchAction !== "none");
    let drag = mayScroll ? undefined : begun();
    const follow = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== down.pointerId) return;
      const [across, up] = [event.clientX - down.clientX, event.clientY - down.clientY].map(Math.abs);
      const isMeant =
        event.type === "pointerup" ? up < TAP : event.type === "pointermove" && across > Math.max(TAP, up);
      if (isMeant) drag ??= begun();
      if (event.type === "pointermove") return drag?.move(pointerShare(event));
      stopper.abort();
      drag?.end?.();
    };
    element.setPointerCapture(down.pointerId);
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"]))
      element.addEventListener(type, follow, { signal: stopper.signal });
  };
}

/** @type {WeakMap<object, { gesture: object, value: any, presses: number }>} */
const nudges = new WeakMap();

/**
 * A listener for `keydown`, which moves a value by the arrow keys. Quick presses build on each other, even before
 * the first shows, and all until the focus leaves are one gesture.
 * @template Value
 * @param {Value} shown
 * @param {(value: Value, arrow: Point, event: KeyboardEvent) => Value} move
 * @param {(value: Value, gesture: object) => unknown} commit
 */
export function nudging(shown, move, commit) {
  return async (/** @type {KeyboardEvent} */ event) => {
    const arrow = ARROWS[event.key];
    const element = /** @type {Element} */ (event.currentTarget);
    if (!arrow) return;
    event.preventDefault();
    if (!nudges.has(element)) element.addEventListener("blur", () => nudges.delete(element), { once: true });
    const nudge = nudges.get(element) ?? { gesture: {}, value: shown, presses: 0 };
    nudges.set(element, nudge);
    nudge.value = move(nudge.presses++ > 0 ? nudge.value : shown, arrow, event);
    await commit(nudge.value, nudge.gesture);
    nudge.presses--;
  };
}
