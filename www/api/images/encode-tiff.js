// Writes an uncompressed TIFF of one strip. geotiff's writer would add map coordinates that the image lacks.

const [SHORT, LONG] = [3, 4];
/** Room for the header, the tags and their lists. */
const DATA_START = 256;

/** @param {Omit<import("./image.js").Image, "bitDepth">} image */
export function encodeTiff({ width, height, channels, data }) {
  const type = data[Symbol.toStringTag];
  const sampleFormat = type.startsWith("Float") ? 3 : type.startsWith("Int") ? 2 : 1;
  const each = (/** @type {number} */ value) => Array(channels).fill(value);
  /** @type {[tag: number, type: number, values: number[]][]} */
  const tags = [
    [256, LONG, [width]],
    [257, LONG, [height]],
    [258, SHORT, each(8 * data.BYTES_PER_ELEMENT)],
    [259, SHORT, [1]], // no compression
    [262, SHORT, [channels < 3 ? 1 : 2]], // grey or RGB
    [273, LONG, [DATA_START]],
    [277, SHORT, [channels]],
    [278, LONG, [height]], // rows in a strip
    [279, LONG, [data.byteLength]],
    [338, SHORT, channels % 2 ? [] : [2]], // alpha that is not premultiplied
    [339, SHORT, each(sampleFormat)],
  ];
  const entries = tags.filter(([, , values]) => values.length > 0);

  // Little-endian, as typed arrays are wherever WebAssembly runs.
  const bytes = new Uint8Array(DATA_START + data.byteLength);
  const view = new DataView(bytes.buffer);
  bytes.set([0x49, 0x49, 42, 0, 8, 0, 0, 0, entries.length, 0]);
  let lists = 10 + 12 * entries.length + 4;
  entries.forEach(([tag, kind, values], index) => {
    const at = 10 + 12 * index;
    view.setUint16(at, tag, true);
    view.setUint16(at + 2, kind, true);
    view.setUint32(at + 4, values.length, true);
    const isInline = values.length <= 2;
    view.setUint32(at + 8, isInline ? values[0] : lists, true);
    if (kind === SHORT)
      values.forEach((value, k) => view.setUint16((isInline ? at + 8 : lists) + 2 * k, value, true));
    if (!isInline) lists += 2 * values.length;
  });
  bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), DATA_START);
  return bytes;
}
