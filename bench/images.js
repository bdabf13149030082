// Times `warp` beside OpenCV's, `registerStack` beside pystackreg and dense flow, and the command on a long movie.
//
//   node bench/images.js [FOLDER]
//
// FOLDER holds registration/stacks/moon.tif, a real movie that the air bends.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { init, mapPoints, readImages, registerStack, warp, warpStack, writeImage } from "../dist/index.js";
import { root } from "../scripts/lib/shell.js";
import { apply, draw, errorOf, landscape, movieOf, normals, similarity } from "../tests/support/pictures.js";
import { timePeer } from "./python.js";
import { beside, median, repeat, runAlone, timed } from "./timing.js";

/** @import { Row } from "./timing.js" */

const FRAME = { width: 512, height: 512 };

/** @returns {Row} */
function warping() {
  const [size, wave] = [
    { width: 4000, height: 3000 },
    (x, y) => 128 + 60 * Math.sin(x / 7) + 60 * Math.sin(y / 5),
  ];
  const [source, matrix] = [draw(size, wave), similarity(size, { degrees: 7, scale: 1.02 })];
  const runs = repeat(5, () => {
    const { ms, result } = timed(() => warp(source, matrix));
    assert.ok(Math.abs(result.data[1000 * 4000 + 900] - wave(...apply(matrix, 900, 1000))) < 0.05);
    return { ms };
  });
  const row = { work: "warp of 12 megapixels, cubic", ms: median(runs), check: "within 0.05 of the formula" };
  const theirs =
    timePeer(`source, matrix = np.random.rand(3000, 4000).astype(np.float32), np.array(${JSON.stringify(matrix)})
def work():
    cv2.warpAffine(source, matrix[:2], (4000, 3000), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)`);
  return beside(row, "OpenCV, natively", theirs.ms);
}

/** pystackreg gets the true model, and is given the better of its two references. @returns {Promise<Row[]>} */
async function besidePystackreg(work, { frames, matrices }, model) {
  const medianError = (found) =>
    found.map((matrix, at) => errorOf(matrix, matrices[at], FRAME)).sort((a, b) => a - b)[found.length >> 1];
  const runs = repeat(3, () => timed(() => registerStack(frames)));
  const error = medianError(runs[0].result.map(({ matrix }) => matrix));
  const files = { "movie.tif": (await writeImage(frames)).bytes };
  const theirs = ["first", "previous"].map((reference) =>
    timePeer(
      `from pystackreg import StackReg
stack = tifffile.imread("movie.tif")
def work():
    return StackReg(StackReg.${model}).register_stack(stack, reference="${reference}").tolist()`,
      files,
      1,
    ),
  );
  const [best] = theirs
    .map(({ ms, result }) => ({ ms, error: medianError(result) }))
    .sort((a, b) => a.error - b.error);
  assert.ok(error < 0.2, `the median error is ${error} px`);
  const row = { work, ms: median(runs), check: `median ${error.toPrecision(2)} px` };
  return beside(row, `pystackreg (${best.error.toPrecision(2)} px)`, best.ms);
}

/** A noisy movie that bends by 2 px, beside OpenCV's dense flow from its first frame. @returns {Promise<Row>} */
async function besideDenseFlow() {
  const [scene, noise, size] = [landscape(1), normals(5), { width: 256, height: 256 }];
  const source = (at, x, y) =>
    at === 0 ? [x, y] : [x + 2 * Math.sin(y / 30 + 2 * at), y + 2 * Math.sin(x / 35 + 5 * at)];
  const frames = Array.from({ length: 50 }, (_, at) =>
    draw(size, (x, y) => scene(...source(at, x, y)) + 20 * noise()),
  );
  const points = Array.from({ length: 121 }, (_, k) => [28 + 20 * (k % 11), 28 + 20 * Math.floor(k / 11)]);
  const medianError = (places) => {
    const miss = ([x, y], k) => Math.hypot(x - points[k][0], y - points[k][1]);
    const errors = places.flatMap((ofFrame, at) => ofFrame.map((place, k) => miss(source(at, ...place), k)));
    return errors.sort((a, b) => a - b)[errors.length >> 1];
  };
  const runs = repeat(3, () => timed(() => registerStack(frames, { model: "deformable" })));
  const error = medianError(runs[0].result.map((result) => mapPoints(result, points)));
  assert.ok(error < 0.2, `the median error is ${error} px`);
  const theirs = timePeer(
    `stack = tifffile.imread("bending.tif").clip(0, 255).astype("uint8")
def work():
    method = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flows = [method.calc(stack[0], frame, None) for frame in stack]
    return [[(flow[y, x] + (x, y)).tolist() for x, y in ${JSON.stringify(points)}] for flow in flows]`,
    { "bending.tif": (await writeImage(frames)).bytes },
  );
  const work = "registerStack, 50 frames of 256 × 256 that bend";
  const row = { work, ms: median(runs), check: `median ${error.toPrecision(2)} px` };
  return beside(row, `OpenCV's DIS flow (${medianError(theirs.result).toPrecision(2)} px)`, theirs.ms);
}

/**
 * A real movie has no known motions, so its score is each aligned frame's correlation with the mean of the others.
 * @returns {Promise<Row>}
 */
async function onMoon(path) {
  const frames = await readImages(readFileSync(path));
  const runs = repeat(3, () =>
    timed(() => warpStack(frames, registerStack(frames, { model: "deformable" }))),
  );
  const stacks = { given: frames, straight: warpStack(frames, registerStack(frames)), bent: runs[0].result };
  const files = {};
  for (const [name, stack] of Object.entries(stacks)) files[`${name}.tif`] = (await writeImage(stack)).bytes;
  const { ms, result } = timePeer(
    `def score(stack):
    inner = np.float64(stack)[:, 20:-20, 20:-20].reshape(len(stack), -1)
    return np.mean([np.corrcoef(frame, inner.sum(0) - frame)[0, 1] for frame in inner])
given, grid = tifffile.imread("given.tif"), np.float32(np.indices(${JSON.stringify([frames[0].height, frames[0].width])})[::-1].transpose(1, 2, 0))
grey = np.uint8((given - given.min()) * (255 / np.ptp(given)))
ours = [score(tifffile.imread(name)) for name in ("straight.tif", "bent.tif")]
def work():
    method = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    flows = [method.calc(grey[0], frame, None) for frame in grey]
    return [*ours, score([cv2.remap(frame, grid + flow, None, cv2.INTER_CUBIC) for frame, flow in zip(given, flows)])]`,
    files,
  );
  const [straight, bent, theirs] = result.map((score) => score.toFixed(4));
  assert.ok(result[1] > result[0], `bending lowered the correlation from ${straight} to ${bent}`);
  const row = {
    work: "The moon, bent and resampled",
    ms: median(runs),
    check: `correlation ${bent}, from ${straight}`,
  };
  return beside(row, `OpenCV's DIS flow (${theirs})`, ms);
}

/** The command, on a movie that plays `frames` forwards and backwards. @returns {Promise<Row>} */
async function command(frames, count, scratch) {
  const stored = frames.map(({ data }) => ({
    ...FRAME,
    data: Uint16Array.from(data, (grey) => 5000 + 20 * grey),
  }));
  const loop = [...stored, ...stored.toReversed()];
  writeFileSync(
    join(scratch, "long.tif"),
    (await writeImage(Array.from({ length: count }, (_, at) => loop[at % loop.length]))).bytes,
  );
  // The system's own peak would include this process's memory, which a child starts with.
  const report = `data:text/javascript,let peak = 0;
    setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 20).unref();
    process.on("exit", () => console.log(JSON.stringify({ ...process.resourceUsage(), peak })));`;
  const args = [
    "--import",
    report,
    join(root, "dist/command.js"),
    "align",
    "long.tif",
    "--out",
    "out",
    "--overwrite",
  ];
  const used = JSON.parse(
    execFileSync(process.execPath, args, { cwd: scratch, encoding: "utf8" }).trim().split("\n").at(-1),
  );
  assert.equal(readFileSync(join(scratch, "out/long-motions.csv"), "utf8").match(/,aligned,/g).length, count);
  const ms = (used.userCPUTime + used.systemCPUTime) / 1000;
  return {
    work: `The command, ${count} frames of 512 × 512`,
    ms,
    mb: used.peak / 1e6,
    check: "all aligned",
  };
}

/** @returns {Promise<Row[]>} */
export async function benchImages(folder) {
  await init();
  const scratch = mkdtempSync(join(tmpdir(), "descent-lab-"));
  try {
    const movie = (options) => movieOf(landscape(1), FRAME, { count: 50, drift: 1.5, ...options });
    const drifting = movie({ noise: 20 });
    return [
      warping(),
      await besidePystackreg("registerStack, 50 frames that drift", drifting, "TRANSLATION"),
      await besidePystackreg("The same, four times as noisy", movie({ noise: 80 }), "TRANSLATION"),
      await besidePystackreg(
        "The same, turning",
        movie({ noise: 20, more: (at) => ({ degrees: at / 20 }) }),
        "RIGID_BODY",
      ),
      await besideDenseFlow(),
      ...(folder ? [await onMoon(join(folder, "registration/stacks/moon.tif"))] : []),
      await command(drifting.frames, 100, scratch),
      await command(drifting.frames, 1000, scratch),
    ];
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

await runAlone(import.meta.url, benchImages);
