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
 * An image as the functions give it. `pageCount` is there only if its file has more than one page, and
 * `missingPages` only if the file is cut short and has lost some.
 * @typedef {{ width: number, height: number, channels: number, bitDepth: number, data: Samples,
 *   alpha?: number | null, metadata?: Metadata, pageCount?: number, missingPages?: number }} Image
 */

/**
 * What a file held besides its pixels. `warp` passes it on, and `writeImage` saves it.
 * @typedef {object} Metadata
 * @property {"tiff"} [format] The image came from a TIFF, and is saved as one.
 * @property {SampleType} [sampleType] The number type to save floats in, if they fit.
 * @property {number} [storedBits] The bits of a sample in the file, if they do not fill whole bytes.
 * @property {"kept" | "inverted"} [whiteIsZero] What was done with the values of a TIFF that shows zero as white.
 * @property {number} [noData] The value that stands for NaN in the file.
 * @property {boolean} [addedAlpha] `warp` added the last channel, only to mark where there is no data.
 * @property {Uint8Array} [profile] An ICC colour profile.
 * @property {Record<string, Uint8Array>} [colourChunks] A PNG's other statements of its colour space.
 * @property {Uint8Array} [palette] The red, green and blue of each entry of the file's colour table.
 * @property {Uint8Array} [paletteAlpha] The opacity of that table's first entries.
 * @property {boolean} [isRgb] Whether a TIFF's first three bands are red, green and blue.
 * @property {string} [bandNotes] GDAL's XML, with each band's name, scale and offset.
 * @property {number} [series] Which of its file's series the page is in, if the file has several.
 * @property {[axis: string, length: number][]} [axes] How the pages of that series are ordered, slowest axis first.
 * @property {Record<string, string>} [imageJ] ImageJ's other properties, such as the time between frames.
 * @property {string} [ome] The XML of an OME-TIFF, with the names of its channels and much else.
 * @property {Placement} [placement]
 * @property {number[][]} [itkFrame] Two rows of three, which take a pixel to where ITK puts it when it reads the file.
 */

/**
 * Where an image's pixels lie in the world.
 * @typedef {object} Placement
 * @property {number[]} [resolution] Pixels in one `unit`, across and down.
 * @property {string} [unit] Such as "inch", "cm" or "micron".
 * @property {Record<number, { type: number, values: ArrayLike<number> }>} [geoTags] GeoTIFF's tags, by number.
 */

/**
 * Which channel is opacity, or null.
 * @param {{ channels: number, alpha?: number | null }} image
 */
export function alphaOf({ channels, alpha = channels === 2 || channels === 4 ? channels - 1 : null }) {
  return alpha;
}

/**
 * Notes on a result of `register` where the two images' pixels lie, which `warp` and `writeTransform` need.
 * @template Result
 * @param {{ metadata?: Metadata }} fixed
 * @param {Result} result
 * @param {{ metadata?: Metadata }} moving
 * @returns {Result & { placement?: Placement }}
 */
export function withPlacementOf(fixed, result, moving) {
  const { placement } = fixed.metadata ?? {};
  const itkFrames = [fixed.metadata?.itkFrame, moving.metadata?.itkFrame];
  return { ...result, ...(placement && { placement }), ...(itkFrames.some(Boolean) && { itkFrames }) };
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
