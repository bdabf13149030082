// The user's own images, data and function are not copied back out of the engine.

const OWN_KEYS = ["images", "data", "evaluate"];

/**
 * Puts them back into a config that the engine filled in, where they stand as null.
 * @template {import("./types.js").Config} Filled
 * @param {Filled} filled
 * @param {import("./types.js").Config} given
 * @returns {Filled}
 */
export function withOwnData(filled, given) {
  const own = Object.entries(given.problem).filter(
    ([key, value]) => OWN_KEYS.includes(key) && Object(value) === value,
  );
  return { ...filled, problem: { ...filled.problem, ...Object.fromEntries(own) } };
}
