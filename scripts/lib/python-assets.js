// Copies what the Python package needs of the build into it.

import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { licencesOf, linkedCrates } from "./licences.js";
import { root } from "./shell.js";

/** One target of each system, since a source package may be built on any. */
const SYSTEMS = ["x86_64-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

export function copyPythonAssets() {
  const folder = join(root, "python/descent_lab/assets");
  const lessons = readdirSync(join(root, "lessons")).flatMap((name) =>
    name.endsWith(".md") ? `lessons/${name}` : [],
  );
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  for (const path of ["dist/widget.js", "dist/LICENSES.txt", "LICENSE", ...lessons])
    copyFileSync(join(root, path), join(folder, basename(path)));
  // LICENSES.txt is for the widget, and this is for the native module.
  writeFileSync(
    join(folder, "LICENSES-native.txt"),
    licencesOf([], linkedCrates("descent-lab-python", SYSTEMS)),
  );
}
