// npm run build: writes dist/. With --quick it compiles incrementally, to a slower engine, and writes no types.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { buildConfigTypes } from "./lib/config-types.js";
import { buildLimits } from "./lib/limits.js";
import { buildPackageTypes } from "./lib/package-types.js";
import { copyPythonAssets } from "./lib/python-assets.js";
import { root } from "./lib/shell.js";
import { ensureToolchain } from "./lib/toolchain.js";
import { buildWasm } from "./lib/wasm.js";

const quick = process.argv.includes("--quick");
ensureToolchain();
mkdirSync(join(root, "dist"), { recursive: true });
buildWasm({ quick });
await buildLimits();
await buildConfigTypes();

// These need packages that may have been installed only just now.
const { buildApi, buildPage } = await import("./lib/bundles.js");
(await import("./lib/lessons.js")).buildLessons();
await buildApi();
await buildPage();
copyPythonAssets();
if (!quick) buildPackageTypes();
