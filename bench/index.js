// npm run bench -- [FOLDER]: builds, then runs every benchmark in turn.
// FOLDER holds the yardstick and the test pairs. Without it, the product is timed on inputs of its own.

import { resolve } from "node:path";
import { installWheel } from "../scripts/lib/python.js";
import { run, say } from "../scripts/lib/shell.js";
import { benchPython } from "./python.js";

// npm runs its scripts in the package's folder, and keeps the caller's in INIT_CWD.
const folder = process.argv.slice(2, 3).map((path) => resolve(process.env.INIT_CWD ?? ".", path));

await import("../scripts/build.js");
for (const name of ["crf", "race", "fit", "register", "images", "page", "page-images", "lessons", "label"]) {
  say(`Benchmark: ${name}`);
  run(process.execPath, [`bench/${name}.js`, ...folder]);
}
Object.assign(process.env, installWheel().env);
for (const [name, ...given] of [
  ["module"],
  ["native"],
  ["lasso"],
  ["label", ...folder],
  ...folder.map((path) => ["graphs", path]),
]) {
  say(`Benchmark: ${name}, from Python`);
  run(benchPython(), [`bench/${name}.py`, ...given]);
}
