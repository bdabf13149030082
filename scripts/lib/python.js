// Python's tools, in environments of their own in the user's cache folder.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { output, run, say, stop } from "./shell.js";
import { cache } from "./toolchain.js";

/**
 * The Python of an environment that has these packages. It is made the first time.
 * @param {string} name
 * @param {string[]} packages
 */
export function pythonWith(name, packages) {
  const folder = join(cache, `python-${name}`);
  const python = join(folder, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  const stamp = join(folder, packages.join("+").replace(/[^\w+.]/g, "_"));
  if (existsSync(stamp)) return python;
  const base = ["python3", "python"].find((command) => output(command, ["--version"]));
  if (!base) stop("Python 3.10 or later is needed for the notebook widget. Install it, and try again.");
  say(`Installing ${packages.join(", ")} into ${folder}`);
  run(String(base), ["-m", "venv", folder]);
  run(python, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...packages]);
  writeFileSync(stamp, "");
  return python;
}
