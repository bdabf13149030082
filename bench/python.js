// The Python programs that the benchmarks time beside ours.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pythonWith } from "../scripts/lib/python.js";

const PACKAGES = [
  "anywidget",
  "opencv-python-headless",
  "pandas",
  "pyagrum",
  "pystackreg",
  "scikit-image",
  "scikit-learn",
  "tifffile",
  "tqdm",
];

/** The Python that has the peers, and what our wheel needs. They are installed the first time. */
export const benchPython = () => pythonWith("bench", PACKAGES);

/**
 * Runs a peer on one thread, in a folder that holds these `files`. The `code` must define `work()`. Gives the least CPU
 * time of some calls, and what the last one returned, which must be fit for JSON.
 * @param {string} code
 * @param {Record<string, string | Uint8Array>} [files]
 * @returns {{ ms: number, result: any }}
 */
export function timePeer(code, files = {}, calls = 3) {
  const program = `import json, time
import cv2, numpy as np, tifffile
cv2.setNumThreads(1)
${code}
times = []
for _ in range(${calls}):
    began = time.process_time()
    result = work()
    times.append(1000 * (time.process_time() - began))
print(json.dumps({"ms": min(times), "result": result}))`;
  const cwd = mkdtempSync(join(tmpdir(), "descent-lab-"));
  try {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
    return JSON.parse(
      execFileSync(benchPython(), ["-c", program], { cwd, env, encoding: "utf8", maxBuffer: Infinity }),
    );
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Python code that defines `match(fixed, moving)`: the matrix that OpenCV's SIFT and MAGSAC find, or None. */
export const SIFT = `def match(fixed, moving):
    (first, a), (second, b) = [cv2.SIFT_create().detectAndCompute(image, None) for image in (fixed, moving)]
    if min(len(first), len(second)) < 4:
        return None
    pairs = [best for best, other in cv2.BFMatcher().knnMatch(a, b, k=2) if best.distance < 0.8 * other.distance]
    places = np.array([first[one.queryIdx].pt + second[one.trainIdx].pt for one in pairs])
    return cv2.findHomography(places[:, :2], places[:, 2:], cv2.USAC_MAGSAC, 3)[0] if len(pairs) >= 8 else None`;
