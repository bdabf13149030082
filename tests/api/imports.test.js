// No JavaScript file imports itself, directly or through others.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { root } from "../../scripts/lib/shell.js";

/** The files of one cycle in a graph of imports, with the first again at the end, or undefined if there is none. */
function cycleIn(graph) {
  const cleared = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) return [...path.slice(path.indexOf(file)), file];
    if (cleared.has(file)) return undefined;
    const cycle = visitAll(graph[file]?.imports.map(({ path }) => path) ?? [], [...path, file]);
    cleared.add(file);
    return cycle;
  };
  const visitAll = (files, path) => files.reduce((cycle, file) => cycle ?? visit(file, path), undefined);
  return visitAll(Object.keys(graph), []);
}

test("no two files import each other", async () => {
  const to = (path) => ({ imports: [{ path }] });
  assert.deepEqual(cycleIn({ a: to("b"), b: to("c"), c: to("d"), d: to("b") }), ["b", "c", "d", "b"]);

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
  assert.ok(metafile.inputs["www/ui/element.js"].imports.some(({ path }) => path === "www/ui/app.js"));
  assert.equal(cycleIn(metafile.inputs), undefined);
});
