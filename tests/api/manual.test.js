// The manual's links lead somewhere, and its lists are whole. tests/browser/manual.test.js runs its examples.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/lib/shell.js";
import { PANELS } from "../../www/formats/experiment.js";
import { LESSONS } from "../support/lessons.js";
import { PAGES, examplesOf, proseOf } from "../support/manual.js";

/** The anchors that GitHub gives to the headings of a page. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, "")
      .replaceAll(" ", "-"),
  );

/** Each link of a page into the repository, as its file and its anchor. */
function linksOf(page) {
  const withoutCode = proseOf(page).replace(/`[^`]*`/g, "");
  return [...withoutCode.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
    file: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }));
}

test("every link leads to a file, and to a heading there", () => {
  const leadsNowhere = ({ file, anchor }) =>
    !existsSync(join(root, file)) || (anchor && !anchorsOf(file).includes(anchor));
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter(leadsNowhere)
      .map(({ file, anchor }) => `${page}: ${file}#${anchor}`),
  );
  assert.deepEqual(broken, []);
});

test("the README links to every page", () => {
  const linked = linksOf("README.md").map(({ file }) => file);
  assert.deepEqual(
    PAGES.filter((page) => !linked.includes(page)),
    ["README.md"],
  );
});

test("every source file that the manual names exists", () => {
  const PATH =
    /(?<=`|node |python )(?:src|www|crates|tests|bench|scripts|examples|lessons)\/[\w./-]*(?=[` ])/g;
  const missing = PAGES.filter((page) => page !== "CHANGELOG.md")
    .flatMap((page) => proseOf(page).match(PATH) ?? [])
    .filter((path) => !existsSync(join(root, path)));
  assert.deepEqual(missing, ["src/optim/sign.rs"], "only the file that the reader is told to write");
});

test("every page with Rust in it is among the crate's doctests", () => {
  const library = readFileSync(join(root, "src/lib.rs"), "utf8");
  for (const page of PAGES.filter((page) => examplesOf(page).some(({ language }) => language === "rust")))
    assert.ok(library.includes(`include_str!("../${page}")`), page);
});

test("the manual names every lesson and every panel", () => {
  const unnamed = (page, names) => names.filter((name) => !proseOf(page).includes(`\`${name}\``));
  const ids = LESSONS.filter(({ assignment }) => !assignment).map(({ id }) => id);
  assert.deepEqual(unnamed("docs/teaching.md", ids), []);
  assert.deepEqual(unnamed("docs/embedding.md", Object.keys(PANELS)), []);
});
