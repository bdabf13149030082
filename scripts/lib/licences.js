// The licences of the packages that the bundles hold.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.js";

/** @param {Iterable<string>} inputs The paths of the bundled files. */
export function licencesOf(inputs) {
  const folders = new Set(
    [...inputs].flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const sections = [...folders].sort().map((folder) => {
    const read = (/** @type {string} */ name) => readFileSync(join(root, folder, name), "utf8");
    const { name, version, license } = JSON.parse(read("package.json"));
    const texts = readdirSync(join(root, folder)).filter((file) => /^licen[cs]e/i.test(file));
    return [`== ${name} ${version} (${license}) ==`, ...texts.map(read)].join("\n\n");
  });
  const own = ["LICENSE", "assets/README.md"].map((path) => readFileSync(join(root, path), "utf8"));
  return [...own, ...sections].join("\n\n");
}
