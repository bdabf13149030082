// What the user has made in the labeller, which the document keeps, and the actions that change it.

import { keep } from "../../ui/state/document.js";
import { fileKey } from "./pairing.js";

/** @import { BrushStroke } from "#wasm" */
/** @import { Document } from "../../ui/state/document.js" */

/**
 * @typedef {object} Source One image of a file.
 * @property {string} id A file is a new object in each message, so the worker knows an image by this.
 * @property {File} file
 * @property {string} path The file's path from the folder that was dropped.
 * @property {number} plane Which of the file's images it is.
 * @property {number} planes How many the file has.
 */

/** @typedef {Source & { strokes: BrushStroke[], mask?: Source }} Entry */

/**
 * @typedef {object} State
 * @property {Entry[]} entries
 * @property {string[]} names The name of each label.
 * @property {File | null} model A saved model. It labels the images until something is painted.
 * @property {string} lastPainted The id of the image that got the last stroke.
 */

/** @type {State} */
const EMPTY = { entries: [], names: ["Background", "Object"], model: null, lastPainted: "" };

/** @type {(document: Document) => State} */
export const stateOf = (document) => ({ ...EMPTY, ...document.kept.label });

/** @type {(change: (state: State) => Partial<State>) => (document: Document) => Document} */
export const update = (change) => (document) => keep("label", change(stateOf(document)))(document);

export const startAfresh = update(() => EMPTY);

/** @type {(id: string, change: (entry: Entry) => Partial<Entry>) => (document: Document) => Document} */
export const updateEntry = (id, change) =>
  update(({ entries }) => ({
    lastPainted: id,
    entries: entries.map((entry) => (entry.id === id ? { ...entry, ...change(entry) } : entry)),
  }));

/** Takes out all the images of one file. @param {Source} source */
export const removeFile = (source) =>
  update(({ entries }) => ({ entries: entries.filter((one) => fileKey(one) !== fileKey(source)) }));

/** @type {(names: string[], count: number) => string[]} At least so many names. */
export const withCount = (names, count) =>
  Array.from({ length: Math.max(count, names.length) }, (_, label) => names[label] ?? `Label ${label}`);

/** @param {Entry} entry */
export const isPainted = ({ strokes, mask }) => strokes.length > 0 || mask !== undefined;

/** @param {Source} source */
export const nameOf = ({ path, plane, planes }) => (planes > 1 ? `${path}, plane ${plane}` : path);
