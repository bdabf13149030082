// What an image is.

/**
 * @typedef {Uint8Array | Uint8ClampedArray | Uint16Array | Uint32Array | Int8Array | Int16Array | Int32Array
 *   | Float32Array | Float64Array} Samples
 */

/**
 * An image as the functions take it, row by row. NaN means no data. ImageData is one too.
 * @typedef {object} ImageInput
 * @property {number} width
 * @property {number} height
 * @property {ArrayLike<number>} data
 * @property {number} [channels] Interleaved: 1 grey (the default), 2 grey and alpha, 3 RGB, 4 RGBA.
 * @property {number} [bitDepth] The bits of each sample in the file that it came from.
 */

/**
 * An image as the functions give it.
 * @typedef {{ width: number, height: number, channels: number, bitDepth: number, data: Samples }} Image
 */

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
