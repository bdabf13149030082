// Pictures with known motions. Each is drawn from a formula, so the truth owes nothing to `warp`.

/** A seeded stream of numbers from 0 to 1 (Park and Miller). */
export function randoms(seed) {
  let state = 1 + ((seed * 2654435761) % 2147483646);
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

/** An endless landscape with detail from `finest` pixels up, as a function of (x, y), from 0 to 255. */
export function landscape(seed, finest = 4) {
  const heights = Float32Array.from({ length: 256 * 256 }, randoms(seed));
  const at = (x, y) => heights[((y & 255) << 8) | (x & 255)];
  const ease = (t) => t * t * (3 - 2 * t);
  const octave = (x, y) => {
    const [i, j] = [Math.floor(x), Math.floor(y)];
    const [u, v] = [ease(x - i), ease(y - j)];
    return (
      (at(i, j) * (1 - u) + at(i + 1, j) * u) * (1 - v) + (at(i, j + 1) * (1 - u) + at(i + 1, j + 1) * u) * v
    );
  };
  return (x, y) =>
    60 * octave(x / finest, y / finest) +
    85 * octave((0.8 * x + 0.6 * y) / (2.7 * finest) + 90, (0.8 * y - 0.6 * x) / (2.7 * finest)) +
    110 * octave((0.4 * x - 0.9 * y) / (8.3 * finest), (0.9 * x + 0.4 * y) / (8.3 * finest) + 170);
}

export function apply(matrix, x, y) {
  const [u, v, w] = matrix.map((row) => row[0] * x + row[1] * y + row[2]);
  return [u / w, v / w];
}

export const shift = (x, y) => [
  [1, 0, x],
  [0, 1, y],
  [0, 0, 1],
];

export function invert(m) {
  const entry = (i, j) => m[i % 3][j % 3];
  const cofactor = (i, j) =>
    entry(i + 1, j + 1) * entry(i + 2, j + 2) - entry(i + 1, j + 2) * entry(i + 2, j + 1);
  return [0, 1, 2].map((i) => [0, 1, 2].map((j) => cofactor(j, i)));
}

/** The similarity that turns and scales about the centre of a picture, and then shifts. */
export function similarity({ width, height }, { degrees = 0, scale = 1, shift = [0, 0] }) {
  const [cos, sin] = [Math.cos, Math.sin].map((of) => scale * of((degrees * Math.PI) / 180));
  const [x, y] = [(width - 1) / 2, (height - 1) / 2];
  return [
    [cos, -sin, x + shift[0] - cos * x + sin * y],
    [sin, cos, y + shift[1] - sin * x - cos * y],
    [0, 0, 1],
  ];
}

export function draw({ width, height }, shade) {
  const data = Float32Array.from({ length: width * height }, (_, k) =>
    shade(k % width, Math.floor(k / width)),
  );
  return { width, height, data };
}

/** Two views of `scene`, such that `matrix` takes a pixel of the first to its place in the second. */
export function pairOf(scene, size, matrix, movingSize = size) {
  const back = invert(matrix);
  return [draw(size, scene), draw(movingSize, (x, y) => scene(...apply(back, x, y)))];
}

/** The mean distance between where two matrices send a 9 × 9 grid over a picture. */
export function errorOf(found, truth, { width, height }) {
  let sum = 0;
  for (let k = 0; k < 81; k++) {
    const point = [((k % 9) * (width - 1)) / 8, (Math.floor(k / 9) * (height - 1)) / 8];
    const [a, b] = [apply(found, ...point), apply(truth, ...point)];
    sum += Math.hypot(a[0] - b[0], a[1] - b[1]);
  }
  return sum / 81;
}

export function correlation(a, b) {
  const centred = (values) => {
    const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
    return Array.from(values, (value) => value - mean);
  };
  const dot = (u, v) => u.reduce((sum, value, k) => sum + value * v[k], 0);
  const [u, v] = [centred(a), centred(b)];
  return dot(u, v) / Math.sqrt(dot(u, u) * dot(v, v));
}

/** A seeded stream of standard normal numbers (Box and Muller). */
export function normals(seed) {
  const random = randoms(seed);
  return () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
}

/**
 * A movie of `scene(x, y, index)` under a random walk of `drift` pixels a frame, with `noise` added.
 * `more(index)` may add a turn or a scale. Each of `matrices` takes the first frame's pixel to its place in a frame.
 */
export function movieOf(scene, size, { count, drift = 1, noise = 0, seed = 1, more = () => ({}) }) {
  const normal = normals(seed);
  let at = [0, 0];
  const matrices = Array.from({ length: count }, (_, index) => {
    if (index > 0) at = at.map((value) => value + drift * normal());
    return similarity(size, { shift: at, ...more(index) });
  });
  const frames = matrices.map((matrix, index) => {
    const [[a, b, c], [d, e, f]] = invert(matrix).map((row, _, all) => row.map((entry) => entry / all[2][2]));
    return draw(size, (x, y) => scene(a * x + b * y + c, d * x + e * y + f, index) + noise * normal());
  });
  return { frames, matrices };
}
