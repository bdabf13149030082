// The editor of a student's own rule.

import { html, noChange } from "lit";
import { Directive, directive } from "lit/directive.js";
import { createEditor } from "prism-code-editor";
import { editHistory } from "prism-code-editor/commands";
import "prism-code-editor/prism/languages/javascript";

class CodeEditor extends Directive {
  /** @type {import("prism-code-editor").PrismEditor | undefined} */
  #editor;
  /** @type {(code: string) => void} */
  #onEdit = () => {};

  /** @type {(code: string, onEdit: (code: string) => void) => typeof noChange} */
  render = () => noChange;

  /**
   * @param {any} part
   * @param {[string, (code: string) => void]} values
   */
  update(part, [code, onEdit]) {
    this.#onEdit = onEdit;
    if (!this.#editor) {
      // It leaves Tab alone, so that the keyboard is never trapped.
      this.#editor = createEditor(
        part.element,
        { language: "javascript", value: code, wordWrap: true },
        editHistory(),
      );
      this.#editor.on("update", (code) => this.#onEdit(code));
      this.#editor.textarea.ariaLabel = "Code";
    }
    if (this.#editor.value !== code) this.#editor.setOptions({ value: code });
    return noChange;
  }
}

const codeEditor = directive(CodeEditor);

/**
 * @param {string} code
 * @param {(code: string) => void} onEdit
 * @param {() => unknown} onRun
 */
export function editor(code, onEdit, onRun) {
  return html`<div class="wide">
    <div class="editor" ${codeEditor(code, onEdit)}></div>
    <button class="primary" @click=${onRun}>Race this code</button>
  </div>`;
}
