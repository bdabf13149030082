// No JavaScript file and no Rust module uses itself, directly or through others.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "../../scripts/lib/shell.js";
import { rustModuleGraph } from "../support/rust-modules.js";

/** The files of one cycle in a graph of imports, with the first again at the end, or undefined if there is none. */
function cycleIn(graph) {
  const cleared = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) return [...path.slice(path.indexOf(file)), file];
    if (cleared.has(file)) return undefined;
    const cycle = visitAll(graph[file] ?? [], [...path, file]);
    cleared.add(file);
    return cycle;
  };
  const visitAll = (files, path) => files.reduce((cycle, file) => cycle ?? visit(file, path), undefined);
  return visitAll(Object.keys(graph), []);
}

test("no two files import each other", async () => {
  assert.deepEqual(cycleIn({ a: ["b"], b: ["c"], c: ["d"], d: ["b"] }), ["b", "c", "d", "b"]);

  const files = ["www", "scripts/lib"].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).flatMap((name) =>
      name.endsWith(".js") ? join(folder, name) : [],
    ),
  );
  // One entry that imports them all has each file read only once.
  const { metafile } = await build({
    stdin: {
      contents: files.map((file) => `import ${JSON.stringify(`./${file}`)};`).join(""),
      resolveDir: root,
    },
    absWorkingDir: root,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    external: ["#*"],
    loader: { ".css": "empty", ".webp": "empty" },
    logLevel: "silent",
    metafile: true,
    write: false,
  });
  const graph = Object.fromEntries(
    Object.entries(metafile.inputs).map(([file, { imports }]) => [file, imports.map(({ path }) => path)]),
  );
  assert.ok(graph["www/ui/element.js"].includes("www/ui/app.js"));
  assert.equal(cycleIn(graph), undefined);
});

test("no two Rust modules of one folder use each other", () => {
  const crates = readdirSync(join(root, "crates")).map((name) => join(root, "crates", name));
  const graph = Object.assign({}, ...[root, ...crates].map((crate) => rustModuleGraph(join(crate, "src"))));
  const stage = (name) => join(root, "crates/imaging/src/align", name);
  assert.ok(graph[stage("verify")].includes(stage("refine")));
  assert.ok(graph[join(root, "src/race")].includes(join(root, "src/optim")));
  assert.equal(cycleIn(graph)?.join(" → "), undefined);
});
