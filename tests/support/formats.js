// A link, a snippet and a file as format 1 wrote them, with the results that they must keep.

import { readFileSync } from "node:fs";

export const fixture = (name) =>
  readFileSync(new URL(`../fixtures/format-1/${name}`, import.meta.url), "utf8").trim();
