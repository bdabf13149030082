// Writes the engine's limits as the module `#limits`, so that JavaScript can use them before the engine has started.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.js";
import { BINARY } from "./wasm.js";

export async function buildLimits() {
  const wasm = await import("#wasm");
  wasm.initSync({ module: readFileSync(BINARY) });
  const lines = Object.entries(wasm.limits()).map(([name, number]) => `export const ${name} = ${number};\n`);
  // The same text declares their types.
  for (const file of ["limits.js", "limits.d.ts"])
    writeFileSync(join(root, "build/wasm", file), lines.join(""));
}
