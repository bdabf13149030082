// The built package. Its types are those of its source, so that checking them needs no build.

/** @type {typeof import("../../www/api/index.js")} */
const api = await import(new URL("../../dist/index.js", import.meta.url).href);
await api.init();

export const { createRace, study, tune } = api;
