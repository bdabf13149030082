// What the surface lab runs in the race's worker.

import { bindings } from "../../api/init.js";

/**
 * Why a formula is refused, in the words of the page, or "".
 * @param {import("#wasm").RaceHandle} race
 * @param {string} formula
 */
export function checkFormula(race, formula) {
  const { parameters } = /** @type {{ parameters?: Record<string, number> }} */ (race.info().config.problem);
  try {
    new (bindings().RaceHandle)({
      problem: { kind: "surface", formula, parameters },
      optimizers: [{ kind: "sgd" }],
    }).free();
    return "";
  } catch (error) {
    return /** @type {import("#wasm").Refusal} */ (error).plainMessage;
  }
}
