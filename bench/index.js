// npm run bench -- [FOLDER]: builds, then runs every benchmark in turn.
// FOLDER holds the yardstick and the test pairs. Without it, the product is timed on inputs of its own.

import { resolve } from "node:path";
import { installWheel } from "../scripts/lib/python.js";
import { run, say } from "../scripts/lib/shell.js";
import { peersPython } from "../tests/support/peers.js";

// npm runs its scripts in the package's folder, and keeps the caller's in INIT_CWD.
const folder = process.argv.slice(2, 3).map((path) => resolve(process.env.INIT_CWD ?? ".", path));

await import("../scripts/build.js");
for (const name of ["crf", "race", "fit", "register", "images", "page", "lessons"]) {
  say(`Benchmark: ${name}`);
  run(process.execPath, [`bench/${name}.js`, ...folder]);
}
say("Benchmark: native");
Object.assign(process.env, installWheel().env);
run(peersPython(), ["bench/native.py"]);
