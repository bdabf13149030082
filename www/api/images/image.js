// What an image is.

/**
 * @typedef {Uint8Array | Uint8ClampedArray | Uint16Array | Uint32Array | Int8Array | Int16Array | Int32Array
 *   | Float32Array | Float64Array} Samples
 */

/** @typedef {"Uint8" | "Uint16" | "Uint32" | "Int8" | "Int16" | "Int32" | "Float32" | "Float64"} SampleType */

/**
 * An image as the functions take it, row by row. NaN means no data. ImageData is one too.
 * @typedef {object} ImageInput
 * @property {number} width
 * @property {number} height
 * @property {ArrayLike<number>} data
 * @property {number} [channels] Interleaved: 1 grey (the default), 2 grey and alpha, 3 RGB, 4 RGBA, or more bands.
 * @property {number | null} [alpha] Which channel is opacity. Unless given, it is the last of 2 or of 4.
 * @property {number} [bitDepth] The bits of each sample in the file that it came from.
 * @property {Metadata} [metadata]
 */

/**
 * An image as the functions give it. `pageCount` is there only if its file has more than one page.
 * @typedef {{ width: number, height: number, channels: number, bitDepth: number, data: Samples,
 *   alpha?: number | null, metadata?: Metadata, pageCount?: number }} Image
 */

/**
 * What a file held besides its pixels. `warp` passes it on, and `writeImage` saves it.
 * @typedef {object} Metadata
 * @property {"tiff"} [format] The image came from a TIFF, and is saved as one.
 * @property {SampleType} [sampleType] The number type to save floats in, if they fit.
 * @property {number} [noData] The value that stands for NaN in the file.
 * @property {boolean} [addedAlpha] `warp` added the last channel, only to mark where there is no data.
 * @property {Uint8Array} [profile] An ICC colour profile.
 * @property {Record<string, Uint8Array>} [colourChunks] A PNG's other statements of its colour space.
 * @property {Uint8Array} [palette] The red, green and blue of each entry of the file's colour table.
 * @property {boolean} [isRgb] Whether a TIFF's first three bands are red, green and blue.
 * @property {string} [bandNotes] GDAL's XML, with each band's name, scale and offset.
 * @property {[axis: string, length: number][]} [axes] How a stack's pages are ordered, slowest axis first.
 * @property {Record<string, string>} [imageJ] ImageJ's other properties, such as the time between frames.
 * @property {string} [ome] The XML of an OME-TIFF, with the names of its channels and much else.
 * @property {Placement} [placement]
 */

/**
 * Where an image's pixels lie in the world.
 * @typedef {object} Placement
 * @property {number[]} [resolution] Pixels in one `unit`, across and down.
 * @property {string} [unit] Such as "inch", "cm" or "micron".
 * @property {Record<number, { type: number, values: ArrayLike<number> }>} [geoTags] GeoTIFF's tags, by number.
 */

/**
 * The pages of a file, which are decoded only when asked for.
 * @typedef {{ count: number, read(index: number): Promise<Image> }} Pages
 */

/** @type {Record<SampleType, new (length: number | ArrayLike<number> | ArrayBufferLike) => Samples>} */
export const ARRAYS = /** @type {any} */ ({
  Uint8: Uint8Array,
  Uint16: Uint16Array,
  Uint32: Uint32Array,
  Int8: Int8Array,
  Int16: Int16Array,
  Int32: Int32Array,
  Float32: Float32Array,
  Float64: Float64Array,
});

/** @param {Samples} data */
export function typeOf(data) {
  return /** @type {SampleType} */ (data[Symbol.toStringTag].replace(/(Clamped)?Array/, ""));
}

/**
 * The least and the greatest number of a type.
 * @param {SampleType} type
 */
export function rangeOf(type) {
  if (type.startsWith("Float")) return [-Infinity, Infinity];
  const count = 2 ** Number(type.replace(/\D+/, ""));
  return type.startsWith("Int") ? [-count / 2, count / 2 - 1] : [0, count - 1];
}

/**
 * The number type of the file that an image came from, which may be narrower than that of its data.
 * @param {{ data: Samples, bitDepth?: number, metadata?: Metadata }} image
 * @returns {SampleType}
 */
export function fileTypeOf({ data, bitDepth, metadata }) {
  const type = typeOf(data);
  if (!type.startsWith("Float")) return type;
  if (metadata?.sampleType) return metadata.sampleType;
  return type === "Float32" && (bitDepth === 8 || bitDepth === 16) ? `Uint${bitDepth}` : type;
}

/**
 * Which channel is opacity, or null.
 * @param {{ channels: number, alpha?: number | null }} image
 */
export function alphaOf({ channels, alpha = channels === 2 || channels === 4 ? channels - 1 : null }) {
  return alpha;
}

/**
 * The image with more metadata. Members that are undefined are removed, and so is metadata that is left empty.
 * @template {{ metadata?: Metadata }} Given
 * @param {Given} image
 * @param {Metadata} more
 * @returns {Given}
 */
export function withMetadata({ metadata, ...image }, more) {
  const kept = Object.entries({ ...metadata, ...more }).filter(([, value]) => value !== undefined);
  return /** @type {Given} */ (kept.length > 0 ? { ...image, metadata: Object.fromEntries(kept) } : image);
}

/**
 * Notes on a result of `register` where the fixed image lies, so that `warp` can give its result the same place.
 * @template Result
 * @param {{ metadata?: Metadata }} fixed
 * @param {Result} result
 * @returns {Result & { placement?: Placement }}
 */
export function withPlacementOf({ metadata }, result) {
  return { ...result, ...(metadata?.placement && { placement: metadata.placement }) };
}

/**
 * Turns a plain array of pixels into a typed one. Anything else is left for the engine to check.
 * @param {string} name
 * @param {ImageInput} image
 */
export function withTypedData(name, image) {
  if (!Array.isArray(image?.data)) return /** @type {ImageInput & { data: Samples }} */ (image);
  const odd = image.data.findIndex((value) => typeof value !== "number");
  if (odd >= 0) {
    throw new Error(
      `${name}.data[${odd}] is ${describe(image.data[odd])}, but must be a number (NaN for no data)`,
    );
  }
  return { ...image, data: new Float32Array(image.data) };
}

/**
 * A value as an error message quotes it.
 * @param {unknown} value
 */
export function describe(value) {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 60));
  return Object(value) === value ? "an object" : String(value);
}
