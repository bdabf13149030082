// The pages of the manual, and the examples in them.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/lib/shell.js";

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  ...readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
export const RELEASED = "tests/fixtures/manual-0.2.0/examples.md";

const FENCED = /^ *```(.*?)\n(.*?)^ *```/gms;
const read = (page) => readFileSync(join(root, page), "utf8").replaceAll("\r\n", "\n");

/** Each fenced block of a page, named by the line on which it starts. */
export function examplesOf(page) {
  const text = read(page);
  return [...text.matchAll(FENCED)].map(({ 1: language, 2: code, index }) => ({
    name: `${page}:${text.slice(0, index).split("\n").length}`,
    language,
    code,
  }));
}

/** A page without its fenced blocks. */
export const proseOf = (page) => read(page).replace(FENCED, "");
