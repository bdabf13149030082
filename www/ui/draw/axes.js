// The ranges and ticks of a chart's axes.

/** A logarithmic axis shows at most this ratio between its ends. */
const WIDEST = 1e10;
/** An axis reaches at most this many times the largest value that a curve starts at. */
const MOST_GROWTH = 100;

/**
 * The round numbers around a range: 1, 2 and 5 times the powers of ten.
 * @param {number} low
 * @param {number} high
 */
function roundNumbers(low, high, digits = [1, 2, 5]) {
  const first = Math.floor(Math.log10(low));
  const last = Math.ceil(Math.log10(high));
  return Array.from({ length: last - first + 1 }, (_, k) =>
    digits.map((digit) => Number(`${digit}e${first + k}`)),
  ).flat();
}

/**
 * The ticks of a logarithmic axis.
 * @param {number} low
 * @param {number} high
 */
export function logTicks(low, high) {
  const ratio = high / low;
  const digits = ratio > 2000 ? [1] : ratio > 8 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  const ticks = roundNumbers(low, high, digits).filter((tick) => tick >= low && tick <= high);
  return ratio > 1e7 ? ticks.filter((tick) => Math.round(Math.log10(tick)) % 2 === 0) : ticks;
}

/**
 * A linear range around the second half of some curves, where they differ least.
 * @param {{ x: ArrayLike<number>, y: ArrayLike<number> }[]} curves
 * @returns {[number, number] | undefined}
 */
export function closeUpOf(curves) {
  const late = curves.flatMap(({ x, y }) =>
    Array.from(y).filter((value, at) => Number.isFinite(value) && x[at] >= x[x.length - 1] / 2),
  );
  const low = Math.min(...late);
  const high = Math.max(...late);
  const span = high - low;
  return span > 1e-9 * Math.abs(high) && span > 1e-100 && span < 1e100
    ? [low - 0.1 * span, high + 0.6 * span]
    : undefined;
}

/**
 * The least and the greatest of the finite values.
 * @param {ArrayLike<number>[]} curves
 */
function extentOf(curves) {
  let low = Infinity;
  let high = -Infinity;
  for (const curve of curves) {
    for (let i = 0; i < curve.length; i++) {
      if (!Number.isFinite(curve[i])) continue;
      low = Math.min(low, curve[i]);
      high = Math.max(high, curve[i]);
    }
  }
  return [low, high];
}

/**
 * The range that shows some curves. It is logarithmic unless a value is negative. A racer that blows up
 * leaves by the top, so that it does not flatten the rest.
 * @param {ArrayLike<number>[]} curves
 * @param {number | null | undefined} goal
 * @returns {{ range: [number, number], isLog: boolean }}
 */
export function rangeOf(curves, goal, isLinear = false) {
  let [low, high] = extentOf([...curves, [goal ?? NaN]]);
  const start = Math.max(0, ...curves.map((curve) => Math.abs(curve[0])).filter(Number.isFinite));
  if (start > 0 && !isLinear)
    [low, high] = [Math.max(low, -MOST_GROWTH * start), Math.min(high, MOST_GROWTH * start)];
  const isDrawable = (high > 1e-100 && high < 1e100) || (isLinear && high === 0);
  if (!isDrawable && low >= 0) return { range: [0.1, 10], isLog: true };
  if (low < 0 || isLinear) {
    const margin = 0.05 * (high - low) || 1;
    return { range: [low - margin, high + margin], isLog: false };
  }
  low = Math.max(Math.min(low, high / 1.5), high / WIDEST);
  const round = roundNumbers(low / 10, high, high / low > 30 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 6, 8]);
  return {
    range: [round.findLast((n) => n < low) ?? low, round.find((n) => n > high) ?? 2 * high],
    isLog: true,
  };
}

/** @typedef {((value: number) => number) & { invert: (pixel: number) => number, domain: () => number[] }} Scale */

/** @typedef {{ isLog?: boolean, first: number, low: number, perUnit: number }} Mapping */

/** @type {(mapping: Mapping, value: number) => number} */
const pixelOf = ({ isLog, first, low, perUnit }, value) =>
  first + ((isLog ? Math.log(value) : value) - low) * perUnit;

/** @type {(mapping: Mapping, pixel: number) => number} */
function valueAt({ isLog, first, low, perUnit }, pixel) {
  const along = low + (pixel - first) / perUnit;
  return isLog ? Math.exp(along) : along;
}

/**
 * The mapping from an axis's values to pixels.
 * @param {{ range: [number, number], isLog?: boolean }} axis
 * @param {number[]} pixels Those of the ends of its range.
 * @returns {Scale}
 */
export function scaleOf({ range, isLog }, [first, last]) {
  const [low, high] = isLog ? range.map(Math.log) : range;
  const mapping = { isLog, first, low, perUnit: (last - first) / (high - low || 1) };
  // A browser would compile a closure afresh again and again, and these run for every point of every frame.
  return Object.assign(pixelOf.bind(null, mapping), {
    invert: valueAt.bind(null, mapping),
    domain: () => range,
  });
}
