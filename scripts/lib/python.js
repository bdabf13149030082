// Python's tools, in environments of their own in the user's cache folder.

import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { output, root, run, say, stop } from "./shell.js";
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
  if (!base) stop("Python 3.10 or later is needed for the Python package. Install it, and try again.");
  say(`Installing ${packages.join(", ")} into ${folder}`);
  run(String(base), ["-m", "venv", folder]);
  run(python, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...packages]);
  writeFileSync(stamp, "");
  return python;
}

/** What the package needs, and what its tests do. */
const FOR_TESTS = [
  "maturin",
  "anywidget",
  "numpy",
  "tqdm",
  "pytest",
  "pandas",
  "matplotlib",
  "nbconvert",
  "ipykernel",
  "opencv-python-headless",
  "scikit-image",
];

/**
 * Builds the wheel, and installs it in a folder of its own. Gives a Python, and the environment in which it finds
 * that copy of the package.
 * @param {{ profile?: string }} [options] Cargo's profile, if not that of a release.
 */
export function installWheel({ profile = "python" } = {}) {
  const python = pythonWith("tests", FOR_TESTS);
  const [wheels, site] = ["wheels", "site"].map((name) => join(root, "build", name));
  for (const folder of [wheels, site]) rmSync(folder, { recursive: true, force: true });
  say("Building the Python wheel");
  const manifest = join(root, "python/Cargo.toml");
  run(python, [
    "-m",
    "maturin",
    "build",
    "--manifest-path",
    manifest,
    "--profile",
    profile,
    "--out",
    wheels,
    "-i",
    python,
  ]);
  const install = ["install", "--quiet", "--disable-pip-version-check", "--no-deps", "--target", site];
  run(python, ["-m", "pip", ...install, join(wheels, readdirSync(wheels)[0])]);
  return { python, env: { PYTHONPATH: site } };
}
