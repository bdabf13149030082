// The actions that put the user's own images and masks in the race.

import { keep, setExperiment } from "../../ui/state/document.js";

/** @import { App } from "../../ui/app.js" */
/** @import { Document } from "../../ui/state/document.js" */
/** @typedef {{ images?: File[], masks?: File[] }} Files */

/**
 * Calls a function of worker.js. It has no time limit, since it runs none of the user's code.
 * @template {keyof typeof import("./worker.js")} Name
 * @param {App} app
 * @param {Name} name
 * @param {unknown[]} values
 * @returns {Promise<Awaited<ReturnType<typeof import("./worker.js")[Name]>>>}
 */
export const ask = (app, name, ...values) =>
  /** @type {any} */ (app.runner.call((session) => session.ask("crf", name, ...values), false));

/**
 * The document with other data, and a run of the usual length for them.
 * @param {App} app
 * @param {Document} document
 * @param {Record<string, unknown>} set
 */
export async function trainOn(app, document, set) {
  const config = await app.runner.withProblemSettings(document.experiment.config, set);
  return setExperiment({ config, length: undefined })(document);
}

/**
 * Takes images, masks or both. One kind waits for the other; once they are in the race, the next files start afresh.
 * @param {App} app
 * @param {Files} files
 */
export function addFiles(app, files) {
  /** @type {import("../../ui/state/document.js").Action} */
  const action = async (document) => {
    const { images, masks } = { ...document.kept.crf?.waiting, ...files };
    if (!images || !masks) return keep("crf", { waiting: files })(document);
    const set = {
      data: await ask(app, "readTrainingData", images, masks),
      features: "photo",
      heldOut: undefined,
    };
    return trainOn(app, keep("crf", { waiting: undefined })(document), set);
  };
  return app.edit(action, { time: 0 });
}

/**
 * Takes dropped files, of which any may be images, masks or neither.
 * @param {App} app
 * @param {File[]} files
 */
export async function receive(app, files) {
  if (app.choices.drawer !== "data") app.toggleDrawer("data");
  const { usable, problems } = await ask(app, "sortFiles", files);
  if (Object.keys(usable).length > 0) await addFiles(app, usable);
  if (problems.length > 0) app.refuse([...problems.slice(0, 3), app.store.refusal].join(" ").trim());
}
