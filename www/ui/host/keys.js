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
