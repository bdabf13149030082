// Binds a control to the document, so that it shows the document's value and nothing else.

import { noChange } from "lit";
import { Directive, directive } from "lit/directive.js";

/**
 * @typedef {object} Binding
 * @property {string | boolean} value A boolean is for a tick box.
 * @property {(value: any, how: { gesture?: object }) => unknown} commit It is awaited.
 * @property {boolean} [isLive] Whether each move or key is committed. All of one drag or visit are then one gesture.
 * @property {(shown: string) => boolean} [standsFor] Whether what the control shows is as good as the value.
 */

class Bound extends Directive {
  /** @type {HTMLInputElement | undefined} */
  #control;
  /** @type {Binding | undefined} */
  #binding;
  /** The control keeps what the user has typed and not yet entered, and what is still on its way to the document. */
  #isTyping = false;
  #pending = 0;
  #gesture = {};

  /** @type {(binding: Binding) => typeof noChange} */
  render = () => noChange;

  /**
   * @param {any} part
   * @param {[Binding]} values
   */
  update(part, [binding]) {
    this.#binding = binding;
    if (!this.#control) this.#listen((this.#control = part.element));
    // A list's options are drawn after the list itself.
    if (part.element.localName === "select") queueMicrotask(() => this.#show());
    else this.#show();
    return noChange;
  }

  /** @param {HTMLInputElement} control */
  #listen(control) {
    for (const type of ["pointerdown", "focus"]) control.addEventListener(type, () => (this.#gesture = {}));
    control.addEventListener("input", () =>
      this.#binding?.isLive ? this.#commit() : (this.#isTyping = true),
    );
    control.addEventListener("change", () => this.#binding?.isLive || this.#commit());
    control.addEventListener("blur", () => ((this.#isTyping = false), this.#show()));
  }

  async #commit() {
    const [control, binding] = [this.#control, this.#binding];
    if (!control || !binding) return;
    this.#isTyping = false;
    this.#pending++;
    const value = control.type === "checkbox" ? control.checked : control.value;
    await binding.commit(value, binding.isLive ? { gesture: this.#gesture } : {});
    // The views are drawn a moment after the document changes.
    await null;
    this.#pending--;
    this.#show();
  }

  #show() {
    const [control, binding] = [this.#control, this.#binding];
    if (!control || !binding || this.#isTyping || this.#pending > 0) return;
    const { value, standsFor } = binding;
    if (typeof value === "boolean") control.checked = value;
    else if (control.value !== value && !standsFor?.(control.value)) control.value = value;
  }
}

/** On an input, a list or a text area. Once a commit is over, taken or refused, the control shows the value in force. */
export const bound = directive(Bound);
