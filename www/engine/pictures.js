// The types of what the engine draws.

/** @typedef {[number, number]} Point */

/**
 * @typedef {object} ViewRequest What the reader has chosen to see.
 * @property {number} racer
 * @property {boolean} withStep
 * @property {string} overlay
 * @property {number} image
 * @property {string} layer
 * @property {string} decoder
 */

/** @typedef {import("#wasm").Picture} Picture */
/** @typedef {import("#wasm").RegistrationScene} RegistrationScene */
/** @typedef {import("#wasm").RegistrationView} RegistrationView */
/** @typedef {import("#wasm").SurfaceScene} SurfaceScene */
/** @typedef {import("#wasm").CrfScene} CrfScene */
/** @typedef {import("#wasm").CrfTile} CrfTile */
/** @typedef {import("#wasm").CrfView} CrfView */
/** @typedef {import("#wasm").Scene} Scene */
/** @typedef {import("#wasm").View} View */

export {};
