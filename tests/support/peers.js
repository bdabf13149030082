// The Python programs that our files and results are compared with.

import { execFileSync } from "node:child_process";
import { pythonWith } from "../../scripts/lib/python.js";

const PEERS = ["Pillow", "tifffile", "rasterio", "opencv-python-headless", "SimpleITK", "pystackreg"];

/** The Python that has them. They are installed the first time, unless PYTHON names one. */
export const peersPython = () => process.env.PYTHON ?? pythonWith("peers", PEERS);

/**
 * Runs Python code in a folder, and gives what it prints, which is JSON.
 * @param {string} code
 * @param {string} cwd
 */
export function runPython(code, cwd) {
  return JSON.parse(
    execFileSync(peersPython(), ["-c", code], { cwd, encoding: "utf8", maxBuffer: Infinity }),
  );
}
