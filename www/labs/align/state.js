// What the user has made in the aligner, which the document keeps, and the actions that change it.

import { keep } from "../../ui/state/document.js";

/** @import { Matrix, Model } from "../../api/align.js" */
/** @import { Document } from "../../ui/state/document.js" */

/** @typedef {{ box: number[], isIgnored: boolean }} Region Its left, top, right and bottom, as shares of the image. */

/**
 * @typedef {object} State
 * @property {(File | null)[]} pair The fixed image, then the moving one.
 * @property {(Region | null)[]} regions What is marked on each. Only the fixed image's counts.
 * @property {Model} model
 * @property {number[]} placement The moving image as it is placed by hand: a shift, a turn and a scale.
 * @property {Matrix | null} start Where the search starts, if the user has said.
 * @property {boolean} isForced Whether the start is taken as it is, with no search.
 * @property {import("#wasm").Bend | null} startBend The bend that goes with a start that is taken as it is.
 * @property {number[][]} landmarks The places that the user has marked: x and y in the fixed image, and in the moving one.
 * @property {string} axes The order of the stack's pages, if the user has stated it.
 * @property {boolean} expands Whether the saved canvas holds both images.
 * @property {File[] | null} stack One file of many pages, or many files. It shows in place of the pair.
 * @property {number} reference The frame of the stack that stays fixed.
 * @property {number} channel The channel of the stack that the motion is found on.
 */

/** What the user chose for one pair or stack, which would mislead on the next. */
const CHOICES = {
  model: "auto",
  placement: [0, 0, 0, 1],
  start: null,
  isForced: false,
  startBend: null,
  landmarks: [],
  axes: "",
  reference: 0,
  channel: 0,
};
const EMPTY = { ...CHOICES, pair: [null, null], regions: [null, null], expands: false, stack: null };

/** @type {(document: Document) => State} */
export const stateOf = (document) => ({ ...EMPTY, ...document.kept.align });

/** @type {(members: Partial<State>) => (document: Document) => Document} */
export const set = (members) => keep("align", members);

/** @type {(files: (File | null)[]) => (document: Document) => Document} A side that is null keeps its image. */
export const setImages = (files) => (document) => {
  const { pair, regions } = stateOf(document);
  return keep("align", {
    ...CHOICES,
    stack: null,
    pair: pair.map((file, side) => files[side] ?? file),
    regions: regions.map((region, side) => (files[side] ? null : region)),
  })(document);
};

/** @type {(files: File[] | null) => (document: Document) => Document} */
export const setStack = (stack) =>
  keep("align", { model: "auto", reference: 0, channel: 0, axes: "", stack });

/** @type {(region: Region | null) => (document: Document) => Document} */
export const setRegion = (region) => (document) =>
  set({ regions: stateOf(document).regions.with(0, region), isForced: false })(document);
