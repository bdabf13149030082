// The directories of a TIFF or a BigTIFF: for each image in the file, a table of tags. EXIF has the same form.

import { MOST_FRAMES } from "#limits";
import { byteSource, lettersAt, viewOf } from "../bytes.js";
import { Refusal } from "../refusal.js";
import { GEO_TAGS, TAG, TYPE_LAYOUT } from "./tags.js";

/** @import { ByteSource, Bytes } from "../bytes.js" */

/** @typedef {{ type: number, values: ArrayLike<number> }} Entry A rational is two values. */

export const MOST_PAGES = MOST_FRAMES;
/** The tags of one file may take this many bytes. Pages can share a tag, so the file's size is no bound. */
const MOST_TAG_BYTES = 2 ** 27;
const WANTED = new Set([...Object.values(TAG), ...GEO_TAGS]);

export class Directory {
  /**
   * @param {Map<number, Entry>} entries
   * @param {boolean} isLittleEndian
   */
  constructor(entries, isLittleEndian) {
    this.entries = entries;
    this.isLittleEndian = isLittleEndian;
  }

  /** @param {keyof typeof TAG} name */
  list(name) {
    return this.entries.get(TAG[name])?.values ?? [];
  }

  /**
   * @param {keyof typeof TAG} name
   * @param {number} [fallback] What the standard says that a missing tag means.
   */
  number(name, fallback = NaN) {
    return this.list(name)[0] ?? fallback;
  }

  /** @param {keyof typeof TAG} name */
  bytes(name) {
    return this.entries.has(TAG[name]) ? Uint8Array.from(this.list(name)) : undefined;
  }

  /** @param {keyof typeof TAG} name */
  text(name) {
    return new TextDecoder().decode(this.bytes(name)).split("\0")[0];
  }
}

/**
 * Yields the directories in the order of the file's chain, each followed by those that it holds.
 * @param {ByteSource} source
 */
export async function* readDirectories(source) {
  const header = await source.read(0, Math.min(16, source.size));
  const isLittleEndian = lettersAt(header, 0, 2) === "II";
  /** @type {(bytes: Bytes, kind: string, at: number) => number} */
  const get = (bytes, kind, at) =>
    Number(/** @type {any} */ (viewOf(bytes))[`get${kind}`](at, isLittleEndian));
  const isBig = get(header, "Uint16", 2) === 43;
  const [offsetKind, offsetSize, countKind, countSize] = isBig
    ? ["BigUint64", 8, "BigUint64", 8]
    : ["Uint32", 4, "Uint16", 2];
  const entrySize = 4 + 2 * offsetSize;
  let tagBytes = 0;

  /** @param {number} start */
  async function readOne(start) {
    const count = get(await source.read(start, countSize), countKind, 0);
    const table = await source.read(start + countSize, count * entrySize + offsetSize);
    /** @type {Map<number, Entry>} */
    const entries = new Map();
    for (let at = 0; at < count * entrySize; at += entrySize) {
      const [tag, type] = [get(table, "Uint16", at), get(table, "Uint16", at + 2)];
      if (!WANTED.has(tag) || !TYPE_LAYOUT[type] || entries.has(tag)) continue;
      const [kind, size, parts] = TYPE_LAYOUT[type];
      const [length, field] = [get(table, offsetKind, at + 4) * parts, at + 4 + offsetSize];
      const bytes =
        length * size <= offsetSize
          ? table.subarray(field, field + length * size)
          : await source.read(get(table, offsetKind, field), length * size);
      if ((tagBytes += bytes.length) > MOST_TAG_BYTES) {
        throw new Refusal(`it is too large: its tags are over the limit of ${MOST_TAG_BYTES} bytes`);
      }
      const values =
        kind === "Uint8"
          ? new Uint8Array(bytes)
          : Array.from({ length }, (_, k) => get(bytes, kind, k * size));
      entries.set(tag, { type, values });
    }
    return {
      directory: new Directory(entries, isLittleEndian),
      next: get(table, offsetKind, count * entrySize),
    };
  }

  const waiting = [get(header, offsetKind, offsetSize)];
  const seen = new Set([0]);
  for (let start; (start = waiting.pop()) !== undefined;) {
    if (seen.has(start)) continue;
    if (seen.add(start).size > MOST_PAGES + 1) {
      throw new Refusal(`it is too large: it has over the limit of ${MOST_PAGES} pages`);
    }
    const { directory, next } = await readOne(start);
    yield directory;
    waiting.push(next, ...Array.from(directory.list("subDirectories")).slice(0, MOST_PAGES).reverse());
  }
}

/**
 * The orientation in a block of EXIF. Viewers pass over a block that is damaged, and so does this.
 * @param {Bytes | undefined} exif
 */
export async function exifOrientation(exif) {
  if (!exif) return 1;
  const tiff = exif.subarray(lettersAt(exif, 0, 4) === "Exif" ? 6 : 0);
  const first = await readDirectories(byteSource(tiff))
    .next()
    .catch(() => undefined);
  return first?.value?.number("orientation", 1) ?? 1;
}
