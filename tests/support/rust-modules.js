// Which Rust modules use which, read from the paths in their source.

import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";

/** The source without its comments and its tests, which may use anything. */
const codeOf = (file) =>
  readFileSync(file, "utf8")
    .split("#[cfg(test)]\nmod ")[0]
    .replace(/\/\/.*/g, "");

/** The paths that start with `crate` or `super`, each as a list of names. `a::{b, c}` gives two. */
function pathsIn(code) {
  return [...code.matchAll(/\b((?:crate|super)(?:::\w+)*)(?:::\{([^;]*)\})?/g)].flatMap(([, start, group]) =>
    (group?.split(",") ?? [""]).map((end) => `${start}::${end}`.match(/\w+/g)),
  );
}

/** The module of `folder` that `name` stands for: itself, or the one from which the folder re-exports it. */
function moduleNamed(folder, name) {
  if (existsSync(join(folder, name)) || existsSync(join(folder, `${name}.rs`))) return name;
  const head = ["mod.rs", "lib.rs"].map((file) => join(folder, file)).find(existsSync);
  const exports = head ? [...codeOf(head).matchAll(/^pub\S* use (\w+)(::[^;]*);/gm)] : [];
  return exports.find(([, , names]) => names.match(/\w+/g)?.includes(name))?.[1];
}

/**
 * For each file or folder under a crate's `src`, the files and folders beside it that it uses.
 * @returns {Record<string, string[]>}
 */
export function rustModuleGraph(src) {
  const graph = {};
  for (const file of readdirSync(src, { recursive: true }).filter((file) => file.endsWith(".rs"))) {
    const from = relative(".", file.replace(/(^lib|\bmod)?\.rs$/, "") || ".")
      .split(sep)
      .filter(Boolean);
    for (const path of pathsIn(codeOf(join(src, file)))) {
      const ups = path.filter((name) => name === "super").length;
      const to = ups > 0 ? [...from.slice(0, -ups), ...path.slice(ups)] : path.slice(1);
      // The two part ways in this folder.
      const depth = from.findIndex((name, at) => name !== to[at]);
      const folder = join(src, ...from.slice(0, depth));
      const used = depth >= 0 && to[depth] && moduleNamed(folder, to[depth]);
      if (used && used !== from[depth]) (graph[join(folder, from[depth])] ??= []).push(join(folder, used));
    }
  }
  return graph;
}
