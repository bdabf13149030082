// The files of a drop or a paste, with those in its folders.

import { byName } from "../../formats/names.js";

/** What a folder holds that is never the user's data. */
const IS_CLUTTER = /^(\.|__MACOSX$|(readme|licen[cs]e)(\.(md|txt))?$|thumbs\.db$|desktop\.ini$)/i;
/** A drop of more is a mistake, such as a whole disk. */
const MOST_FILES = 2 ** 16;

/** @type {WeakMap<File, string>} */
const paths = new WeakMap();

/** A file's path from the folder that was dropped or picked, or else its name. @param {File} file */
export const pathOf = (file) => paths.get(file) ?? (file.webkitRelativePath || file.name);

/** @param {File} file */
export const isFromFolder = (file) => paths.has(file);

/** @typedef {{ name: string, file?: () => Promise<File>, list?: () => Promise<Item[]> }} Item A file, or else a folder. */

/** @type {(entry: FileSystemEntry) => Item} */
function ofEntry(entry) {
  const [file, folder] = /** @type {[FileSystemFileEntry, FileSystemDirectoryEntry]} */ ([entry, entry]);
  if (entry.isFile) return { name: entry.name, file: () => new Promise((...settle) => file.file(...settle)) };
  // A folder gives its entries a hundred at a time.
  const list = async () => {
    const [reader, items] = [folder.createReader(), /** @type {Item[]} */ ([])];
    for (let more; (more = await new Promise((...settle) => reader.readEntries(...settle))).length > 0;)
      items.push(...more.map(ofEntry));
    return items;
  };
  return { name: entry.name, list };
}

/** @type {(handle: any) => Item} It is a FileSystemHandle. */
function ofHandle(handle) {
  if (handle.kind === "file") return { name: handle.name, file: () => handle.getFile() };
  const list = async () => {
    const items = [];
    for await (const inner of handle.values()) items.push(ofHandle(inner));
    return items;
  };
  return { name: handle.name, list };
}

/**
 * Adds all the files at or under an item to `files`, and gives that list.
 * @param {Item} item
 * @param {File[]} files
 */
async function gather(item, path = item.name, files = []) {
  if (files.length >= MOST_FILES) throw new Error(`it holds over ${MOST_FILES} files`);
  const file = await item.file?.();
  if (file) (paths.set(file, path), files.push(file));
  const inner = (await item.list?.())?.filter(({ name }) => !IS_CLUTTER.test(name)) ?? [];
  for (const one of inner.sort((a, b) => byName(a.name, b.name)))
    await gather(one, `${path}/${one.name}`, files);
  return files;
}

/**
 * The files in a folder that is being dropped. Chromium opens no entry for a page from the disk, and only it has handles.
 * @param {FileSystemEntry} entry
 * @param {DataTransferItem & { getAsFileSystemHandle?: () => Promise<unknown> }} item
 */
async function filesIn(entry, item) {
  try {
    const handle = location.protocol === "file:" && (await item.getAsFileSystemHandle?.());
    return await gather(handle ? ofHandle(handle) : ofEntry(entry));
  } catch (cause) {
    const reason =
      cause instanceof DOMException
        ? "this browser cannot open it here. Pick its files instead"
        : /** @type {Error} */ (cause).message;
    throw new Error(`Cannot read the folder ${entry.name}: ${reason}.`, { cause });
  }
}

/**
 * It must be called during the event, after which the browser empties the transfer. Rejects if a folder cannot be
 * read, or if there is no file in all.
 * @param {DataTransfer} transfer
 */
export async function filesOf(transfer) {
  const lists = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry?.();
    return entry?.isDirectory ? filesIn(entry, item) : (item.getAsFile() ?? []);
  });
  const files = (await Promise.all(lists)).flat();
  if (files.length === 0) throw new Error("That folder holds no files to open.");
  return files;
}
