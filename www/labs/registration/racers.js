// The fields of racers that several lessons use.

const KINDS = /** @type {const} */ (["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"]);

/** The paper's six rules, each with its default step. @type {import("#config").Optimizer[]} */
export const SIX_RULES = KINDS.map((kind) => ({ kind }));

/**
 * The same six with these steps.
 * @param {number[]} steps
 * @returns {import("#config").Optimizer[]}
 */
export function sixRules(...steps) {
  return KINDS.map((kind, index) => ({ kind, stepSize: steps[index] }));
}
