// Writes a PNG as a stream of rows. An encoder that holds the whole image would need it three times over.

import { bindings } from "../../init.js";
import { bytesOf, joined, streamOf } from "../bytes.js";
import { COLOUR_TYPE, NO_DATA, SIGNATURE, bigEndian, chunk } from "./chunks.js";

/** @import { Image } from "../image.js" */

/** About this many bytes of pixels are compressed at a time. */
const BATCH = 1 << 18;
/** Pixels a metre, for one pixel in each unit. */
const PER_METRE = new Map(Object.entries({ cm: 100, inch: 1 / 0.0254 }));
/** From this many bytes, 8-bit samples are compressed by the engine. That is several times as fast as zlib. */
const LARGE = 1 << 23;

/** @param {Image} image As `toStored` gives it, with 8 or 16 unsigned bits. */
export async function* encodePng(image) {
  const { width, height, channels, data, metadata = {} } = image;
  const { palette, profile, colourChunks = {}, noData, placement: { resolution, unit = "" } = {} } = metadata;
  const { grey, greyAlpha, rgb, rgba } = COLOUR_TYPE;
  const colourType = palette ? COLOUR_TYPE.palette : [grey, greyAlpha, rgb, rgba][channels - 1];
  const bits = 8 * data.BYTES_PER_ELEMENT;
  yield joined([
    SIGNATURE,
    chunk("IHDR", [...bigEndian(width), ...bigEndian(height), bits, colourType, 0, 0, 0]),
  ]);

  for (const [name, body] of Object.entries(colourChunks)) yield chunk(name, body);
  if (profile) {
    const packed = await new Response(deflated([new Uint8Array(profile)].values())).arrayBuffer();
    yield chunk("iCCP", joined([new TextEncoder().encode("ICC profile\0\0"), new Uint8Array(packed)]));
  }
  if (palette) yield chunk("PLTE", palette);
  else if (noData !== undefined && channels === 1) {
    // ImageJ cuts a 16-bit PNG that has a transparent value to 8 bits, so there the value is only noted.
    yield bits === 8 ? chunk("tRNS", [0, noData]) : chunk("tEXt", new TextEncoder().encode(NO_DATA + noData));
  }
  const perMetre = PER_METRE.get(unit);
  if (resolution && perMetre) {
    yield chunk("pHYs", [...resolution.flatMap((one) => [...bigEndian(Math.round(one * perMetre))]), 1]);
  }

  if (bits === 8 && data.length >= LARGE) {
    const compressor = new (bindings().FastDeflate)();
    for (const rows of filteredRows(image)) yield chunk("IDAT", compressor.push(rows));
    yield chunk("IDAT", compressor.finish());
  } else {
    const reader = deflated(filteredRows(image)).getReader();
    for (let piece; (piece = (await reader.read()).value);) yield chunk("IDAT", piece);
  }
  yield chunk("IEND", []);
}

/** @param {Iterator<import("../bytes.js").Bytes>} pieces */
function deflated(pieces) {
  return streamOf(pieces).pipeThrough(new CompressionStream("deflate"));
}

/**
 * Batches of rows, in which each byte is stored less its prediction.
 * @param {Image} image
 */
function* filteredRows({ width, height, channels, data }) {
  const bytes = bytesOf(data);
  const size = data.BYTES_PER_ELEMENT;
  const rowBytes = width * channels * size;
  const count = Math.ceil(BATCH / rowBytes);
  for (let y = 0; y < height; y += count) {
    const above = y === 0 ? new Uint8Array(rowBytes) : bytes.subarray((y - 1) * rowBytes, y * rowBytes);
    const rows = bytes.subarray(y * rowBytes, (y + count) * rowBytes);
    yield /** @type {import("../bytes.js").Bytes} */ (bindings().filterPngRows(above, rows, channels, size));
  }
}
