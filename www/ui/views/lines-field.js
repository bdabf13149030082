// A box for a setting that is typed as lines of text, such as a matrix or some constraints.

import { html } from "lit";
import { bound } from "./control.js";

/** @import { Race } from "../app.js" */

/**
 * It commits when the reader leaves it, or presses Ctrl+Enter. Text that is refused stays, so that it can be mended.
 * @param {Race["app"]} app
 * @param {import("../../api/types.js").Entry} entry
 * @param {string[]} lines The setting as it is now.
 * @param {(lines: string[]) => unknown} read Gives the setting for the lines that are not blank.
 * @param {string} placeholder
 */
export function linesField(app, { key, label, help }, lines, read, placeholder) {
  const [drafts, now] = [app.part(Drafts).all, lines.join("\n")];
  const draft = drafts.get(key);
  const commit = async (/** @type {string} */ text) => {
    const isTaken = await app.set({
      [key]: read(
        text
          .split(/[\n;]/)
          .map((line) => line.trim())
          .filter(Boolean),
      ),
    });
    drafts.set(key, isTaken ? undefined : { text, over: now });
    app.changed();
  };
  const enter = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Enter" &&
    (event.ctrlKey || event.metaKey) &&
    /** @type {HTMLElement} */ (event.target).blur();
  return html`<div class="field formula-box" title=${help}>
    <span>${label}</span>
    <textarea
      rows="2"
      aria-label=${label}
      aria-invalid=${draft?.over === now}
      placeholder=${placeholder}
      spellcheck="false"
      autocapitalize="off"
      @keydown=${enter}
      ${bound({ value: draft?.over === now ? draft.text : now, commit })}
    ></textarea>
  </div>`;
}

/** Refused text by key, with the setting that it was typed over. */
class Drafts {
  /** @type {Map<string, { text: string, over: string } | undefined>} */
  all = new Map();
}
