// The names of files.

/** @type {(a: string, b: string) => number} Puts frame2 before frame10. */
export const byName = (a, b) => a.localeCompare(b, "en", { numeric: true });

/** @param {string} name A file's name, which is given without its extension. */
export const stemOf = (name) => name.replace(/(\.ome)?\.[^.]*$/i, "");

/** @param {string} words A title or a person's name, which is made fit for the name of a file. */
export const stemFrom = (words) => words.replace(/[^\p{L}\p{N}]+/gu, "-");
