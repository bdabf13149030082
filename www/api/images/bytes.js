// Reading a file a part at a time, so that a long stack on a disk is never held whole.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {{ size: number, read(start: number, length: number): Promise<Bytes> }} ByteSource */

/** A Blob is read at least this much at a time, since each read of one takes a trip to the disk. */
const READ_AHEAD = 1 << 18;

/**
 * What `read` gives must not be changed. It rejects a range that goes past the end.
 * @param {Blob | Bytes} file
 * @returns {ByteSource}
 */
export function byteSource(file) {
  const size = file instanceof Blob ? file.size : file.length;
  let held = { start: 0, bytes: file instanceof Blob ? new Uint8Array() : file };
  return {
    size,
    async read(start, length) {
      if (!(start >= 0 && start + length <= size)) throw new Error("the file ends too soon");
      let part = held;
      if (file instanceof Blob && (start < part.start || start + length > part.start + part.bytes.length)) {
        const slice = file.slice(start, Math.min(size, start + Math.max(length, READ_AHEAD)));
        part = { start, bytes: new Uint8Array(await slice.arrayBuffer()) };
        if (length <= READ_AHEAD) held = part;
      }
      return part.bytes.subarray(start - part.start, start - part.start + length);
    },
  };
}

/** @param {ArrayBufferView} bytes */
export const viewOf = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** @param {ArrayBufferView} array */
export const bytesOf = (array) =>
  new Uint8Array(/** @type {ArrayBuffer} */ (array.buffer), array.byteOffset, array.byteLength);

/**
 * A few bytes as characters, as signatures and the names of chunks are written.
 * @param {Uint8Array} bytes
 * @param {number} start
 * @param {number} length
 */
export const lettersAt = (bytes, start, length) =>
  String.fromCharCode(...bytes.subarray(start, start + length));

/** @param {ArrayLike<number>[]} parts */
export function joined(parts) {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/**
 * A stream that takes each piece from `pieces` only when its reader wants one.
 * @param {Iterator<Bytes> | AsyncIterator<Bytes>} pieces
 * @returns {ReadableStream<Bytes>}
 */
export function streamOf(pieces) {
  return new ReadableStream({
    async pull(stream) {
      const { done, value } = await pieces.next();
      return done ? stream.close() : stream.enqueue(value);
    },
  });
}
