// UGM's TrainSGD demo, and the methods that its notes name.

import { say } from "../lib/shell.js";
import { createRace } from "./engine.js";
import { median, upTo, withRange } from "./numbers.js";

/** @import { Report } from "./report.js" */
/** @import { Config } from "../../www/api/types.js" */

/** Each is a data set of its own. */
const SEEDS = upTo(5);
/** @type {Config["optimizers"]} */
const DEMO = [{ kind: "sgd", stepSize: 1e-4 }, { kind: "lbfgs" }];

/**
 * Trains on each data set. The result is indexed by seed, then by the place in `passes`, then by racer.
 * @param {{ imageCount?: number, [setting: string]: unknown }} settings
 * @param {Config["optimizers"]} optimizers
 * @param {number[]} passes
 */
function train(settings, optimizers, passes) {
  return SEEDS.map((seed) => {
    const race = createRace({ seed, problem: { kind: "crf", ...settings }, optimizers });
    const labels = race.config.optimizers.map(({ label = "" }) => label);
    const states = passes.map((pass) => {
      race.advanceTo(pass * (settings.imageCount ?? 100));
      const scores = race.measure();
      return race.runs.map((run, racer) => ({ ...run, label: labels[racer], scores: scores[racer] }));
    });
    race.free();
    return states;
  });
}

/** @typedef {ReturnType<typeof train>} Trained */

/** @param {Trained} sets @param {number} at @param {number} racer */
const wrong = (sets, at, racer, key = "pixelError") =>
  withRange(
    sets.map((set) => 100 * set[at][racer].scores[key]),
    1,
  );

/** The first pass from which L-BFGS stays below SGD. @param {Trained[0]} set */
function catchUp(set) {
  const pass = set.findLastIndex(([sgd, lbfgs]) => lbfgs.scores.nll >= sgd.scores.nll) + 2;
  return pass > set.length ? Infinity : pass;
}

/** @param {Report} report */
async function trainers(report) {
  say("CRF: the demo, and the other trainers");
  const passes = [1, 2, 3, 4, 5, 7, 10];
  const others = /** @type {const} */ (["hybrid", "sag", "smd", "adam"]).map((kind) => ({ kind }));
  const [sets, ends] = [train({}, [...DEMO, ...others], passes), train({}, DEMO, [15, 25, 60])];
  const excess = (/** @type {Trained} */ of, /** @type {number} */ at, /** @type {number} */ racer) =>
    of.map((set, seed) => 100 * (set[at][racer].scores.nll / ends[seed][2][1].scores.nll - 1));

  const row = (/** @type {Trained} */ of, /** @type {number} */ at, /** @type {number} */ pass) => [
    pass,
    ...[0, 1].flatMap((racer) => [withRange(excess(of, at, racer), 2), wrong(of, at, racer)]),
  ];
  report.table(
    "demo",
    ["Passes", "SGD: excess NLL, %", "Wrong pixels, %", "L-BFGS: excess NLL, %", "Wrong pixels, %"],
    [
      ...[3, 4, 10].map((pass) => row(sets, passes.indexOf(pass), pass)),
      ...[15, 25, 60].map((pass, at) => row(ends, at, pass)),
    ],
  );
  const last = ends.map((set) => set[2][1]);
  report.table(
    "ending",
    ["L-BFGS stops at pass", "Converged", "Stalled", "Its NLL"],
    [
      [
        withRange(last.map(({ iteration }) => iteration)),
        ...["converged", "stalled"].map((status) => last.filter((run) => run.status === status).length),
        withRange(last.map(({ scores }) => scores.nll)),
      ],
    ],
  );
  const racers = sets[0][0].map(({ label }) => label);
  report.table(
    "trainers",
    ["Excess NLL, %", "1 pass", "4 passes", "10 passes"],
    racers.map((label, racer) => [
      label,
      ...[1, 4, 10].map((pass) => withRange(excess(sets, passes.indexOf(pass), racer), 2)),
    ]),
  );
  const points = racers.flatMap((label, racer) =>
    passes.map((x, at) => ({
      panel: "Median of five data sets",
      racer: label,
      x,
      y: Math.max(0.01, median(excess(sets, at, racer))),
    })),
  );
  await report.plot("training", points, {
    title: "Training on the noisy X",
    x: { title: "Passes" },
    y: { title: "NLL above the optimum, % (at least 0.01)", log: true },
  });
}

/** @param {Report} report */
function dataSize(report) {
  say("CRF: the size of the data");
  const rows = [10, 30, 100, 300].map((imageCount) => {
    const passes = train({ imageCount }, DEMO, upTo(20)).map(catchUp);
    return [imageCount, withRange(passes), withRange(passes.map((pass) => pass * imageCount))];
  });
  report.table("catch-up", ["Images", "L-BFGS is ahead from pass", "Images evaluated by then"], rows);
}

/** @param {Report} report */
function objectives(report) {
  say("CRF: the other objectives");
  /** @type {[string, object][]} */
  const variants = [
    ["Likelihood", {}],
    ["with L2, λ = 100", { l2: 100 }],
    ["with L2, λ = 1000", { l2: 1000 }],
    ["projected, contrast features", { project: true, edgeFeatures: "contrast" }],
    ["Pseudo-likelihood", { loss: "pseudo" }],
    ["Max-margin", { loss: "maxMargin" }],
    ["projected, contrast features", { loss: "maxMargin", project: true, edgeFeatures: "contrast" }],
    ["Contrastive divergence", { loss: "contrastive" }],
    ["Persistent", { loss: "persistent" }],
  ];
  const rows = variants.map(([name, settings]) => {
    const sets = train({ heldOut: 50, ...settings }, [{ kind: "sgd" }], [10]);
    const lengths = sets.map(([[{ params }]]) => Math.hypot(...params));
    return [name, wrong(sets, 0, 0), wrong(sets, 0, 0, "heldOutPixelError"), withRange(lengths, 2)];
  });
  const solved = train({ heldOut: 50, loss: "pseudo" }, [{ kind: "lbfgs" }], [30]);
  const lengths = solved.map(([[{ params }]]) => Math.hypot(...params));
  rows.splice(5, 0, [
    "to its optimum, by L-BFGS",
    wrong(solved, 0, 0),
    wrong(solved, 0, 0, "heldOutPixelError"),
    withRange(lengths, 2),
  ]);
  report.table("objectives", ["SGD, 10 passes", "Wrong pixels, %", "Held out, %", "‖w‖"], rows);
}

/** @param {Report} report */
export async function crfExperiments(report) {
  await trainers(report);
  dataSize(report);
  objectives(report);
}
