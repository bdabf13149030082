// Draws in an element whose size CSS sets.

import { noChange } from "lit";
import { AsyncDirective, directive } from "lit/async-directive.js";

/** @typedef {{ width: number, height: number }} Size In CSS pixels. */
/** @typedef {(element: any, size: Size, isResized: boolean) => void} Redraw */

class Measured extends AsyncDirective {
  /** @type {Element | undefined} */
  #element;
  /** @type {unknown[]} */
  #inputs = [];
  /** @type {Redraw} */
  #redraw = () => {};
  #size = { width: 0, height: 0 };
  #observer = new ResizeObserver(([{ contentRect }]) => {
    this.#size = contentRect;
    this.#draw(true);
  });

  /** @type {(inputs: unknown[], redraw: Redraw) => typeof noChange} */
  render = () => noChange;

  /**
   * @param {any} part
   * @param {[unknown[], Redraw]} values
   */
  update(part, [inputs, redraw]) {
    const hasChanged =
      inputs.length !== this.#inputs.length || inputs.some((input, index) => input !== this.#inputs[index]);
    if (!this.#element && this.isConnected) this.#observer.observe(part.element);
    [this.#element, this.#inputs, this.#redraw] = [part.element, inputs, redraw];
    if (hasChanged) this.#draw(false);
    return noChange;
  }

  disconnected() {
    this.#observer.disconnect();
  }

  reconnected() {
    if (this.#element) this.#observer.observe(this.#element);
  }

  /** @param {boolean} isResized */
  #draw(isResized) {
    if (this.#size.width > 0) this.#redraw(this.#element, this.#size, isResized);
  }
}

/** On an element: draws once it has a size, and again when it is resized or one of the inputs changes. */
export const measured = directive(Measured);
