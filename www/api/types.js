// The types that the engine generates. Those of a config come from its declared settings.

/** @typedef {import("#config").Config} Config */
/** @typedef {import("#wasm").About} About */
/** @typedef {import("#wasm").Entry} Entry */
/** @typedef {import("#wasm").FullConfig} FullConfig */
/** @typedef {import("#wasm").RacerSummary} RacerSummary */
/** @typedef {import("#wasm").Refusal} Refusal */
/** @typedef {import("#wasm").Run} Run */
/** @typedef {import("#wasm").Score} Score */
/** @typedef {import("#wasm").StepReport} StepReport */
/** @typedef {import("#wasm").Term} Term */
/** @typedef {import("#wasm").Tuned} Tuned */

export {};
