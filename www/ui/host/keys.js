// A host cannot see which control inside a shadow root has the focus, so a slide deck would turn its page on
// every arrow that moves a slider. Keys that a control uses stop here, and all others reach the host.

/** @param {ShadowRoot} root */
export function keepOwnKeys(root) {
  for (const type of ["keydown", "keypress"]) {
    root.addEventListener(type, (event) => {
      const { key, target, defaultPrevented } = /** @type {KeyboardEvent} */ (event);
      const control = /** @type {Element} */ (target);
      const isPressed = control.matches("button, summary, [type=checkbox], [type=file]");
      const isUsed = isPressed
        ? key === " " || key === "Enter"
        : control.matches("input, select, textarea") && key !== "Tab" && key !== "Escape";
      if (isUsed || defaultPrevented) event.stopPropagation();
    });
  }
}

/** @param {Event} event */
export function isInTextBox(event) {
  const [target] = event.composedPath();
  return target instanceof Element && target.matches("textarea, input:not([type])");
}

/**
 * Ctrl+Z undoes, and with Shift redoes. A box for text keeps those keys for its own typing.
 * @param {EventTarget} target
 * @param {import("../state/store.js").Store} store
 * @param {AbortSignal} signal
 */
export function undoByKeys(target, store, signal) {
  const press = (/** @type {Event} */ event) => {
    const { key, ctrlKey, metaKey, shiftKey, defaultPrevented } = /** @type {KeyboardEvent} */ (event);
    if (key?.toLowerCase() !== "z" || !(ctrlKey || metaKey) || isInTextBox(event) || defaultPrevented) return;
    event.preventDefault();
    if (shiftKey) store.redo();
    else store.undo();
  };
  // It listens on the way in, since a slider's keys never come out again.
  target.addEventListener("keydown", press, { signal, capture: true });
}
