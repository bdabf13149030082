import { withTypedData } from "./images/image.js";
import { bindings } from "./init.js";

/**
 * Labels every pixel of a photograph from a few painted strokes. The painted pixels keep their labels.
 * Throws an `Error` that says why, if the strokes have another size than the image or fewer than two labels.
 * @param {import("./images/image.js").ImageInput} image Grey or colour, of any range.
 * @param {{ width: number, height: number, data: ArrayLike<number> }} strokes A label from 0 to 7 for each painted
 *   pixel, and 255 for the others.
 * @param {{ marginals?: boolean }} [options] With `marginals: false` they are left empty, which saves memory.
 * @returns {import("#wasm").Segmented}
 */
export function segment(image, strokes, options = {}) {
  return bindings().segment(withTypedData("image", image), withTypedData("strokes", strokes), options);
}
