// Writes the package's types: of all that tsc declares, the files that its two entries lead to.

import { cpSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { root, runTool, say } from "./shell.js";

export function buildPackageTypes() {
  say("Writing the types");
  const declared = join(root, "build/types");
  rmSync(declared, { recursive: true, force: true });
  runTool("tsc", ["-p", "tsconfig.types.json"]);
  cpSync(join(root, "www/ui/entry.d.ts"), join(declared, "ui/entry.d.ts"));
  // A Set's loop also visits what is added on the way.
  const needed = new Set(["api/index.d.ts", "ui/entry.d.ts"]);
  for (const file of needed) {
    const imports = readFileSync(join(declared, file), "utf8").matchAll(/"(\.\.?\/[^"]+)\.js"/g);
    for (const [, path] of imports) needed.add(join(dirname(file), `${path}.d.ts`));
    cpSync(join(declared, file), join(root, "dist/types", file));
  }
}
