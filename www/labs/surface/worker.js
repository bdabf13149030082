// What the surface lab runs in the race's worker.

import { bindings } from "../../api/init.js";

/**
 * Why a formula is refused, in the words of the page, or "".
 * @param {unknown} _race
 * @param {string} formula
 */
export function checkFormula(_race, formula) {
  try {
    new (bindings().RaceHandle)({
      problem: { kind: "surface", formula },
      optimizers: [{ kind: "sgd" }],
    }).free();
    return "";
  } catch (error) {
    return /** @type {import("#wasm").Refusal} */ (error).plainMessage;
  }
}
