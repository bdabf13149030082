// Keeps a GeoTIFF in its place on Earth when its canvas grows.

/** @import { Placement } from "../image.js" */

const [TIE_POINTS, TRANSFORMATION, RATIONAL_POLYNOMIALS] = [33922, 34264, 50844];

/**
 * The placement of a canvas whose first pixel is the pixel (`left`, `top`) of an image with this one.
 * @param {Placement} placement
 * @param {number[]} origin
 * @returns {Placement}
 */
export function shiftedPlacement(placement, [left, top]) {
  if (!placement.geoTags || (left === 0 && top === 0)) return placement;
  /** @type {Record<number, (value: number, index: number, all: number[]) => number>} */
  const shifts = {
    // Each tie point is a column, a row and a height, and then the same point on the map.
    [TIE_POINTS]: (value, index) => value - ([left, top][index % 6] ?? 0),
    // Four rows of four take (column, row, height, 1) to the map.
    [TRANSFORMATION]: (value, index, all) =>
      index % 4 === 3 ? value + all[index - 3] * left + all[index - 2] * top : value,
    // The third and the fourth number are the offsets of the row and of the column.
    [RATIONAL_POLYNOMIALS]: (value, index) => value - ([0, 0, top, left][index] ?? 0),
  };
  const shifted = Object.entries(placement.geoTags).map(([tag, { type, values }]) => {
    const shift = shifts[Number(tag)];
    return [tag, { type, values: shift ? Array.from(values).map(shift) : values }];
  });
  return { ...placement, geoTags: Object.fromEntries(shifted) };
}
