// Writes the package's types: of all that tsc declares, the files that its two entries lead to.

import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { root, runTool, say } from "./shell.js";

export function buildPackageTypes() {
  say("Writing the types");
  const declared = join(root, "build/types/www");
  rmSync(dirname(declared), { recursive: true, force: true });
  runTool("tsc", ["-p", "tsconfig.types.json"]);
  cpSync(join(root, "www/ui/entry.d.ts"), join(declared, "ui/entry.d.ts"));
  // A Set's loop also visits what is added on the way.
  const needed = new Set(["api/index.d.ts", "ui/entry.d.ts"]);
  let all = "";
  for (const file of needed) {
    // Where tsc infers a generated type, it writes the path of its file in place of the package's name for it.
    const text = readFileSync(join(declared, file), "utf8")
      .replace(/"[./]+\/build\/wasm\/\w+\.js"/g, '"#wasm"')
      .replace(/"[./]+\/dist\/config\.js"/g, '"#config"');
    for (const [, path] of text.matchAll(/"(\.\.?\/[^"]+)\.js"/g))
      needed.add(posix.join(posix.dirname(file), `${path}.d.ts`));
    const target = join(root, "dist/types", file);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(
      target,
      text.replaceAll('"#wasm"', `"./${posix.relative(posix.dirname(file), "wasm.js")}"`),
    );
    if (text.includes('"#wasm"')) all += text;
  }
  writeFileSync(join(root, "dist/types/wasm.d.ts"), generatedTypesUsedBy(all));
}

/**
 * The engine's generated types that some declarations lead to. The rest need the DOM, which Node lacks.
 * @param {string} declarations
 */
function generatedTypesUsedBy(declarations) {
  const generated = readFileSync(join(root, "build/wasm/descent_lab.d.ts"), "utf8");
  // A declaration runs from its comment to the next line that starts another, however many lines it has.
  const blocks = generated.matchAll(
    /^(?:\/\*\*(?:(?!\*\/)[^])*\*\/\n)?export (?:interface|type) (\w+).*(?:\n(?!\/\*\*|export |import ).*)*/gm,
  );
  const byName = new Map([...blocks].map(([block, name]) => [name, block.trim()]));
  const namesIn = (/** @type {string} */ code) => code.replace(/\/\*[^]*?\*\//g, "").match(/\w+/g) ?? [];
  const used = new Set(namesIn(declarations));
  for (const name of used) for (const next of namesIn(byName.get(name) ?? "")) used.add(next);
  const kept = [...byName].filter(([name]) => used.has(name)).map(([, block]) => block);
  return [...(generated.match(/^import type .*$/gm) ?? []), ...kept, ""].join("\n\n");
}
