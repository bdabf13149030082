// The Python programs that our files and results are compared with. Only slow tests and benchmarks need them.

import { execFileSync } from "node:child_process";
import { pythonWith } from "../../scripts/lib/python.js";

const PEERS = ["Pillow", "tifffile", "rasterio", "opencv-python-headless", "SimpleITK", "pystackreg"];

/** Runs Python code in a folder, and gives what it prints, which is JSON. PYTHON may name one that has the peers. */
export function runPython(code, cwd) {
  const python = process.env.PYTHON ?? pythonWith("peers", PEERS);
  return JSON.parse(execFileSync(python, ["-c", code], { cwd, encoding: "utf8", maxBuffer: Infinity }));
}
