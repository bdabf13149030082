// Crossing into WebAssembly once for each item of a list would be slow.

/**
 * The list as a typed array, if it holds numbers and nothing else.
 * @param {unknown[]} list
 */
export function packNumbers(list) {
  for (const item of list) if (typeof item !== "number") return undefined;
  return list.length > 0 ? new Float64Array(/** @type {number[]} */ (list)) : undefined;
}
