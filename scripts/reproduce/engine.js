// The built package. Its types are those of its source, so that checking them needs no build.

/** @type {typeof import("../../www/api/index.js")} */
const api = await import(new URL("../../dist/index.js", import.meta.url).href);
await api.init();

export const { createRace, study } = api;

/**
 * The findings compare times to converge, so they are tuned by those, and on other seeds than they are measured on.
 * @type {typeof api.tune}
 */
export const tune = (config, options) =>
  api.tune(config, { realizations: 40, rankBy: "converged", heldOutSeeds: true, ...options });
