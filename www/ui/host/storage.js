// Keeps values for this tab alone, so that they outlast a reload and nothing else.
//
// sessionStorage has that life, but holds only a little text. So files and large arrays go to IndexedDB, which
// outlives the tab, under a key that only sessionStorage has. Once the tab is closed, nobody can read them.

import { parse, stringify } from "devalue";
import { createStore, delMany, get, keys, set } from "idb-keyval";
import { newId } from "../state/shelf.js";

const PREFIX = "descent-lab:";
/** A plain list longer than this is kept as a part of its own. */
const LONGEST_INLINE = 2000;
/** A part is encrypted in pieces of this many bytes, so that a large file is never in memory twice. */
const PIECE = 2 ** 24;
/** Parts of tabs that are gone cannot be told from those of tabs that sleep, so they are deleted after a week. */
const KEPT_FOR = 7 * 24 * 3600 * 1000;
const ARRAYS = [
  Uint8Array,
  Uint8ClampedArray,
  Int8Array,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  Float32Array,
  Float64Array,
];

/** @typedef {{ part: string, pieces: number, form: string, name?: string, type?: string, lastModified?: number }} Reference */

/** @typedef {{ reference: Reference, written?: Promise<void>, isWritten?: boolean }} Part */

/** @type {WeakMap<object, Part>} */
const parts = new WeakMap();
/** @type {Map<string, object>} The parts that this page has written, by their ids. */
const written = new Map();
/** @type {Map<string, number>} Counts the saves to each slot, so that a slow one does not overwrite a later one. */
const saves = new Map();
/** @type {Promise<{ key: CryptoKey, store: import("idb-keyval").UseStore }> | undefined} */
let opened;

/** The ids of the parts that some slot names. */
function partsInUse() {
  const slots = Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX));
  return new Set(slots.flatMap((key) => sessionStorage.getItem(key)?.match(/(?<=")\d+-\d+(?=")/g) ?? []));
}

const pieceKeys = (/** @type {Reference} */ { part, pieces }) =>
  Array.from({ length: pieces }, (_, at) => `${part}/${at}`);

function database() {
  return (opened ??= (async () => {
    const name = `${PREFIX}key`;
    const secret = sessionStorage.getItem(name) ?? String(crypto.getRandomValues(new Uint8Array(32)));
    sessionStorage.setItem(name, secret);
    const bytes = Uint8Array.from(secret.split(","), Number);
    const key = await crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["encrypt", "decrypt"]);
    const store = createStore("descent-lab", "parts");
    const used = partsInUse();
    const isAbandoned = (/** @type {string} */ piece) =>
      Date.now() - parseInt(piece) > KEPT_FOR && !used.has(piece.split("/")[0]);
    await delMany((await keys(store)).map(String).filter(isAbandoned), store);
    return { key, store };
  })());
}

/**
 * Whether a value is a long list of plain values or of rows. A list of files or of typed arrays is not.
 * @param {unknown} value
 */
function isLongList(value) {
  if (!Array.isArray(value) || value.length <= LONGEST_INLINE) return false;
  return Array.isArray(value[0]) || !(value[0] instanceof Object);
}

/**
 * What a part is read back as. JSON writes NaN, a pixel with no data, as null, so a list that has one is told apart.
 * @param {any} value
 */
function formOf(value) {
  if (value instanceof Blob) return "File";
  return Array.isArray(value) && value.includes(NaN) ? "ArrayWithNaN" : value.constructor.name;
}

/** @param {any} value A file, a typed array or a long list. */
function partOf(value) {
  const known = parts.get(value);
  if (known) return known;
  const isFile = value instanceof Blob;
  const blob = isFile ? value : new Blob([Array.isArray(value) ? JSON.stringify(value) : value]);
  const { name, lastModified } = /** @type {Partial<File>} */ (value);
  const reference = {
    part: newId(),
    pieces: Math.ceil(blob.size / PIECE),
    form: formOf(value),
    name,
    type: blob.type,
    lastModified,
  };
  /** @type {Part} */
  const part = { reference };
  part.written = (async () => {
    const { key, store } = await database();
    written.set(reference.part, value);
    for (const [at, id] of pieceKeys(reference).entries()) {
      const iv = crypto.getRandomValues(new Uint8Array(12));
      const piece = blob.slice(at * PIECE, (at + 1) * PIECE);
      await set(
        id,
        { iv, data: await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, await piece.arrayBuffer()) },
        store,
      );
    }
    part.isWritten = true;
  })();
  parts.set(value, part);
  return part;
}

/** @param {Reference} reference */
async function readPart(reference) {
  const { key, store } = await database();
  const { form, name = "", type, lastModified } = reference;
  const pieces = [];
  for (const id of pieceKeys(reference)) {
    const { iv, data } = await get(id, store);
    pieces.push(new Blob([await crypto.subtle.decrypt({ name: "AES-GCM", iv }, key, data)]));
  }
  const file = new File(pieces, name, { type, lastModified });
  const Typed = ARRAYS.find((Typed) => Typed.name === form);
  /** @type {object} */
  let value = file;
  if (Typed) value = new Typed(await file.arrayBuffer());
  else if (form === "Array") value = JSON.parse(await file.text());
  else if (form === "ArrayWithNaN") value = JSON.parse(await file.text(), (_, entry) => entry ?? NaN);
  parts.set(value, { reference, isWritten: true });
  return value;
}

/** Deletes the parts that this page wrote and no slot names any more. */
async function deleteUnused() {
  const used = partsInUse();
  for (const [id, value] of written) {
    const part = parts.get(value);
    if (used.has(id) || !part?.isWritten) continue;
    written.delete(id);
    parts.delete(value);
    await delMany(pieceKeys(part.reference), (await database()).store);
  }
}

/** Counts the saves that are waiting for their parts. */
let waiting = 0;

/**
 * Saves a value, and says whether the browser let it. With no new part, that is done before this returns.
 * @param {string} slot
 * @param {unknown} value
 */
export async function saveForTab(slot, value) {
  const save = (saves.get(slot) ?? 0) + 1;
  saves.set(slot, save);
  waiting++;
  try {
    /** @type {Promise<void>[]} */
    const writes = [];
    /** @param {unknown} member */
    const asPart = (member) => {
      if (!(member instanceof Blob || ArrayBuffer.isView(member) || isLongList(member))) return undefined;
      const part = partOf(member);
      if (part.written && !part.isWritten) writes.push(part.written);
      return part.reference;
    };
    // Unlike JSON, this writes a value that is held in many places once, and it comes back as one value.
    const text = stringify(value, { part: asPart });
    if (writes.length > 0) await Promise.all(writes);
    if (save === saves.get(slot)) sessionStorage.setItem(PREFIX + slot, text);
    if (waiting === 1) deleteUnused().catch(() => {});
    return true;
  } catch {
    return false;
  } finally {
    waiting--;
  }
}

/**
 * What was saved in a slot, or undefined if there is nothing or the browser forbids storage.
 * @param {string} slot
 * @returns {Promise<any>}
 */
export async function loadForTab(slot) {
  try {
    const text = sessionStorage.getItem(PREFIX + slot);
    if (text === null) return undefined;
    const found = new Map();
    parse(text, { part: (reference) => found.set(reference.part, reference) });
    for (const [id, reference] of found) found.set(id, written.get(id) ?? (await readPart(reference)));
    return parse(text, { part: (reference) => found.get(reference.part) });
  } catch {
    return undefined;
  }
}
