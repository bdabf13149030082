// The disk and the terminal, as the command asks for them.

import * as fs from "node:fs";
import { randomUUID } from "node:crypto";
import { basename, join, resolve, sep } from "node:path";

const isFolder = (/** @type {string} */ path) => fs.existsSync(path) && fs.statSync(path).isDirectory();

/** To open a pipe would be to wait for ever. A broken link counts, so that it is reported. */
const isFile = (/** @type {string} */ path) => !fs.existsSync(path) || fs.statSync(path).isFile();

/** @param {string} path */
function open(path) {
  const descriptor = fs.openSync(path, "r");
  let buffer = Buffer.alloc(0);
  return {
    size: fs.fstatSync(descriptor).size,
    /** @type {(start: number, length: number) => Uint8Array} The engine copies the bytes at once. */
    read(start, length) {
      if (buffer.length < length) buffer = Buffer.allocUnsafe(length);
      return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, start));
    },
    close: () => fs.closeSync(descriptor),
  };
}

/**
 * @param {(message: import("./index.js").Message) => void} tell Sends a message to the main thread.
 * @param {boolean} isTerminal
 * @returns {import("#wasm").NodeSystem}
 */
export function nodeSystem(tell, isTerminal) {
  return {
    input: (path) => ({ name: basename(path), open: () => open(path) }),
    list: (path) =>
      isFolder(path) ? fs.readdirSync(path).filter((name) => isFile(join(path, name))) : undefined,
    join,
    parts: (path) => resolve(path).split(sep).slice(1),
    identity(path) {
      const file = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
      return file && `${file.dev}:${file.ino}`;
    },
    exists: (path) => Boolean(fs.lstatSync(path, { throwIfNoEntry: false })),
    createFolder: (path) => void fs.mkdirSync(path, { recursive: true }),
    createTemporary(folder) {
      const path = join(folder, `.descent-lab-${randomUUID()}.partial`);
      tell(["temporary", path]);
      const descriptor = fs.openSync(path, "wx");
      return {
        path,
        write: (bytes) => fs.writeFileSync(descriptor, bytes),
        close: () => fs.closeSync(descriptor),
      };
    },
    rename: fs.renameSync,
    remove: (path) => fs.rmSync(path, { force: true }),
    print: (text) => tell(["stdout", text]),
    warn: (text) => tell(["stderr", text]),
    isTerminal,
  };
}
