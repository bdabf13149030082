// A control that is removed or disabled while it has the focus would drop it to the top of the host's page.

const CONTROLS = 'button, select, input, textarea, summary, a[href], [tabindex="0"]';

/**
 * Gives a function to call after each render. It hands a dropped focus to the control now nearest to its place.
 * @param {ShadowRoot} root
 */
export function keepFocus(root) {
  /** @type {{ control: Element, ancestors: EventTarget[], index: number } | undefined} */
  let last;
  const usableIn = (/** @type {ParentNode} */ parent) =>
    [...parent.querySelectorAll(CONTROLS)].filter(
      (control) => !control.matches(":disabled") && control.getClientRects().length > 0,
    );
  root.addEventListener("focusin", (event) => {
    const control = /** @type {Element} */ (event.target);
    last = {
      control,
      ancestors: event.composedPath().slice(1),
      index: [...root.querySelectorAll(CONTROLS)].indexOf(control),
    };
  });
  // The reader may take the focus away themselves. A control that is being removed is gone by the microtask.
  root.addEventListener("focusout", ({ target }) =>
    queueMicrotask(() => {
      const isUsable = last?.control.isConnected && !last.control.matches(":disabled");
      if (target === last?.control && isUsable) last = undefined;
    }),
  );
  return () => {
    if (!last || (last.control.isConnected && !last.control.matches(":disabled"))) return;
    const { control, ancestors, index } = last;
    last = undefined;
    if (
      (root.activeElement ?? control) !== control ||
      (!root.activeElement && document.activeElement !== document.body)
    )
      return;
    const near = ancestors.flatMap((part) =>
      part instanceof Element && root.contains(part) ? [usableIn(part)] : [],
    );
    const all = [...root.querySelectorAll(CONTROLS)];
    const distance = (/** @type {Element} */ other) => Math.abs(all.indexOf(other) - index);
    const [nearest] =
      near.find((controls) => controls.length > 0)?.sort((a, b) => distance(a) - distance(b)) ?? [];
    /** @type {HTMLElement | undefined} */ (nearest)?.focus({ preventScroll: true });
  };
}
