// Links, snippets and files as each format's first release wrote them, with the results that they must keep.

import { readFileSync } from "node:fs";

export const fixture = (name, format = 1) =>
  readFileSync(new URL(`../fixtures/format-${format}/${name}`, import.meta.url), "utf8").trim();
