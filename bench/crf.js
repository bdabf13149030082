// Times CRF training in the built WebAssembly, on one thread.
//
//   node bench/crf.js [FOLDER]
//
// FOLDER holds reference/plain-crf.mjs, a plain JavaScript CRF that stands in for UGM's C code.

import { createRace, init } from "../dist/index.js";
import { median, plainYardstick, repeat, runAlone, timed } from "./timing.js";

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

/** @returns {Promise<Row>} */
async function besideUgm(folder) {
  const { data, plain } = await plainYardstick(folder);
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    theirs.push(timed(() => plain.sgd()));
    ours.push(...repeat(RUNS_A_ROUND, () => train({ data }, { stepSize: 1e-4 })));
  }
  const [reached, wanted] = [ours[0].params, theirs[0].result].map((weights) => plain.judge(weights).nll);
  const gap = Math.max(Math.abs(reached / wanted - 1), Math.abs(ours[0].nll / reached - 1));
  if (!(gap < 0.005))
    throw new Error(`NLL ${reached}, measured as ${ours[0].nll}, is not the plain ${wanted}`);
  const [ms, besideMs] = [median(ours), median(theirs) / PLAIN_OVER_UGM];
  return {
    work: "UGM's demo, 300 SGD steps",
    ms,
    check: `NLL ${reached.toFixed(1)} against ${wanted.toFixed(1)}`,
    beside: `the plain CRF ÷ ${PLAIN_OVER_UGM}`,
    besideMs,
    ratio: besideMs / ms,
  };
}

/** A threshold at 0.5 gets this share of the X wrong. Three passes of any training must do better. */
const THRESHOLD_ERROR = 0.158;
/** Over a third of the target has the middle label, which thresholds get wrong on both sides. */
const TARGET_THRESHOLD_ERROR = 0.21;

/** The runs that have no peer: a name, the problem's settings and the racer's. */
const ALONE = [
  ["the built-in X", {}, {}],
  ["ten times the images", { imageCount: 1000 }, {}],
  ["ten times the pixels", { width: 101, height: 101 }, {}],
  ["three labels", { data: "target" }, {}],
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
  const rows = folder ? [await besideUgm(folder)] : [];
  for (const [name, problem, racer] of ALONE) {
    const runs = repeat(ROUNDS, () => train(problem, racer));
    const check = `${percent(runs[0].pixelError)} of pixels wrong`;
    const bound = problem.data === "target" ? TARGET_THRESHOLD_ERROR : THRESHOLD_ERROR;
    if (!(runs[0].pixelError < bound)) throw new Error(`With ${name}, SGD got ${check}`);
    rows.push({ work: `300 SGD steps, ${name}`, ms: median(runs), check });
    if (Object.keys(racer).length > 0) continue;
    rows.push({ work: `One score, ${name}`, ms: median(runs.map((run) => run.scoring)), check });
  }
  return rows;
}

await runAlone(import.meta.url, benchCrf);
