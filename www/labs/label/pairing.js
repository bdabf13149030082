// Tells masks from images by their names, and names the results so that they pair up again.

import { byName, stemOf } from "../../formats/names.js";

/** @import { Entry, Source } from "./state.js" */

const MASK_WORDS = "masks?|labels?|strokes|annotations?|truth|seg(?:mentations?)?|gt";
const MASK_WORD = new RegExp(`(?<![a-z])(?:${MASK_WORDS})(?![a-z])|masks?$`, "g");
const MASK_FOLDER = new RegExp(`^(?:ground[ _-]?)?(?:${MASK_WORDS})$`, "i");
const IMAGE_WORD = /(?<![a-z])(?:images?|img|raw)(?![a-z])/g;

/** @param {Source} source Its file's stem, with its plane if the file has several. */
export const planeStem = ({ file, plane, planes }) =>
  stemOf(file.name) + (planes > 1 ? `-plane${plane}` : "");

/** @param {Source} source */
const looksLikeMask = ({ file, path }) =>
  stemOf(file.name).toLowerCase().search(MASK_WORD) >= 0 || MASK_FOLDER.test(path.split("/").at(-2) ?? "");

/** @param {Source} source What an image's name and its mask's have in common. */
const keyOf = ({ file, plane, planes }) =>
  `${stemOf(file.name).normalize().toLowerCase().replace(MASK_WORD, "").replace(IMAGE_WORD, "")} ${planes > 1 ? `plane${plane}` : ""}`
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();

/** @type {(one: Source, other: Source) => number} How many leading folders two paths share. */
function sharedFolders(one, other) {
  const [first, second] = [one, other].map(({ path }) => path.split("/"));
  const parting = first.findIndex((name, at) => name !== second[at]);
  return parting < 0 ? first.length : parting;
}

/** @param {Source} source The same for a file that is dropped twice. Uncompressed images often share a name and a size. */
export const fileKey = ({ path, file }) => `${path}/${file.size}/${file.lastModified}`;

/** @param {Source} source */
const identity = (source) => `${fileKey(source)}/${source.plane}`;

/**
 * Adds some sources. One that is named as the mask of an image becomes that, and any other is an image. Of several
 * masks for one image, the last by name holds, which is the strokes if those were saved beside the results.
 * @param {Entry[]} entries
 * @param {Source[]} sources
 * @returns {Entry[]}
 */
export function withSources(entries, sources) {
  const known = new Set(entries.map(identity));
  const added = sources.filter((one) => !known.has(identity(one))).sort((a, b) => byName(a.path, b.path));
  /** @type {Entry[]} */
  const all = [...entries.map((entry) => ({ ...entry })), ...added.map((one) => ({ ...one, strokes: [] }))];
  // Masks may have come before their images, and then stand as images that are not painted.
  const masks = new Set(
    all.filter((entry) => entry.strokes.length === 0 && !entry.mask && looksLikeMask(entry)),
  );
  /** @type {Map<string, Entry[]>} */
  const images = new Map();
  for (const image of all.filter((entry) => !masks.has(entry)))
    images.set(keyOf(image), [...(images.get(keyOf(image)) ?? []), image]);
  return all.filter((entry) => {
    const namesakes = masks.has(entry) ? images.get(keyOf(entry)) : undefined;
    if (!namesakes) return true;
    const [nearest] = namesakes.toSorted((a, b) => sharedFolders(b, entry) - sharedFolders(a, entry));
    nearest.mask = entry;
    return false;
  });
}

/**
 * Gives each source a stem for its results, under its own folders. No two differ only in case.
 * @returns {(source: Source, stem: string) => string}
 */
export function stemMaker() {
  const taken = new Set();
  return ({ path }, stem) => {
    const wanted = [...path.split("/").slice(1, -1), stem].join("/").replaceAll("\\", "-");
    let free = wanted;
    for (let copy = 2; taken.has(free.toLowerCase()); copy++) free = `${wanted}-${copy}`;
    taken.add(free.toLowerCase());
    return free;
  };
}
