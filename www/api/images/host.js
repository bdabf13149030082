// Files as the engine reads and writes them: a part at a time, and without waiting.

/** @import { HostFile } from "#wasm" */
/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** Each read of a Blob takes a trip to the disk. So it is read in pieces, which grow while the reading goes on. */
const [LEAST_PIECE, MOST_PIECE, GROWTH] = [2 ** 16, 2 ** 24, 8];
/** A worker holds this many pieces. A TIFF's directories, their tags and its pixels may each lie apart. */
const MOST_HELD = 4;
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
  if (file instanceof Blob) return { name: nameOf(file), open: () => new BlobReader(file).open() };
  return {
    name: "",
    open: () => ({ size: file.length, read: (start, length) => file.subarray(start, start + length) }),
  };
}

/** Reads a Blob in pieces. Outside a worker, a read of a piece that is not here throws, and `settle` then tries again. */
export class BlobReader {
  #blob;
  /** @type {{ start: number, bytes: Bytes }[]} The one that was used last is last. */
  #pieces = [];
  /** @type {number | undefined} Where the first read that failed started. */
  #missing;

  /** @param {Blob} blob */
  constructor(blob) {
    this.#blob = blob;
    this.name = nameOf(blob);
  }

  open() {
    return { size: this.#blob.size, read: this.#read.bind(this) };
  }

  /**
   * @param {number} at
   * @param {number} length
   */
  #read(at, length) {
    const index = this.#pieces.findLastIndex(({ start, bytes }) => at >= start && at < start + bytes.length);
    if (index >= 0) this.#pieces.push(...this.#pieces.splice(index, 1));
    else if (canReadBlobs)
      this.#add(at, new FileReaderSync().readAsArrayBuffer(this.#sliceAt(at, length)), MOST_HELD);
    else {
      this.#missing ??= at;
      throw new Error("this part of the file has not been fetched");
    }
    const { start, bytes } = this.#pieces[this.#pieces.length - 1];
    return bytes.subarray(at - start, at - start + length);
  }

  /** @param {number} at */
  #sliceAt(at, least = 0, most = MOST_PIECE) {
    const before = this.#pieces.findLast(({ start, bytes }) => at >= start && at <= start + 2 * bytes.length);
    const length = before ? Math.min(most, GROWTH * before.bytes.length) : LEAST_PIECE;
    return this.#blob.slice(at, at + Math.max(least, length));
  }

  /** @type {(start: number, buffer: ArrayBuffer, mostHeld: number) => void} */
  #add(start, buffer, mostHeld) {
    if (buffer.byteLength === 0 && start < this.#blob.size) throw new Error("the file has changed");
    this.#pieces = [...this.#pieces, { start, bytes: new Uint8Array(buffer) }].slice(-mostHeld);
  }

  async fetchAll() {
    this.#add(0, await this.#blob.arrayBuffer(), 1);
  }

  /**
   * Calls `work` until it has had all the bytes that it wants.
   * @template Result
   * @param {() => Result} work
   * @param {number} [mostHeld] How many pieces to hold at once, for work that does not go back.
   * @returns {Promise<Result>}
   */
  async settle(work, mostHeld = Infinity) {
    for (this.#pieces = this.#pieces.slice(-MOST_HELD); ;) {
      this.#missing = undefined;
      try {
        const result = work();
        if (this.#missing === undefined) return result;
      } catch (error) {
        if (this.#missing === undefined) throw error;
      }
      // Work that starts again each time needs pieces that keep growing, or it would take quadratic time.
      const slice = this.#sliceAt(this.#missing, 0, mostHeld === Infinity ? 2 ** 28 : MOST_PIECE);
      this.#add(this.#missing, await slice.arrayBuffer(), mostHeld);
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
