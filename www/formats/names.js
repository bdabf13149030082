// The names of files.

/** @type {(a: string, b: string) => number} Puts frame2 before frame10. */
export const byName = (a, b) => a.localeCompare(b, "en", { numeric: true });

/** @param {string} name A file's name, which is given without its extension. */
export const stemOf = (name) => name.replace(/(\.ome)?\.[^.]*$/i, "");
