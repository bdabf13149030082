// Images whose labels are known, since they are drawn from them.

import { normals } from "./pictures.js";

/** `labelAt(x, y)` gives the truth, and `shade(label, x, y, band)` the image before its noise. */
export function labelled({ width = 96, height = 96, channels = 1, noise = 4, seed = 1 }, labelAt, shade) {
  const normal = normals(seed);
  const truth = Uint8Array.from({ length: width * height }, (_, at) =>
    labelAt(at % width, Math.floor(at / width)),
  );
  const data = Float32Array.from({ length: truth.length * channels }, (_, at) => {
    const pixel = Math.floor(at / channels);
    return shade(truth[pixel], pixel % width, Math.floor(pixel / width), at % channels) + noise * normal();
  });
  return { image: { width, height, channels, alpha: null, data }, truth };
}

/** Discs of label 1 on a square lattice. */
export const discsAt = (shift) => (x, y) => Number(Math.hypot(((x + shift) % 32) - 16, (y % 32) - 16) < 9);

/** The truth on every so many rows, and 255 elsewhere. */
export const strokesOf = ({ image: { width, height }, truth }, spacing = 13) => ({
  width,
  height,
  data: truth.map((label, at) => (Math.floor(at / width) % spacing === 3 ? label : 255)),
});

/** The least intersection over union of any label. */
export function worstOverlap(labels, truth) {
  const count = (holds) => truth.filter((label, at) => holds(label, labels[at])).length;
  const overlap = (one) => count((a, b) => a === one && b === one) / count((a, b) => a === one || b === one);
  return Math.min(...[...new Set(truth)].map(overlap));
}
