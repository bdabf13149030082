// Times CRF training and segmentation in the built WebAssembly, on one thread.
//
//   node bench/crf.js [FOLDER]
//
// FOLDER holds reference/plain-crf.mjs, a plain JavaScript CRF that stands in for UGM's C code; training sets in
// segmentation/masks; and photographs with strokes and true labels in segmentation/strokes.

import { readFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { createRace, init, readImage, segment } from "../dist/index.js";
import { timePeer } from "./python.js";
import { beside, median, plainYardstick, repeat, runAlone, timed } from "./timing.js";

/** @import { Row } from "./timing.js" */

/** The plain CRF takes this many times as long as UGM. */
const PLAIN_OVER_UGM = 1.07;
const STEPS = 300;
const ROUNDS = 3;
const RUNS_A_ROUND = 7;

const percent = (share) => `${(100 * share).toFixed(2)}%`;

/** Makes the demo's 300 SGD steps. Only the steps are timed, as only they are in the plain CRF. */
function train(problem, racer = {}) {
  const race = createRace({
    seed: 1,
    problem: { kind: "crf", ...problem },
    optimizers: [{ kind: "sgd", ...racer }],
  });
  const { ms } = timed(() => race.step(STEPS));
  const scoring = timed(() => race.measure()[0]);
  const [{ params }] = race.runs;
  race.free();
  return { ms, params, scoring, ...scoring.result };
}

/** @returns {Promise<Row[]>} */
async function besideUgm(folder) {
  const { data, plain } = await plainYardstick(folder);
  const [ours, bounded, theirs] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    theirs.push(timed(() => plain.sgd()));
    ours.push(...repeat(RUNS_A_ROUND, () => train({ data, inference: "lbp" }, { stepSize: 1e-4 })));
    bounded.push(...repeat(ROUNDS, () => train({ data, inference: "trbp" })));
  }
  const [reached, wanted] = [ours[0].params, theirs[0].result].map((weights) => plain.judge(weights).nll);
  const gap = Math.max(Math.abs(reached / wanted - 1), Math.abs(ours[0].nll / reached - 1));
  if (!(gap < 0.005))
    throw new Error(`NLL ${reached}, measured as ${ours[0].nll}, is not the plain ${wanted}`);
  const plainMs = median(theirs);
  const loopy = {
    work: "UGM's demo, 300 SGD steps",
    ms: median(ours),
    check: `NLL ${reached.toFixed(1)} against ${wanted.toFixed(1)}`,
  };
  const byBound = {
    work: "The same by tree-reweighted BP",
    ms: median(bounded),
    check: `${percent(bounded[0].pixelError)} of pixels wrong; ${(median(bounded) / plainMs).toFixed(3)} of the plain CRF`,
  };
  return [
    beside(loopy, `the plain CRF ÷ ${PLAIN_OVER_UGM}`, plainMs / PLAIN_OVER_UGM),
    beside(byBound, "the plain CRF", plainMs),
  ];
}

/**
 * Trains with the defaults for 100 passes on each set of tiles, where the best threshold's error is known.
 * @returns {Row[]}
 */
function onTiles(folder) {
  return readdirSync(folder).map((name) => {
    const { threshold, data } = JSON.parse(readFileSync(join(folder, name), "utf8"));
    const optimizers = [{ kind: "sgd" }, { kind: "lbfgs" }, { kind: "hybrid" }];
    const race = createRace({ seed: 1, problem: { kind: "crf", data }, optimizers });
    const { ms } = timed(() => race.advanceTo(100 * data.observed.length));
    const errors = race.measure().map(({ pixelError }) => pixelError);
    race.free();
    const check = `${errors.map(percent).join(", ")} wrong; a threshold ${percent(threshold)}`;
    if (Math.max(...errors.slice(1)) >= threshold) throw new Error(`On ${name}: ${check}`);
    return { work: `SGD, L-BFGS and the hybrid on ${name}`, ms, check };
  });
}

const meanOverlap = (runs) => (runs.reduce((sum, run) => sum + run.overlap, 0) / runs.length).toFixed(3);

/** GrabCut's time and overlap on each photograph, in five rounds. It takes unpainted pixels for likely background. */
function byGrabCut(folder, names) {
  const code = `def cut(path):
    image = cv2.imread(path.replace("-strokes.png", ".png"))
    strokes, truth = [cv2.imread(path.replace("-strokes.png", end), 0) for end in ("-strokes.png", "-truth.png")]
    mask, began = np.where(strokes == 255, cv2.GC_PR_BGD, strokes).astype(np.uint8), time.process_time()
    found = cv2.grabCut(image, mask, None, None, None, 5, cv2.GC_INIT_WITH_MASK)[0][truth != 255] % 2 == 1
    wanted = truth[truth != 255] == 1
    return {"ms": 1000 * (time.process_time() - began), "overlap": (found & wanted).sum() / (found | wanted).sum()}
def work():
    return [cut(path) for path in ${JSON.stringify(names.map((name) => resolve(folder, name)))}]`;
  return timePeer(code, {}, 1).result;
}

/**
 * The mean intersection over union of the object, outside the pixels that the truth leaves open.
 * @returns {Promise<Row>}
 */
async function onPhotographs(folder) {
  const [runs, names] = [[], readdirSync(folder).filter((name) => name.endsWith("-strokes.png"))];
  for (const name of names) {
    const read = (ending, color) =>
      readImage(readFileSync(join(folder, name.replace("-strokes", ending))), { color });
    const [image, strokes, truth] = [await read("", true), await read("-strokes"), await read("-truth")];
    const { ms, result } = timed(() => segment(image, strokes));
    const count = (holds) =>
      truth.data.filter((label, at) => label !== 255 && holds(label, result.labels[at])).length;
    runs.push({ ms, overlap: count((a, b) => a && b) / count((a, b) => a || b) });
  }
  const check = `mean overlap ${meanOverlap(runs)} on ${runs.length} photographs`;
  const theirs = byGrabCut(folder, names);
  const row = { work: "segment, a photograph of about 400 × 300", ms: median(runs), check };
  return beside(row, `OpenCV's GrabCut, natively (${meanOverlap(theirs)})`, median(theirs));
}

/**
 * Segments noisy upright bands of different colours, with a stroke down the middle of each.
 * @returns {Row}
 */
function onBands(width, height, count) {
  const labelAt = (at) => Math.floor(((at % width) * count) / width);
  const data = new Uint8Array(3 * width * height).map(
    (_, at) => 50 + 100 * ((labelAt(Math.floor(at / 3)) >> (at % 3)) & 1) + ((at * at) % 61),
  );
  const painted = new Uint8Array(width * height).map((_, at) =>
    (at % width) % (width / count) === width / count / 2 ? labelAt(at) : 255,
  );
  const image = { width, height, channels: 3, data };
  const { ms, result } = timed(() => segment(image, { width, height, data: painted }, { marginals: false }));
  const wrong = result.labels.filter((label, at) => label !== labelAt(at)).length / painted.length;
  if (wrong > 0.01) throw new Error(`segment got ${percent(wrong)} of ${count} bands wrong`);
  return { work: `segment, ${width} × ${height} with ${count} labels`, ms, check: `${percent(wrong)} wrong` };
}

/** A threshold at 0.5 gets this share of the X wrong. Three passes of any training must do better. */
const THRESHOLD_ERROR = 0.158;
/** Over a third of the target has the middle label, which thresholds get wrong on both sides. */
const TARGET_THRESHOLD_ERROR = 0.21;

/** The runs that are compared with the first: a name, the problem's settings and the racer's. */
const ALONE = [
  ["the built-in X", {}, {}],
  ["ten times the images", { imageCount: 1000 }, {}],
  ["ten times the pixels", { width: 101, height: 101 }, {}],
  ["three labels", { data: "target" }, {}],
  ["tree-reweighted BP", { inference: "trbp" }, {}],
  ["the same with the features for photographs", { inference: "trbp", features: "photo" }, {}],
  ["the same with ten times the pixels", { inference: "trbp", width: 101, height: 101 }, {}],
  ["mean field", {}, { inference: "meanField" }],
  ["Gibbs sampling", {}, { inference: "gibbs" }],
  ["pseudo-likelihood", {}, { loss: "pseudo" }],
  ["max-margin", {}, { loss: "maxMargin" }],
  ["contrastive divergence", {}, { loss: "contrastive" }],
];

/**
 * Throws if an answer is wrong.
 * @param {string} [folder]
 * @returns {Promise<Row[]>}
 */
export async function benchCrf(folder) {
  await init();
  repeat(3, () => train({}));
  const rows = folder ? await besideUgm(folder) : [];
  let loopyMs;
  for (const [name, problem, racer] of ALONE) {
    const runs = repeat(ROUNDS, () => train(problem, racer));
    const check = `${percent(runs[0].pixelError)} of pixels wrong`;
    const bound = problem.data === "target" ? TARGET_THRESHOLD_ERROR : THRESHOLD_ERROR;
    if (!(runs[0].pixelError < bound)) throw new Error(`With ${name}, SGD got ${check}`);
    const row = { work: `300 SGD steps, ${name}`, ms: median(runs), check };
    loopyMs ??= row.ms;
    rows.push(beside(row, "loopy BP on the built-in X", loopyMs));
    if (Object.keys(racer).length > 0) continue;
    rows.push({ work: `One score, ${name}`, ms: median(runs.map((run) => run.scoring)), check });
  }
  if (folder) rows.push(await onPhotographs(join(folder, "segmentation/strokes")));
  rows.push(onBands(400, 300, 2), onBands(400, 300, 8), onBands(4000, 3000, 2));
  if (folder) rows.push(...onTiles(join(folder, "segmentation/masks")));
  return rows;
}

await runAlone(import.meta.url, benchCrf);
