// Times the page's aligner in Chromium, beside OpenCV in Python: on two large photographs, and on a long movie.
//
//   node bench/page-images.js

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeImage } from "../dist/index.js";
import { PLAYGROUND, labIn } from "../tests/support/lab.js";
import { rendererMegabytes } from "../tests/support/memory.js";
import { landscape, movieOf } from "../tests/support/pictures.js";
import { inChromium, longestTask, newPage } from "./chromium.js";
import { SIFT, timePeer } from "./python.js";
import { beside, runAlone } from "./timing.js";

/** @import { Browser } from "playwright-core" */
/** @import { Row } from "./timing.js" */

const PATIENCE = { timeout: 300_000 };

/**
 * Two colour JPEGs of 6000 × 4000, the second turned by 12°.
 * @param {Browser} browser
 */
async function photographs(browser) {
  const page = await newPage(browser);
  const scenes = [1, 2, 3].map((seed) => landscape(seed, 3));
  const pixels = Buffer.alloc(4 * 1500 * 1500).map((_, at) =>
    at % 4 === 3 ? 255 : scenes[at % 4]((at >> 2) % 1500, Math.floor(at / 6000)),
  );
  const encoded = await page.evaluate(async (pixels) => {
    const scene = await createImageBitmap(
      new ImageData(
        Uint8ClampedArray.from(atob(pixels), (char) => char.charCodeAt(0)),
        1500,
      ),
    );
    return [0, 12].map((degrees) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: 6000, height: 4000 });
      const context = canvas.getContext("2d");
      context.setTransform(new DOMMatrix().translate(3000, 2000).rotate(degrees).scale(5));
      context.drawImage(scene, -750, -750);
      return canvas.toDataURL("image/jpeg", 0.9).split(",")[1];
    });
  }, pixels.toString("base64"));
  await page.close();
  return encoded.map((text) => Buffer.from(text, "base64"));
}

/**
 * Opens the aligner and gives it some files. Times the work until its `verdict` shows and the result is saved.
 * @param {Browser} browser
 * @param {Record<string, Uint8Array>} files
 * @param {RegExp} verdict
 * @param {string} button
 */
async function alignAndSave(browser, files, verdict, button) {
  const [page, folder] = [await newPage(browser), mkdtempSync(join(tmpdir(), "descent-lab-"))];
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  await page.goto(`${PLAYGROUND}#align`);
  const lab = await labIn(page);
  let [mb, isDone, alignedMs] = [0, false, 0];
  const watching = (async () => {
    for (; !isDone; await sleep(50)) mb = Math.max(mb, await rendererMegabytes(browser));
  })();
  const tasks = await longestTask(browser, page, async () => {
    const began = performance.now();
    await lab
      .field("Pick the fixed image")
      .setInputFiles(Object.keys(files).map((name) => join(folder, name)));
    await lab.element.getByText(verdict).first().waitFor(PATIENCE);
    alignedMs = performance.now() - began;
    await Promise.all([page.waitForEvent("download", PATIENCE), lab.press(button)]);
  });
  isDone = true;
  await watching;
  await page.close();
  rmSync(folder, { recursive: true });
  return { ...tasks, alignedMs, mb };
}

/** @type {(files: string, ours: Awaited<ReturnType<typeof alignAndSave>>, peer: string, peerMs: number) => Row[]} */
const rowsOf = (files, { ms, wall, alignedMs, mb, check }, peer, peerMs) => [
  beside({ work: `Read, align and save ${files}`, ms: wall, mb, check: "by the verdict" }, peer, peerMs),
  { work: "Of that, until the verdict", ms: alignedMs, check: "by the verdict" },
  { work: "Longest task, meanwhile", ms, check },
];

/** @param {Browser} browser @returns {Promise<Row[]>} */
async function largePair(browser) {
  const [first, second] = await photographs(browser);
  const files = { "a.jpg": first, "b.jpg": second };
  const ours = await alignAndSave(browser, files, /turned 12° clockwise/, "Save aligned image");
  assert.ok(ours.mb > 150, "the renderer that holds both images was measured");
  // OpenCV matches copies that are an eighth as wide, which is quick and less exact.
  const theirs = timePeer(
    `${SIFT}
def work():
    moving, zoom = cv2.imread("b.jpg"), np.diag([8, 8, 1])
    small = match(*[cv2.imread(name, cv2.IMREAD_REDUCED_GRAYSCALE_8) for name in ("a.jpg", "b.jpg")])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    cv2.imwrite("aligned.png", cv2.warpPerspective(moving, zoom @ small @ np.linalg.inv(zoom), (6000, 4000), flags=flags))`,
    files,
  );
  return rowsOf("two 24-megapixel photographs", ours, "OpenCV's SIFT, natively", theirs.ms);
}

/** @param {Browser} browser @returns {Promise<Row[]>} */
async function longMovie(browser) {
  const [size, count] = [{ width: 512, height: 512 }, 1000];
  const { frames } = movieOf(landscape(1), size, { count: 50, drift: 1.5, noise: 20 });
  const stored = frames.map(({ data }) => ({
    ...size,
    data: Uint16Array.from(data, (grey) => 5000 + 20 * grey),
  }));
  const loop = [...stored, ...stored.toReversed()];
  const { bytes } = await writeImage(Array.from({ length: count }, (_, at) => loop[at % loop.length]));
  const files = { "movie.tif": bytes };
  const ours = await alignAndSave(browser, files, /Aligned all 1000 frames/, "Save aligned stack");
  const theirs = timePeer(
    `def work():
    frames, matrix = tifffile.imread("movie.tif"), np.eye(2, 3, dtype=np.float32)
    reference, stop = frames[0].astype(np.float32), (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-4)
    for frame in frames:
        matrix = cv2.findTransformECC(reference, frame.astype(np.float32), matrix, cv2.MOTION_TRANSLATION, stop, None, 5)[1]
        frame[:] = cv2.warpAffine(frame, matrix, (512, 512), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
    tifffile.imwrite("aligned.tif", frames)`,
    files,
    1,
  );
  return rowsOf(`${count} frames of 512 × 512`, ours, "OpenCV's ECC, natively", theirs.ms);
}

await runAlone(import.meta.url, () =>
  inChromium(async (browser) => [...(await largePair(browser)), ...(await longMovie(browser))]),
);
