// The button that starts or cancels a long piece of work, and how far it has come.

import { html, nothing } from "lit";

/**
 * @param {string} label
 * @param {{ isRunning: boolean, result?: { cancelled: boolean } }} state
 * @param {{ start: () => unknown, cancel: () => unknown }} actions
 * @param {[number, number]} progress
 */
export function launcher(label, { isRunning, result }, { start, cancel }, [done, total]) {
  const status =
    result && !isRunning ? `${result.cancelled ? "Cancelled: " : ""}${done} of ${total} done` : "";
  return html`<button class="primary" @click=${isRunning ? cancel : start}>
      ${isRunning ? "Cancel" : label}
    </button>
    ${isRunning ? html`<progress aria-label="Progress" max=${total || 1} value=${done}></progress>` : nothing}
    <small role="status">${status}</small>`;
}
