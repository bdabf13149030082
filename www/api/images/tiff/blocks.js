// Puts a TIFF page's strips or tiles together into interleaved samples, with no regard to what they mean.

import { MOST_BANDS } from "#limits";
import { bytesOf } from "../bytes.js";
import { ARRAYS } from "../image.js";
import { Refusal } from "../refusal.js";
import { checkSize, unpackBits } from "../samples.js";
import { UNCOMPRESSED, decompressor } from "./decompress.js";
import { FORMAT } from "./tags.js";

/** @import { ByteSource } from "../bytes.js" */
/** @import { Image, SampleType, Samples } from "../image.js" */
/** @import { Directory } from "./directory.js" */

const MOST_BLOCKS = 2 ** 18;
const MOST_PAGE_BYTES = 2 ** 30;
/** The predictors store each sample, or each byte of a float, less the one in the pixel before it. */
const [DIFFERENCES, FLOAT_DIFFERENCES] = [2, 3];

/**
 * @param {ByteSource} source
 * @param {Directory} page
 * @param {number} missing The value of the pixels in a block that the file leaves out.
 * @returns {Promise<Image>}
 */
export async function readSamples(source, page, missing) {
  const width = page.number("width");
  const height = page.number("height");
  const channels = page.number("samplesPerPixel", 1);
  const { bits, format, type } = numberType(page);
  const decompress = decompressor(page);
  const { blockWidth, blockHeight, planes, across, down, offsets, lengths } = blockGrid(page, bits);
  const isCompressed = page.number("compression", UNCOMPRESSED) !== UNCOMPRESSED;
  const interleaved = channels / planes;
  const rowBytes = Math.ceil((blockWidth * interleaved * bits) / 8);
  const decodeRow = rowDecoder(page, { bits, format, type }, blockWidth * interleaved, interleaved);

  const data = new ARRAYS[type](width * height * channels);
  if (missing !== 0) data.fill(missing);
  for (let index = 0; index < planes * down * across; index++) {
    if (offsets[index] === 0 && !lengths[index]) continue;
    const plane = Math.floor(index / (across * down));
    const [left, top] = [(index % across) * blockWidth, (Math.floor(index / across) % down) * blockHeight];
    const [columns, rows] = [Math.min(blockWidth, width - left), Math.min(blockHeight, height - top)];
    const block = {
      width: blockWidth,
      rows,
      channels: interleaved,
      length: rows * rowBytes,
      capacity: blockHeight * rowBytes,
    };
    // Some writers give a wrong length, or none, for a block that is not compressed.
    const packed = await source.read(offsets[index], isCompressed ? lengths[index] : block.length);
    const bytes = await decompress(packed, block);
    for (let y = 0; y < rows; y++) {
      const row = decodeRow(bytes.subarray(y * rowBytes, (y + 1) * rowBytes));
      const start = ((top + y) * width + left) * channels + plane;
      if (planes === 1) data.set(row.subarray(0, columns * channels), start);
      else for (let x = 0; x < columns; x++) data[start + x * channels] = row[x];
    }
  }
  const narrow = bits === 64 && format !== FORMAT.float && data.every((value) => value === (value | 0));
  const samples = narrow ? new Int32Array(data) : data;
  return { width, height, channels, bitDepth: 8 * samples.BYTES_PER_ELEMENT, data: samples };
}

/**
 * The samples' width and kind in the file, and the array that holds them exactly.
 * @param {Directory} page
 */
function numberType(page) {
  const [bits, stated] = [page.number("bitsPerSample", 1), page.number("sampleFormat", FORMAT.unsigned)];
  const format = stated === 4 ? FORMAT.unsigned : stated; // 4 is "undefined".
  const differs = (/** @type {ArrayLike<number>} */ list) => Array.from(list).some((one) => one !== list[0]);
  if (differs(page.list("bitsPerSample")) || differs(page.list("sampleFormat"))) {
    throw new Refusal("its bands are of different number types, which is not supported");
  }
  if (format > FORMAT.float) throw new Refusal("it holds complex numbers; save their magnitude");
  // GDAL and libtiff order the three bytes of a 24-bit sample differently, and the file does not say which wrote it.
  const isKnown = format === FORMAT.float ? [16, 32].includes(bits) : bits >= 1 && bits <= 32 && bits !== 24;
  if (!isKnown && bits !== 64)
    throw new Refusal(`its samples of ${bits} bits are not supported; save it with 16 or 32`);
  const whole = `${format === FORMAT.signed ? "Int" : "Uint"}${[8, 16, 32].find((size) => size >= bits)}`;
  const type = bits === 64 ? "Float64" : format === FORMAT.float ? "Float32" : whole;
  return { bits, format, type: /** @type {SampleType} */ (type) };
}

/**
 * How the page is cut into blocks, checked against the limits. A strip is a tile as wide as the page.
 * @param {Directory} page
 * @param {number} bits
 */
function blockGrid(page, bits) {
  const width = page.number("width");
  const height = page.number("height");
  const channels = page.number("samplesPerPixel", 1);
  const blockWidth = page.number("tileWidth", width);
  const blockHeight = page.number("tileHeight", Math.min(height, page.number("rowsPerStrip") || height));
  checkSize(width, height);
  checkSize(blockWidth, blockHeight);
  if (page.number("imageDepth") > 1)
    throw new Refusal("its tiles are 3-D; save it with a page for each slice");
  if (!(Number.isInteger(channels) && channels >= 1)) throw new Error("the header gives no bands");
  const planes = page.number("planarConfiguration") === 2 ? channels : 1;
  const [across, down] = [Math.ceil(width / blockWidth), Math.ceil(height / blockHeight)];
  const [offsets, lengths] = page.list("tileOffsets").length
    ? [page.list("tileOffsets"), page.list("tileByteCounts")]
    : [page.list("stripOffsets"), page.list("stripByteCounts")];
  const blocks = planes * across * down;
  if (offsets.length < blocks) throw new Error("the file lists too few blocks");
  const bytes = across * blockWidth * down * blockHeight * channels * Math.ceil(bits / 8);
  if (blocks > MOST_BLOCKS || bytes > MOST_PAGE_BYTES || channels > MOST_BANDS) {
    throw new Refusal(
      `it is too large: ${channels} bands in ${blocks} blocks of ${bytes} bytes in all, ` +
        `over the limit of ${MOST_BANDS} bands, ${MOST_BLOCKS} blocks and ${MOST_PAGE_BYTES} bytes`,
    );
  }
  return { blockWidth, blockHeight, planes, across, down, offsets, lengths };
}

/**
 * The function that turns one row of a block into numbers. It uses the same array for every row.
 * @param {Directory} page
 * @param {ReturnType<typeof numberType>} numbers
 * @param {number} count The samples in a row.
 * @param {number} stride The samples in a pixel.
 * @returns {(bytes: Uint8Array) => Samples}
 */
function rowDecoder(page, { bits, format, type }, count, stride) {
  const predictor = page.number("predictor", 1);
  const size = bits / 8;
  const row = new ARRAYS[type](count);
  if (predictor > FLOAT_DIFFERENCES || (predictor > 1 && !Number.isInteger(size))) {
    throw new Refusal(`its TIFF predictor (${predictor}, on ${bits} bits) is not supported`);
  }
  if (!Number.isInteger(size)) {
    return (bytes) => (unpackBits(bytes, bits, row), format === FORMAT.signed ? extendSign(row, bits) : row);
  }

  // The row's bytes are first put in little-endian order, which typed arrays have wherever WebAssembly runs.
  const isHalf = format === FORMAT.float && bits === 16;
  const isLong = format !== FORMAT.float && bits === 64;
  const raw = isHalf || isLong ? new Uint8Array(count * size) : bytesOf(row);
  const words = new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array }[
    /** @type {1 | 2 | 4 | 8} */ (size)
  ](raw.buffer);
  return (bytes) => {
    if (predictor === FLOAT_DIFFERENCES) {
      // The highest bytes of all the samples come first.
      accumulate(bytes, stride);
      for (let k = 0; k < size; k++) {
        for (let at = 0; at < count; at++) raw[at * size + size - 1 - k] = bytes[k * count + at];
      }
    } else if (page.isLittleEndian || size === 1) raw.set(bytes);
    else {
      for (let k = 0; k < size; k++) {
        for (let at = 0; at < raw.length; at += size) raw[at + k] = bytes[at + size - 1 - k];
      }
    }
    if (predictor === DIFFERENCES) accumulate(words, stride);
    for (let at = 0; isHalf && at < count; at++) row[at] = fromHalf(Number(words[at]));
    for (let at = 0; isLong && at < count; at++) row[at] = fromLong(BigInt(words[at]), format);
    return row;
  };
}

/**
 * Undoes differences. The sums wrap round, as the array's type does.
 * @param {Uint8Array | Uint16Array | Uint32Array | BigUint64Array} words
 * @param {number} stride
 */
function accumulate(words, stride) {
  const numbers = /** @type {Uint8Array} */ (words);
  for (let at = stride; at < numbers.length; at++) numbers[at] += numbers[at - stride];
}

/**
 * @param {Samples} row
 * @param {number} bits
 */
function extendSign(row, bits) {
  for (let at = 0; at < row.length; at++) row[at] = (row[at] << (32 - bits)) >> (32 - bits);
  return row;
}

/** @param {number} word A float of 16 bits: a sign, 5 bits of exponent and 10 of fraction. */
function fromHalf(word) {
  const sign = word >> 15 ? -1 : 1;
  const exponent = (word >> 10) & 31;
  const fraction = (word & 1023) / 1024;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/**
 * @param {bigint} word
 * @param {number} format
 */
function fromLong(word, format) {
  const value = Number(format === FORMAT.signed ? BigInt.asIntN(64, word) : word);
  if (Number.isSafeInteger(value)) return value;
  throw new Refusal("it holds 64-bit integers over 2^53, which would not stay exact; save it with 32 bits");
}
