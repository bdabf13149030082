// How an alignment is scored, for the tests and the benchmark alike.

import { mapPoints } from "../../dist/index.js";

/** The value below which this share of the numbers lies. */
export function quantile(numbers, share) {
  const [sorted, at] = [numbers.toSorted((a, b) => a - b), share * (numbers.length - 1)];
  return (sorted[Math.floor(at)] + sorted[Math.ceil(at)]) / 2;
}

/** How far a result or a matrix takes each [xFixed, yFixed, xMoving, yMoving] from where it belongs. */
export function missesOf(motion, points) {
  const from = points.map((point) => point.slice(0, 2));
  const misses = mapPoints(motion, from).map(([x, y], k) => Math.hypot(x - points[k][2], y - points[k][3]));
  return misses.map((miss) => (Number.isNaN(miss) ? Infinity : miss));
}
