// Training a CRF on a few labelled pixels, to label whole images.

import { describe, withTypedData } from "./images/image.js";
import { bindings } from "./init.js";

/** @import { ImageInput } from "./images/image.js" */

/** A trained model. It is plain data: `save` gives all of it. */
export class Segmenter {
  /** @type {import("#wasm").SegmenterHandle | undefined} */
  #handle;

  /**
   * @internal
   * @param {import("#wasm").SegmenterHandle} handle
   */
  constructor(handle) {
    this.#handle = handle;
  }

  get #live() {
    if (!this.#handle) throw new Error("This model has been freed");
    return this.#handle;
  }

  /** How many bands its images have, not counting alpha. */
  get bands() {
    return this.#live.bands();
  }

  /** The name of each label, from 0 to the highest. */
  get names() {
    return this.#live.names();
  }

  /** One more than the highest label that it was trained on. */
  get labelCount() {
    return this.names.length;
  }

  /**
   * Labels every pixel. One that is transparent or has no data gets 255. Throws if the image has other bands than
   * those that the model was trained on.
   * @param {ImageInput} image
   * @param {{ marginals?: boolean }} [options] With `marginals: false` they are left empty, which saves memory.
   * @returns {import("#wasm").Segmented}
   */
  predict(image, options = {}) {
    return this.#live.predict(withTypedData("image", image), options);
  }

  /**
   * The bytes of a file that `loadSegmenter`, Python, the page and the command all read.
   * @returns {Uint8Array}
   */
  save() {
    return this.#live.save();
  }

  /** Gives back the model's memory. Any later use throws, except another `free`. */
  free() {
    this.#handle?.free();
    this.#handle = undefined;
  }
}

/**
 * @param {string} name
 * @param {unknown} list
 */
function listOf(name, list) {
  if (!Array.isArray(list)) throw new Error(`${name} is ${describe(list)}, but must be a list of images`);
  return Array.from(list, (image, index) => withTypedData(`${name}[${index}]`, image));
}

/**
 * Trains a model that labels images like these. Throws an `Error` that says why, if sizes or bands differ, if a value
 * is not a label, or if fewer than two labels are present.
 * @param {ImageInput[]} images Of any size, range and count of bands, which all must share.
 * @param {(ImageInput | ArrayLike<number>)[]} labels For each pixel of each image, a label from 0 to 15, or 255 for
 *   none. So a few strokes and a whole mask are the same input.
 * @param {object} [options]
 * @param {number} [options.seed] The same seed gives the same model. Without one, it is drawn at random.
 * @param {string[]} [options.names] The name of each label from 0 on, for the table of areas.
 * @param {(progress: import("#wasm").TrainingProgress) => void} [options.onProgress] Throwing from it stops training.
 */
export function trainSegmenter(images, labels, options = {}) {
  if (Object(options) !== options) throw new Error(`options is ${describe(options)}, but must be an object`);
  const { onProgress, names = [], ...others } = options;
  if (onProgress !== undefined && typeof onProgress !== "function")
    throw new Error(`options.onProgress is ${describe(onProgress)}, but must be a function`);
  if (!Array.isArray(names) || names.some((name) => typeof name !== "string"))
    throw new Error(`options.names is ${describe(names)}, but must be a list of texts`);
  const typed = listOf("images", images);
  /** @type {(mask: any, index: number) => unknown} Bare numbers have the size of their image. */
  const sized = (mask, index) =>
    Array.isArray(mask) || ArrayBuffer.isView(mask)
      ? { width: typed[index]?.width, height: typed[index]?.height, data: mask }
      : mask;
  const masks = listOf("labels", Array.isArray(labels) ? labels.map(sized) : labels);
  const training = new (bindings().TrainingHandle)(typed, masks, others);
  try {
    for (let progress; (progress = training.advance());) onProgress?.(progress);
    const model = training.model();
    model.rename(names);
    return new Segmenter(model);
  } finally {
    training.free();
  }
}

/**
 * Reads what a model's `save` gave. Throws, with the cause, if it is no model, is damaged, or needs a later release.
 * @param {ArrayBuffer | ArrayBufferView | string} saved
 */
export function loadSegmenter(saved) {
  return new Segmenter(new (bindings().SegmenterHandle)(bytesOf(saved)));
}

/** @param {unknown} saved */
function bytesOf(saved) {
  if (typeof saved === "string") return new TextEncoder().encode(saved);
  if (saved instanceof ArrayBuffer) return new Uint8Array(saved);
  if (ArrayBuffer.isView(saved)) return new Uint8Array(saved.buffer, saved.byteOffset, saved.byteLength);
  throw new Error(`the model is ${describe(saved)}, but must be the bytes or the text that save() gave`);
}
