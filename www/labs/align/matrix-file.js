// An alignment as a file, with its convention stated.

/**
 * @param {import("../../api/align.js").Alignment} alignment
 * @param {string} model
 * @param {{ name: string, width: number, height: number }[]} images The fixed one, then the moving one.
 */
export function writeMatrix({ matrix, confidence }, model, images) {
  const [fixed, moving] = images.map(({ name, width, height }) => ({ name, width, height }));
  const convention =
    "matrix times (x, y, 1), divided by its third entry, is the place in the moving image of the fixed image's pixel (x, y). " +
    "x runs right and y down, from the centre of the top-left pixel, after any EXIF orientation is applied.";
  const opencv = `cv2.warpPerspective(moving, numpy.array(matrix), (${fixed.width}, ${fixed.height}), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)`;
  return `${JSON.stringify({ matrix, convention, opencv, model, confidence, fixed, moving }, null, 2)}\n`;
}
