// Files as the engine reads and writes them: a part at a time, and without waiting.

/** @import { HostFile } from "#wasm" */
/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** The least and the most bytes of a Blob that are fetched at once. A read that goes on fetches eight times more. */
const [LEAST_FETCHED, MOST_FETCHED, GROWTH] = [2 ** 12, 2 ** 25, 8];
/** A file that is being written is handed to the browser in parts of this many bytes, which it may keep on the disk. */
const PART_BYTES = 2 ** 24;

/** Only a worker can read a Blob without waiting. */
export const canReadBlobs = "FileReaderSync" in globalThis;

/** @param {Blob | Uint8Array} file */
const nameOf = (file) => ("name" in file ? String(file.name) : "");

/**
 * @param {Blob | Uint8Array} file A Blob needs `canReadBlobs`.
 * @returns {HostFile}
 */
export function hostFile(file) {
  /** @type {(start: number, length: number) => Uint8Array} */
  const read =
    file instanceof Blob
      ? (start, length) =>
          new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(start, start + length)))
      : (start, length) => file.subarray(start, start + length);
  return { name: nameOf(file), open: () => ({ size: file instanceof Blob ? file.size : file.length, read }) };
}

/** A Blob outside a worker. A read of a part that has not been fetched throws, and `settle` then tries again. */
export class FetchedBlob {
  #blob;
  /** @type {{ start: number, bytes: Bytes }[]} */
  #pieces = [];
  /** @type {number | undefined} Where the first read that failed started. */
  #missing;

  /** @param {Blob} blob */
  constructor(blob) {
    this.#blob = blob;
    this.name = nameOf(blob);
  }

  open() {
    const read = (/** @type {number} */ at, /** @type {number} */ length) => {
      const piece = this.#pieces.findLast(({ start, bytes }) => at >= start && at < start + bytes.length);
      if (piece) return piece.bytes.subarray(at - piece.start, at - piece.start + length);
      this.#missing ??= at;
      throw new Error("this part of the file has not been fetched");
    };
    return { size: this.#blob.size, read };
  }

  /**
   * @param {number} start
   * @param {number} length
   */
  async fetch(start, length) {
    const bytes = new Uint8Array(await this.#blob.slice(start, start + length).arrayBuffer());
    if (bytes.length === 0 && start < this.#blob.size) throw new Error("the file has changed");
    this.#pieces.push({ start, bytes });
  }

  /**
   * Calls `work` until it has had all the bytes that it wants.
   * @template Result
   * @param {() => Result} work
   * @param {number} [mostHeld] How many pieces to hold at once, for work that does not go back.
   * @returns {Promise<Result>}
   */
  async settle(work, mostHeld = Infinity) {
    this.#pieces = this.#pieces.slice(-1);
    for (;;) {
      this.#missing = undefined;
      try {
        const result = work();
        if (this.#missing === undefined) return result;
      } catch (error) {
        if (this.#missing === undefined) throw error;
      }
      const [start, last] = [this.#missing, this.#pieces.at(-1)];
      const goesOn = last && start >= last.start && start <= last.start + 2 * last.bytes.length;
      await this.fetch(start, goesOn ? Math.min(MOST_FETCHED, GROWTH * last.bytes.length) : LEAST_FETCHED);
      this.#pieces = this.#pieces.slice(-mostHeld);
    }
  }
}

/** Collects a file that the engine writes, as one array. */
export class BytesSink {
  /** @type {Bytes[]} */
  #pieces = [];

  /** @param {Bytes} bytes */
  write(bytes) {
    this.#pieces.push(bytes);
  }

  bytes() {
    const whole = new Uint8Array(this.#pieces.reduce((length, piece) => length + piece.length, 0));
    this.#pieces.reduce((at, piece) => (whole.set(piece, at), at + piece.length), 0);
    return whole;
  }
}

/** Collects one as a Blob, so that a large one is never held whole. */
export class BlobSink {
  /** @type {Blob[]} */
  #parts = [];
  /** @type {Bytes[]} */
  #pieces = [];
  #held = 0;

  /** @param {Bytes} bytes */
  write(bytes) {
    this.#pieces.push(bytes);
    if ((this.#held += bytes.length) < PART_BYTES) return;
    this.#parts.push(new Blob(this.#pieces.splice(0)));
    this.#held = 0;
  }

  /** @param {string} type */
  blob(type) {
    return new Blob([...this.#parts, ...this.#pieces], { type });
  }
}
