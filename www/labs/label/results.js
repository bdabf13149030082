// What the model makes of the whole folder: the image that it is least sure of, and the files to save.

import { csvBlob } from "../../formats/csv.js";
import { stemOf } from "../../formats/names.js";
import { summary } from "./labeller.js";
import { planeStem, stemMaker } from "./pairing.js";
import { isPainted, nameOf } from "./state.js";

/** @import { Labeller } from "./labeller.js" */
/** @import { Entry } from "./state.js" */

const [MODEL, TABLE] = ["labelling.model", "areas.csv"];

/**
 * Does something with the finished model on each image. Gives what went wrong, by the image's name.
 * @param {Labeller} labeller
 * @param {AbortSignal} signal
 * @param {(done: number) => void} report
 * @param {(entry: Entry) => Promise<unknown>} work
 */
async function onEach(labeller, signal, report, work) {
  await labeller.settle();
  const { learned, state } = labeller;
  if (!learned?.hasModel) throw new Error("Paint at least two labels first.");
  /** @type {string[]} */
  const problems = [];
  for (const [at, entry] of state.entries.entries()) {
    signal.throwIfAborted();
    report(at / state.entries.length);
    await work(entry).catch((error) => problems.push(`${nameOf(entry)} was left out: ${error.message}`));
    if (labeller.learned !== learned)
      throw new Error("The paint changed meanwhile, so this was stopped. Ask again.");
  }
  if (problems.length === state.entries.length) throw new Error(summary(problems));
  return problems;
}

/** Shows the image on which the model has most doubt, where more paint will teach it most. @param {Labeller} labeller */
export function goToLeastSure(labeller) {
  return labeller.run("Looking", async (signal, report) => {
    let worst = { id: "", doubt: -1 };
    await onEach(labeller, signal, report, async (entry) => {
      const doubt = await labeller.call("doubt", entry);
      if (doubt > worst.doubt) worst = { id: entry.id, doubt };
    });
    labeller.layer = "doubt";
    labeller.choose(worst.id);
  });
}

/**
 * Labels every image into a new archive, and gives the table of areas and what went wrong.
 * @param {Labeller} labeller
 * @param {AbortSignal} signal
 * @param {(done: number) => void} report
 */
async function labelAll(labeller, signal, report) {
  const stemFor = stemMaker();
  let isWhole = true;
  await labeller.call("beginArchive");
  const problems = await onEach(labeller, signal, report, async (entry) => {
    isWhole ||= entry.plane === 0;
    try {
      await labeller.call("addLabels", entry);
    } catch (error) {
      isWhole = false;
      throw error;
    } finally {
      const stem = () => `masks/${stemFor(entry, stemOf(entry.file.name))}-labels`;
      if (entry.plane === entry.planes - 1)
        await labeller.call("endFile", entry.path, isWhole ? stem() : undefined);
    }
  });
  return { table: csvBlob(await labeller.call("table", labeller.state.names)), problems };
}

/**
 * Adds the paint to the archive, and saves that.
 * @param {Labeller} labeller
 * @param {string} name
 */
async function saveWithStrokes(labeller, name) {
  const [{ entries }, stemFor] = [labeller.state, stemMaker()];
  for (const entry of entries.filter(isPainted))
    await labeller.call("addPaint", entry, `strokes/${stemFor(entry, planeStem(entry))}-strokes`);
  await labeller.app.exporter.save(name, await labeller.call("endArchive"));
  labeller.saved = entries;
}

/** Saves one archive with the masks, the areas, the model and the strokes. @param {Labeller} labeller */
export function saveMasks(labeller) {
  return labeller.run("Labelling", async (signal, report) => {
    const { table, problems } = await labelAll(labeller, signal, report);
    await labeller.call("addFile", TABLE, table);
    await labeller.call("addFile", MODEL, await labeller.call("savedModel", labeller.state.names));
    await saveWithStrokes(labeller, "labels.zip");
    if (problems.length > 0) throw new Error(summary(problems));
  });
}

/** @param {Labeller} labeller */
export function saveAreas(labeller) {
  return labeller.run("Labelling", async (signal, report) => {
    const { table, problems } = await labelAll(labeller, signal, report);
    await labeller.app.exporter.save(TABLE, table);
    if (problems.length > 0) throw new Error(summary(problems));
  });
}

/** @param {Labeller} labeller */
export function saveModel(labeller) {
  return labeller.run("Saving", async () => {
    await labeller.settle();
    await labeller.app.exporter.save(MODEL, await labeller.call("savedModel", labeller.state.names));
  });
}

/** @param {Labeller} labeller */
export function saveStrokes(labeller) {
  return labeller.run("Saving", async () => {
    await labeller.settle();
    await labeller.call("beginArchive");
    await saveWithStrokes(labeller, "strokes.zip");
  });
}
