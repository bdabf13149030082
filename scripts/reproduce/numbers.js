// Summaries of lists, and how tables print them.

/** @param {number[]} values */
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** With divisor n − 1. @param {number[]} values */
export function deviation(values) {
  const centre = mean(values);
  return Math.sqrt(values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / (values.length - 1));
}

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** 1, 2, … `count`. @param {number} count */
export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

/** Infinity is a time that never came. @param {number} value */
export const fixed = (value, digits = 0) =>
  Number.isFinite(value) ? value.toFixed(digits).replace(/^-(?=[0.]*$)/, "") : "never";

/** "median (least to most)". @param {number[]} values */
export function withRange(values, digits = 0) {
  const [middle, least, most] = [median(values), Math.min(...values), Math.max(...values)].map((value) =>
    fixed(value, digits),
  );
  return least === most ? middle : `${middle} (${least} to ${most})`;
}
