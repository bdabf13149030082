// Copies what the Python package needs of the build into it.

import { copyFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { root } from "./shell.js";

export function copyPythonAssets() {
  const folder = join(root, "python/descent_lab/assets");
  const lessons = readdirSync(join(root, "lessons")).flatMap((name) =>
    name.endsWith(".md") ? `lessons/${name}` : [],
  );
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  for (const path of ["dist/widget.js", "dist/LICENSES.txt", "LICENSE", ...lessons])
    copyFileSync(join(root, path), join(folder, basename(path)));
}
