// A volume that drifts in time, drawn from a formula.

import { draw, landscape } from "./pictures.js";

export const SIZE = { width: 128, height: 112 };
export const DEPTH = 8;
/** The shift of each time: right, down, and in slices. */
export const DRIFTS = [
  [0, 0, 0],
  [2.4, -1.3, 1],
  [4.1, 2.2, 2],
  [-3.5, 0.6, -1],
];

/** Its pages in 16 bits, by time, then slice, and then two channels. Each slice has half of the next one's scene. */
export function volumePages() {
  const layers = Array.from({ length: DEPTH + 5 }, (_, seed) => landscape(seed + 1));
  return DRIFTS.flatMap(([right, down, deeper]) =>
    Array.from({ length: 2 * DEPTH }, (_, page) => {
      const z = Math.floor(page / 2) - deeper + 2;
      const { data } = draw(
        SIZE,
        (x, y) => layers[z](x - right, y - down) + layers[z + 1](x - right, y - down),
      );
      return {
        ...SIZE,
        data: Uint16Array.from(data, (grey) => (page % 2 ? 4000 - 2 * grey : 500 + 4 * grey)),
      };
    }),
  );
}
