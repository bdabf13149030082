// The racers of the registration paper.

const KINDS = /** @type {const} */ (["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"]);

/** The paper's six rules, each with its default step. @type {import("#config").Optimizer[]} */
export const SIX_RULES = KINDS.map((kind) => ({ kind }));
