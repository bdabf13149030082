// The licence notices of all that the bundles hold: npm packages, Rust crates and Rust's standard library.

import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { output, root, stop } from "./shell.js";
import { TARGET } from "./toolchain.js";

/** @typedef {{ name: string, version: string, license: string, authors: string[], folder: string }} Library */

const read = (/** @type {string[]} */ ...path) => readFileSync(join(...path), "utf8").trim();

/**
 * The MIT licence, for a library that names it and ships no copy.
 * @param {string} holders
 */
const mit = (holders) => read(root, "LICENSE").replace(/^Copyright.*/m, () => `Copyright (c) ${holders}`);

/**
 * The crates that are linked into a crate of ours, for any of the `targets`. Macros run only in the compiler.
 * @returns {Library[]}
 */
export function linkedCrates(crate = "descent-lab", targets = [TARGET]) {
  const each = (/** @type {string} */ option) => targets.map((target) => `${option}=${target}`);
  const tree = ["tree", "--locked", `--package=${crate}`, "--edges=normal,no-proc-macro", "--prefix=none"];
  const linked = output("cargo", [...tree, ...each("--target")])?.split("\n");
  const metadata = output("cargo", [
    "metadata",
    "--locked",
    "--format-version=1",
    ...each("--filter-platform"),
  ]);
  if (!linked || !metadata) stop("cargo could not list the crates, whose licences the bundles must carry.");
  /** @type {(Library & { source: string | null, manifest_path: string })[]} */
  const all = JSON.parse(metadata).packages;
  return all
    .filter(
      ({ name, version, source }) => source && linked.some((line) => line.startsWith(`${name} v${version}`)),
    )
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/**
 * A library's licence files. Of a choice of licences, MIT is taken.
 * @param {Library} library
 */
function licenceTexts({ name, license, authors, folder }) {
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const offersMit = files.some((file) => /mit/i.test(file));
  const chosen = files.filter((file) => !(offersMit && /apache|zlib/i.test(file)));
  if (chosen.length > 0) return chosen.map((file) => read(folder, file));
  if (!/\bMIT\b/.test(license))
    stop(`${name} ships no text of its licence (${license}), so it cannot be bundled.`);
  return [mit(authors.map((author) => author.replace(/ <.*/, "")).join(", ") || `the authors of ${name}`)];
}

/**
 * The notices at the head of a source file, which often credit others than the package's own authors.
 * @param {string} path
 */
function noticesIn(path) {
  const comments =
    read(root, path)
      .match(/^(\s*\/\*.*?\*\/)+/s)?.[0]
      .split("*/") ?? [];
  return comments
    .filter((comment) => /copyright|\(c\)/i.test(comment))
    .map((comment) => comment.replace(/^\s*(\/\*[*!]?|\*)/gm, "").trim());
}

/**
 * @param {Iterable<string>} inputs The paths of the bundled files.
 * @param {Library[]} crates
 */
export function licencesOf(inputs, crates) {
  /** @type {Map<string, Set<string>>} Libraries that have the same text share one copy of it. */
  const holders = new Map();
  const add = (/** @type {Library | string} */ library, /** @type {string[]} */ texts) => {
    const title =
      typeof library === "string" ? library : `${library.name} ${library.version} (${library.license})`;
    // Many texts differ only in where their lines break, so each paragraph is put on one line.
    for (const text of texts.map((text) =>
      text.replace(/\s+/g, (gap) => (/\n.*\n/s.test(gap) ? "\n\n" : " ")),
    ))
      holders.set(text, (holders.get(text) ?? new Set()).add(title));
  };
  for (const path of [...inputs].sort()) {
    const relative = path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0];
    if (!relative) continue;
    const folder = join(root, relative);
    const { author, ...manifest } = JSON.parse(read(folder, "package.json"));
    const notices = noticesIn(path);
    add(manifest, [
      ...licenceTexts({ ...manifest, authors: author ? [author.name ?? author] : [], folder }),
      ...notices,
    ]);
  }
  for (const crate of crates) add(crate, licenceTexts(crate));
  add("Rust's standard library, and its allocator dlmalloc (MIT OR Apache-2.0)", [
    mit("The Rust Project Contributors, and Alex Crichton"),
  ]);
  const sections = [...holders].map(([text, titles]) => `== ${[...titles].join(", ")} ==\n\n${text}`);
  return `${[read(root, "LICENSE"), read(root, "assets/README.md"), ...sections].join("\n\n")}\n`;
}
