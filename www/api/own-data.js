// The user's own images, data and function are not copied back out of the engine.

const OWN_KEYS = ["images", "data", "evaluate", "image", "strokes", "fixed", "graph", "evidence", "samples"];

/**
 * The config with each ImageData as a plain image, since the engine reads only an object's own members.
 * @param {import("./types.js").Config} config
 * @returns {import("./types.js").Config}
 */
export function withPlainImages(config) {
  if (config?.problem?.kind !== "registration" || typeof config.problem.images !== "object") return config;
  const plain = Object.entries(config.problem.images ?? {}).map(([key, image]) => {
    if (Object.prototype.toString.call(image) !== "[object ImageData]") return [key, image];
    return [key, { width: image.width, height: image.height, data: image.data, channels: 4 }];
  });
  if (plain.length === 0) return config;
  return { ...config, problem: { ...config.problem, images: Object.fromEntries(plain) } };
}

/**
 * Puts the user's data back into a config that the engine filled in, where they stand as null.
 * @template {import("./types.js").Config} Filled
 * @param {Filled} filled
 * @param {import("./types.js").Config} given
 * @returns {Filled}
 */
export function withOwnData(filled, given) {
  const own = Object.entries(given.problem).filter(
    ([key, value]) => OWN_KEYS.includes(key) && (Object(value) === value || key === "samples"),
  );
  return { ...filled, problem: { ...filled.problem, ...Object.fromEntries(own) } };
}

/**
 * The same, for a config that the engine was given with other code in place of the user's.
 * @internal
 * @template {import("./types.js").Config} Filled
 * @param {Filled} filled
 * @param {import("./types.js").Config} given
 * @returns {Filled}
 */
export function withOwnDataAndCode(filled, given) {
  const optimizers = filled.optimizers.map((racer, index) => {
    const own = given.optimizers[index];
    return own.kind === "custom" && own.code ? { ...racer, code: own.code } : racer;
  });
  return withOwnData({ ...filled, optimizers, changes: given.changes ?? [] }, given);
}
