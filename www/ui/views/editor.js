// The editor of a student's own code.

import { html, noChange } from "lit";
import { Directive, directive } from "lit/directive.js";
import { createEditor } from "prism-code-editor";
import { editHistory } from "prism-code-editor/commands";
import "prism-code-editor/prism/languages/javascript";
import { raceDraft, setDraft } from "../state/document.js";

/** @typedef {(code: string, gesture: object) => Promise<unknown>} OnEdit */

class CodeEditor extends Directive {
  /** @type {import("prism-code-editor").PrismEditor | undefined} */
  #editor;
  /** @type {OnEdit} */
  #onEdit = async () => {};
  /** The code in the document. The editor is ahead of it while edits are on their way. */
  #code = "";
  #pending = 0;
  #gesture = {};

  /** @type {(code: string, onEdit: OnEdit) => typeof noChange} */
  render = () => noChange;

  /**
   * @param {any} part
   * @param {[string, OnEdit]} values
   */
  update(part, [code, onEdit]) {
    this.#code = code;
    this.#onEdit = onEdit;
    if (!this.#editor) {
      // It leaves Tab alone, so that the keyboard is never trapped.
      this.#editor = createEditor(
        part.element,
        { language: "javascript", value: code, wordWrap: true },
        editHistory(),
      );
      this.#editor.on("update", async (typed) => {
        if (typed === this.#code && this.#pending === 0) return;
        this.#pending++;
        await this.#onEdit(typed, this.#gesture);
        this.#pending--;
      });
      this.#editor.textarea.addEventListener("focus", () => (this.#gesture = {}));
      this.#editor.textarea.ariaLabel = "Code";
    }
    if (this.#pending === 0 && this.#editor.value !== code) this.#editor.setOptions({ value: code });
    return noChange;
  }
}

export const codeEditor = directive(CodeEditor);

/**
 * @param {import("../app.js").Race} race
 * @param {number} racer
 */
export function editor({ app, config, player }, racer) {
  const { code: raced = "" } = /** @type {{ code?: string }} */ (config.optimizers[racer]);
  const code = app.document.drafts[racer] ?? raced;
  const run = async () => {
    await app.store.settled;
    app.runner.endless.enable(app.document.drafts[racer] ?? raced);
    // Before the start there would be nothing to see, so the race is played.
    const isTaken = await app.edit(raceDraft(racer), { isAllowed: app.canSet("code", racer) });
    if (isTaken && player.time === 0 && !app.awaitsPrediction) player.play();
  };
  /** @type {OnEdit} */
  const type = (typed, gesture) => app.edit(setDraft(racer, typed === raced ? null : typed), { gesture });
  return html`<div class="wide">
    <div class="editor" ${codeEditor(code, type)}></div>
    <button class="primary" @click=${run}>Race this code</button>
  </div>`;
}
