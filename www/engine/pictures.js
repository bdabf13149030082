// Which pictures each kind of problem has. The engine paints them.

/** @typedef {{ width: number, height: number, data: Uint8ClampedArray<ArrayBuffer> }} Picture RGBA pixels. */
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

/** @typedef {{ fixed: Picture, moving: Picture, truth: Point[] | null, correlations: number[][] | null }} RegistrationScene */
/** @typedef {{ overlay: Picture, frames: (Point[] | null)[], sampled: Point[] | null }} RegistrationView */
/** @typedef {{ map: Picture, ranges: number[][], minima: Point[] }} SurfaceScene */
/** @typedef {{ training: number, heldOut: number, colours: number[][], decoders: string[][], inputs: Picture[] }} CrfScene */
/** @typedef {{ picture: Picture | null, note: string }} CrfTile */
/** @typedef {{ image: number, observed: Picture, truth: Picture, tiles: CrfTile[], drawn: Picture[] }} CrfView */
/** @typedef {RegistrationScene | SurfaceScene | CrfScene} Scene What does not change during a run. */
/** @typedef {RegistrationView | CrfView | null} View What does. */

/**
 * @param {import("#wasm").RaceHandle} race
 * @param {string} kind
 * @returns {Scene}
 */
export function sceneOf(race, kind) {
  if (kind === "registration") return race.registrationScene();
  return kind === "crf" ? race.crfScene() : race.surfaceScene(800, 600);
}

/**
 * @param {import("#wasm").RaceHandle} race
 * @param {string | undefined} kind
 * @param {ViewRequest} request
 * @param {import("../api/types.js").StepReport | null} step
 * @returns {View}
 */
export function viewOf(race, kind, { racer, withStep, overlay, image, layer, decoder }, step) {
  if (kind === "registration") return race.registrationView(racer, { overlay, sampled: withStep });
  return kind === "crf"
    ? race.crfView(image, { layer, decoder }, Uint32Array.from(step?.items.slice(0, 6) ?? []))
    : null;
}
