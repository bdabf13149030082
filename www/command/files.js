// The command's files. It never replaces an input, and a file appears only once it is whole.

import { openAsBlob, rmSync } from "node:fs";
import { access, constants, lstat, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { constants as system } from "node:os";
import { basename, join } from "node:path";
import { byName, stemOf } from "../formats/names.js";

/** What counts as an image in a folder. Those that Node cannot read are taken too, so that they are reported. */
const IS_IMAGE = /^[^.].*\.(png|tiff?|btf|jpe?g|jfif|webp|gif|bmp|avif|heic|dng)$/i;

/**
 * The images in a folder, in the order of their names, or else the one path, even if it is missing.
 * @param {string} path
 */
export async function listInputs(path) {
  const isFolder = (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
  if (!isFolder) return { path, isFolder, files: [path] };
  const names = (await readdir(path)).filter((name) => IS_IMAGE.test(name)).sort(byName);
  if (names.length === 0) throw new Error(`The folder ${path} holds no images.`);
  return { path, isFolder, files: names.map((name) => join(path, name)) };
}

/** A file that is read only as its parts are needed. @param {string} path */
export async function openFile(path) {
  await access(path, constants.R_OK).catch(({ code }) => {
    throw new Error(
      `Cannot read "${path}": ${code === "ENOENT" ? "there is no such file" : "it may not be opened"}`,
    );
  });
  return Object.assign(await openAsBlob(path), { name: basename(path) });
}

/** The same for two paths only if they lead to one file, by whatever links. @param {string} path */
async function identityOf(path) {
  const file = await stat(path, { bigint: true }).catch(() => undefined);
  return file && `${file.dev}:${file.ino}`;
}

export class OutputFolder {
  #folder;
  #inputs;
  #overwrites;
  /** The stems that are in use, in lower case, since some disks do not tell the cases apart. */
  #stems = new Set();

  /**
   * @param {string} folder
   * @param {string[]} inputs
   * @param {boolean} overwrites
   */
  static async open(folder, inputs, overwrites) {
    return new OutputFolder(folder, new Set(await Promise.all(inputs.map(identityOf))), overwrites);
  }

  /**
   * @param {string} folder
   * @param {Set<string | undefined>} inputs
   * @param {boolean} overwrites
   */
  constructor(folder, inputs, overwrites) {
    this.#folder = folder;
    this.#inputs = inputs;
    this.#overwrites = overwrites;
    /** The file that is being written. */
    this.partial = join(folder, `.descent-lab-${process.pid}.partial`);
    for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
      process.once(signal, () => process.exit(128 + system.signals[signal]));
    }
    process.once("exit", () => rmSync(this.partial, { force: true }));
  }

  /** A stem for the outputs of one input. It is numbered if another input, such as a.png beside a.jpg, has taken it. @param {string} input */
  stemFor(input) {
    let stem = stemOf(basename(input));
    for (let copy = 2; this.#stems.has(stem.toLowerCase()); copy++)
      stem = `${stemOf(basename(input))}-${copy}`;
    this.#stems.add(stem.toLowerCase());
    return stem;
  }

  /** Throws unless all of these may be written. @param {string[]} names */
  async check(...names) {
    for (const path of names.map((name) => join(this.#folder, name))) {
      const identity = await identityOf(path);
      if (identity && this.#inputs.has(identity))
        throw new Error(`${path} is an input, so it is not replaced.`);
      if (!this.#overwrites && (await lstat(path).catch(() => undefined))) {
        throw new Error(`${path} exists already. Give --overwrite to replace it.`);
      }
    }
  }

  /**
   * Writes a file, and gives its path.
   * @param {string} name
   * @param {string | Uint8Array | AsyncIterable<Uint8Array>} content
   */
  async write(name, content) {
    const path = join(this.#folder, name);
    await this.check(name);
    try {
      await writeFile(this.partial, content);
      await this.check(name);
      await rename(this.partial, path);
    } finally {
      await rm(this.partial, { force: true });
    }
    return path;
  }
}
