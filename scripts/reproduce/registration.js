// The experiments of Voronov and others.

import { tune } from "./engine.js";
import { deviation, fixed, median } from "./numbers.js";
import { SIX, blockMedians, configOf, jitter, runSetup, timesOf } from "./setups.js";

/** @import { Report } from "./report.js" */
/** @import { Setup } from "./setups.js" */
/** @import { RacerSummary, Tuned } from "../../www/api/types.js" */

/** The RMS radius of a 256 × 256 image. A balance of one over it leaves radians and ratios unscaled. */
const RADIUS = Math.sqrt((256 ** 2 - 1) / 6);

/** The median over all runs, and the range of the medians of blocks. @param {RacerSummary} racer */
function time(racer) {
  const [all, blocks] = [median(timesOf(racer)), blockMedians(racer)];
  return Number.isFinite(all)
    ? `${fixed(all)} (${fixed(Math.min(...blocks))} to ${fixed(Math.max(...blocks))})`
    : "never";
}

/**
 * A row for each set-up, and a column for each rule.
 * @param {Report} report
 * @param {string} name
 * @param {Setup[]} setups
 * @param {(racer: RacerSummary, index: number, setup: Setup) => string | number} cell
 */
function byRule(report, name, setups, cell) {
  const rows = setups.map((setup) => [
    setup.name,
    ...setup.racers.map((racer, index) => cell(racer, index, setup)),
  ]);
  report.table(name, ["Set-up", ...setups[0].racers.map(({ label }) => label)], rows);
}

/** @param {Report} report @param {string} name @param {string} title @param {Setup[]} setups */
function plotCurves(report, name, title, setups) {
  const points = setups.flatMap(({ name: panel, times, racers }) =>
    racers.flatMap(({ label, curve: { median, low, high } }) =>
      times.map((x, at) => ({ panel, racer: label, x, y: median[at], low: low[at], high: high[at] })),
    ),
  );
  return report.plot(name, points, {
    title,
    x: { title: "Iteration" },
    y: { title: "Mismatch E: median and quartiles, px", log: true },
  });
}

/** In how many blocks each part of the paper's ranking shows. @param {Report} report @param {Setup[]} setups */
function ranking(report, setups) {
  const rows = setups.map(({ name, racers }) => {
    const medians = racers.map(blockMedians);
    const blocks = medians[0].map((_, block) => {
      const [sgd, momentum, nesterov, adagrad, rmsprop, adam] = medians.map((times) => times[block]);
      const lead = Math.max(rmsprop, adam) < Math.min(sgd, momentum, nesterov, adagrad);
      return [
        lead && Math.max(nesterov, adagrad) < Math.min(sgd, momentum),
        lead,
        sgd >= Math.max(momentum, nesterov, adagrad, rmsprop, adam),
        nesterov < momentum,
        adagrad < nesterov,
      ];
    });
    return [
      name,
      ...blocks[0].map((_, part) => `${blocks.filter((block) => block[part]).length} of ${blocks.length}`),
    ];
  });
  const parts = [
    "The paper's order",
    "Adam and RMSprop lead",
    "SGD is last",
    "Nesterov beats Momentum",
    "Adagrad beats Nesterov",
  ];
  report.table("ranking", ["Set-up", ...parts], rows);
}

/** The least mean time that tuning found. @param {Tuned} tuned */
const bestTime = ({ steps }) => Math.min(...steps.map(({ time }) => time ?? Infinity));

/** The longest step over the shortest, of those within twice the best mean time. @param {Tuned} tuned */
function goodRange(tuned) {
  const good = tuned.steps
    .filter(({ time }) => (time ?? Infinity) <= 2 * bestTime(tuned))
    .map(({ stepSize }) => stepSize);
  return `${fixed(Math.max(...good) / Math.min(...good), 1)}×`;
}

/** Adagrad and Nesterov each get the same choice of schedules, and a tuned step for each. @param {Report} report */
async function schedules(report) {
  const choices = [50, 200].flatMap((after) =>
    [0.5, 2].map((factor) => ({ kind: /** @type {const} */ ("step"), after, factor })),
  );
  const optimizers = [];
  for (const kind of /** @type {const} */ (["adagrad", "nesterov"])) {
    const { config, racers } = await tune(
      configOf({}, [{ kind }, ...choices.map((schedule) => ({ kind, schedule }))]),
    );
    const times = racers.map(bestTime);
    optimizers.push(config.optimizers[0], config.optimizers[times.indexOf(Math.min(...times.slice(1)), 1)]);
  }
  const { config, racers } = await runSetup("schedules", configOf({}, optimizers), { isTuned: false });
  const rows = racers.map((racer, index) => {
    const { stepSize = 0, schedule } = config.optimizers[index];
    const words = schedule?.kind === "step" ? `× ${schedule.factor} after ${schedule.after}` : "constant";
    return [
      racer.label,
      words,
      stepSize,
      time(racer),
      racer.failed,
      fixed(racer.finalScore?.median ?? NaN, 2),
    ];
  });
  report.table("schedules", ["Rule", "Schedule", "η", "T", "Failed", "Median final E"], rows);
}

/** @param {Report} report @param {Setup[]} setups */
function steadiness(report, setups) {
  const rows = setups.flatMap(({ name, config, racers }) => {
    const jitters = jitter(config);
    const arrived = racers.map(({ runs }) =>
      runs.filter(({ failed }) => !failed).map(({ scores }) => scores[0]),
    );
    return [
      [name, "Change of E a step", ...jitters.map(({ changes }) => fixed(median(changes), 3))],
      ["", "SD of E within a run", ...jitters.map(({ swings }) => fixed(median(swings), 2))],
      ["", "SD of final E, converged runs", ...arrived.map((finals) => fixed(deviation(finals), 2))],
    ];
  });
  report.table("steadiness", ["Set-up", "In pixels", ...setups[0].racers.map(({ label }) => label)], rows);
}

/** @param {Report} report */
async function radii(report) {
  const setups = [];
  for (const radius of [8, 16, 32, 64]) {
    setups.push(
      await runSetup(`R = ${radius}`, configOf({ radius, sampleSize: 20 }), { isTuned: false, blocks: 2 }),
    );
  }
  byRule(report, "radius", setups, ({ failed, runs }) => `${runs.length - failed} of ${runs.length}`);
}

/** @param {Report} report */
export async function registrationExperiments(report) {
  const five = await runSetup("μ = 5, q = 50", configOf({}));
  const twenty = await runSetup("μ = 20, q = 50", configOf({ sampleSize: 20 }));
  const noisy = await runSetup("μ = 5, q = 2", configOf({ snr: 2 }));
  const real = [
    await runSetup("Landsat bands", configOf({ images: "satellite" }), { blocks: 4 }),
    await runSetup("Landsat dates", configOf({ images: "twoDates" }), { blocks: 4 }),
  ];
  const sharedStep = SIX.map((racer) => ({ ...racer, stepSize: 0.25 }));
  const unequal = [
    await runSetup("k = 3.3", configOf({ balance: 3.3 })),
    await runSetup("k = 0.2", configOf({ balance: 0.2 })),
    await runSetup("One η = 0.25", configOf({}, sharedStep), { isTuned: false }),
  ];
  const raw = await runSetup("Raw units", configOf({ balance: 1 / RADIUS }), { blocks: 2 });
  const paper = [five, twenty, noisy, ...real];
  const all = [...paper, ...unequal];

  byRule(report, "steps", [...all, raw], (_, index, { config }) => config.optimizers[index].stepSize ?? "");
  byRule(report, "iterations", all, time);
  byRule(report, "failures", all, ({ failed, runs }) => `${failed} of ${runs.length}`);
  ranking(report, all);
  byRule(report, "final-error", [...paper, raw], ({ finalScore }) => {
    const { median = NaN, mean = NaN, sd = NaN } = finalScore ?? {};
    return `${fixed(median, 2)}; ${fixed(mean, 1)} ± ${fixed(sd, 1)}`;
  });
  byRule(report, "cost", [five, twenty], ({ medianCost }) => fixed(medianCost ?? Infinity));
  byRule(report, "early", [five, noisy], ({ curve }, _, { times }) =>
    [50, 200].map((time) => fixed(curve.median[times.indexOf(time)], 1)).join("; "),
  );
  byRule(report, "forgiveness", [five, twenty, noisy], (_, index, { tuned }) => goodRange(tuned[index]));
  steadiness(report, [five, noisy, real[0]]);
  await schedules(report);
  await radii(report);

  await plotCurves(report, "sample-size", "Sample size (the paper's figure 3)", [five, twenty]);
  await plotCurves(report, "noise", "Noise (figure 5)", [five, noisy]);
  await plotCurves(report, "real-images", "Real images (figure 7)", real);
  await plotCurves(report, "units", "Unbalanced units, and one shared step", unequal);
  const finals = paper.flatMap(({ name: panel, racers }) =>
    racers.flatMap(({ label, runs }) => {
      const sorted = runs.map(({ scores }) => scores[0]).sort((a, b) => a - b);
      return sorted.map((y, at) => ({ panel, racer: label, x: (100 * (at + 0.5)) / sorted.length, y }));
    }),
  );
  await report.plot("final-errors", finals, {
    title: "The final error (figures 4 and 8)",
    x: { title: "Percentile of the runs" },
    y: { title: "Mismatch E, px", log: true },
  });
  const ladders = paper.flatMap(({ name: panel, tuned }) =>
    tuned.flatMap(({ label, steps }) =>
      steps.map(({ stepSize, time }) => ({ panel, racer: label, x: stepSize, y: time ?? NaN })),
    ),
  );
  await report.plot("tuning", ladders, {
    title: "How forgiving each rule is",
    x: { title: "Step η", log: true },
    y: { title: "Mean T, a failure counting 4000", log: true },
  });
}
