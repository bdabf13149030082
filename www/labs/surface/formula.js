// The box in which a surface's formula is typed. The map follows each key that leaves a whole formula.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { typeset } from "../../ui/maths.js";
import { keep, setExperiment } from "../../ui/state/document.js";
import { bound } from "../../ui/views/control.js";
import { field } from "../../ui/views/field.js";

/** @import { Race } from "../../ui/app.js" */
/** @import { Entry } from "../../api/types.js" */
/** @typedef {{ text: string, mistake: string, over: string }} Draft Text that is no formula yet, and the one that runs meanwhile. */

/** Where a browser cannot fit the box to its text, it gets a line for about this many characters. */
const LINE_LENGTH = 40;
const MOST_LINES = 6;

/**
 * @param {Race} race
 * @param {Entry} entry
 */
export function formulaField({ app, setup }, { label, help }) {
  const { formula, tex } = /** @type {import("#wasm").SurfaceScene} */ (setup.scene);
  /** @type {Draft | undefined} */
  const kept = app.document.kept.surface?.draft;
  const draft = kept?.over === formula ? kept : undefined;
  /** @type {(text: string) => import("../../ui/state/document.js").Action} */
  const type = (text) => async (document) => {
    const { runner } = app;
    const mistake = text.trim()
      ? await runner.call((session) => session.ask("surface", "checkFormula", text))
      : help;
    const over = /** @type {import("#wasm").SurfaceScene} */ ((runner.setup ?? setup).scene).formula;
    if (mistake) return keep("surface", { draft: { text, mistake, over } })(document);
    const config = await runner.withProblemSettings(document.experiment.config, { formula: text });
    return keep("surface", { draft: undefined })(setExperiment({ config })(document));
  };
  /** @type {import("../../ui/views/control.js").Binding} */
  const binding = {
    value: draft?.text ?? formula,
    isLive: true,
    commit: (text, how) => app.edit(type(text), { ...how, isAllowed: app.canSet("formula") }),
  };
  return html`<div class="field formula-box" title=${help}>
    <span>${label}</span>
    <textarea
      rows=${Math.min(MOST_LINES, Math.ceil((String(binding.value).length + 1) / LINE_LENGTH))}
      aria-label=${label}
      aria-invalid=${Boolean(draft)}
      spellcheck="false"
      autocapitalize="off"
      autocomplete="off"
      @keydown=${(/** @type {KeyboardEvent} */ event) => event.key === "Enter" && event.preventDefault()}
      ${bound(binding)}
    ></textarea>
    <div class="typeset" role="status" tabindex=${draft ? nothing : 0}>
      ${draft ? html`<small class="warning">${draft.mistake}</small>` : guard([tex], () => typeset(tex))}
    </div>
  </div>`;
}

/**
 * The list of shapes, which names none while a typed formula is in force.
 * @param {Race} race
 * @param {Entry} entry
 */
export function shapeField({ app, config }, entry) {
  const isTyped = Boolean(/** @type {{ formula?: string }} */ (config.problem).formula);
  return field({ ...entry, value: isTyped ? null : entry.value }, (set) => set.shape && app.set(set));
}
