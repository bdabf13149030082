// An alignment as a file that other programs can apply.

import { describe } from "./images/image.js";
import { writeImage } from "./images/write.js";
import { bindings, init } from "./init.js";

/** @import { Alignment } from "./align.js" */

/** @typedef {Pick<Alignment, "matrix" | "width" | "height"> & Partial<Pick<Alignment, "bend" | "model" | "confidence">>} Found */
/** @typedef {{ bytes: Uint8Array<ArrayBuffer>, type: string, extension: string }} TransformFile */

const CONVENTION =
  "matrix times (x, y, 1), divided by its third entry, is the place in the moving image of the fixed image's pixel (x, y). " +
  "x runs right and y down, from the centre of the top-left pixel, after any EXIF orientation is applied.";

/** @internal What each format is called in the name of a file. */
export const TRANSFORM_NAMES = { json: "matrix", itk: "transform", map: "map" };

/** @type {(text: string, type: string, extension: string) => TransformFile} */
const textFile = (text, type, extension) => ({ bytes: new TextEncoder().encode(text), type, extension });

/**
 * Writes a result of `register` or `registerStack` as a file.
 * @param {Found} result
 * @param {{ format?: "json" | "itk" | "map" }} [options] "json" has the matrix, as OpenCV takes it. "itk" is a
 *   transform file. "map" is a TIFF with each pixel's x and y in the moving image, for OpenCV's `remap`.
 * @returns {Promise<TransformFile>}
 */
export async function writeTransform(result, options = {}) {
  const { format = "json", ...others } = options;
  for (const key of Object.keys(others))
    throw new Error(`options.${key} is not a setting; the only one is format`);
  if (!result?.matrix || !(result.width > 0 && result.height > 0)) {
    throw new Error(`result is ${describe(result)}, but must be an aligned result of register`);
  }
  await init();
  if (format === "json") return textFile(matrixJson(result), "application/json", "json");
  if (format === "itk") return textFile(itkText(result), "text/plain", "tfm");
  if (format !== "map")
    throw new Error(`options.format is ${describe(format)}, but must be "json", "itk" or "map"`);
  const { width, height } = result;
  return writeImage(
    [0, 1].map((axis) => ({ width, height, data: bindings().placesAlong(axis, result, width, height) })),
  );
}

/**
 * @internal
 * @param {Found} result
 * @param {object} [more] Further members, such as the names of the images.
 */
export function matrixJson(
  { matrix, bend, model, confidence, width, height },
  more = { fixed: { width, height } },
) {
  const how = bend
    ? {
        convention: `${CONVENTION} The pixel is first moved by bend, a cubic B-spline whose control point (i, j) stands at origin + spacing × (i, j).`,
        opencv: "The matrix alone leaves out the bend. Save the map, and use cv2.remap.",
      }
    : {
        convention: CONVENTION,
        opencv: `cv2.warpPerspective(moving, numpy.array(matrix), (${width}, ${height}), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)`,
      };
  return `${JSON.stringify({ matrix, ...how, model, confidence, ...more, bend: bend ?? undefined }, null, 2)}\n`;
}

/**
 * ITK's transforms also run from the fixed image to the moving one. It has no perspective in two dimensions, so
 * that, like a bend, is given as a B-spline.
 * @param {Found} result
 */
function itkText(result) {
  const [[a, b, x], [c, d, y], [tiltX, tiltY, divisor]] = /** @type {number[][]} */ (result.matrix);
  const text = (/** @type {string} */ kind, /** @type {number[]} */ params, /** @type {number[]} */ fixed) =>
    `#Insight Transform File V1.0\n#Transform 0\nTransform: ${kind}_double_2_2\n` +
    `Parameters: ${params.join(" ")}\nFixedParameters: ${fixed.join(" ")}\n`;
  if (!result.bend && tiltX === 0 && tiltY === 0) {
    return text(
      "AffineTransform",
      [a, b, c, d, x, y].map((entry) => entry / divisor),
      [0, 0],
    );
  }
  const { origin, spacing, size, coefficients } = bindings().displacementSpline(
    result,
    result.width,
    result.height,
  );
  return text("BSplineTransform", coefficients, [...size, origin, origin, spacing, spacing, 1, 0, 0, 1]);
}
