// What the user does to a photograph: load it, paint on it, and save its labels.

import { LONGEST_RUN } from "../../formats/config.js";
import { stemOf } from "../../formats/names.js";
import { editConfig, keep, setExperiment } from "../../ui/state/document.js";
import { Job } from "../../ui/state/job.js";

/** @import { App, Race } from "../../ui/app.js" */
/** @import { Stroke, StrokesScene } from "#wasm" */

/** The race holds a copy of the photograph with at most this many pixels a side, which is enough to paint on. */
const LONGEST_SIDE = 640;

/** The copy of the user's photograph, if there is one, and its file, which a saved experiment lacks. @param {App} app */
function photographOf({ experiment, document }) {
  const { image } = /** @type {any} */ (experiment.config.problem);
  return { copy: image instanceof Object ? image : undefined, file: document.kept.strokes?.[image?.id] };
}

/** Whether the photograph may have been shrunk, and its file is not at hand. @param {App} app */
export function hasOnlyCopy(app) {
  const { copy, file } = photographOf(app);
  return !file && copy?.id !== undefined && Math.max(copy.width, copy.height) === LONGEST_SIDE;
}

/** @type {(app: App, name: string, value: unknown) => Promise<any>} */
const ask = (app, name, value) => app.runner.call((session) => session.ask("strokes", name, value), false);

/**
 * Puts the first of some files in the race. The document keeps the file too, to label it at full size.
 * @param {App} app
 * @param {File[]} files
 */
export function openPhotograph(app, [file]) {
  return app.edit(async (document) => {
    const shrunk = await ask(app, "readPhotograph", { file, longestSide: LONGEST_SIDE });
    const { copy } = photographOf(app);
    const isSame = (/** @type {number} */ value, /** @type {number} */ at) => value === copy.data[at];
    // The photograph of a reopened experiment keeps its strokes.
    if (hasOnlyCopy(app) && shrunk.data.every(isSame)) return keep("strokes", { [copy.id]: file })(document);
    // The id ties the copy to its file, since a saved experiment may bring another photograph.
    const [id] = crypto.getRandomValues(new Uint32Array(1));
    const image = { ...shrunk, id };
    const config = await app.runner.withProblemSettings(document.experiment.config, { image });
    return keep("strokes", { [id]: file })(setExperiment({ config })(document));
  });
}

/**
 * Changes the strokes. A race that has not begun goes to its end, so that the labels show at once.
 * @param {App} app
 * @param {(strokes: Stroke[]) => Stroke[]} change
 */
export function changeStrokes(app, change) {
  // An action runs once all earlier ones show, so the scene has every stroke so far.
  const action = editConfig((config) => {
    const { strokes } = /** @type {{ scene: StrokesScene }} */ (app.runner.setup).scene;
    return { ...config, problem: { ...config.problem, strokes: change(strokes) } };
  });
  const showsAll = app.player.time === 0 && !app.player.isPlaying && !app.awaitsPrediction;
  return app.edit(action, { isAllowed: app.canSet("strokes"), ...(showsAll && { time: LONGEST_RUN }) });
}

/** @extends {Job<unknown>} */
export class Saving extends Job {}

/**
 * Saves what the chosen racer makes of the photograph, at the size of its file if that is still at hand.
 * @param {Race} race
 * @param {"mask" | "cut-out"} kind
 */
export function save({ app, racer }, kind) {
  const work = async () => {
    // The last strokes may still be on their way, and the racers on theirs to the time that is set.
    await app.store.settled;
    await app.player.seek(app.player.time);
    const { copy, file } = photographOf(app);
    const { blob, extension } = await ask(app, "saveLabels", { kind, source: file ?? copy, racer });
    await app.exporter.save(`${file ? stemOf(file.name) : "photograph"}-${kind}.${extension}`, blob);
  };
  return app.job(Saving).start([], () => app.attempt(work));
}
