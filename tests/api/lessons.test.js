// Each lesson's text makes claims. These are those claims, on the lesson's own seed and set-ups.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init, study } from "../../dist/index.js";
import { LESSONS, findLesson, presetOf } from "../../www/lessons/index.js";

await init();

const setUp = (id, preset, problem = {}) => {
  const { config, length } = presetOf(findLesson(id), preset);
  return { config: { ...config, problem: { ...config.problem, ...problem } }, length };
};

/** One run to the end, or to `time`. */
function run({ config, length }, time = length) {
  const race = createRace(config);
  if (race.config.clock === "cost") race.advanceTo(time ?? 1000);
  else race.step(time ?? 400);
  const result = {
    scores: race.measure(),
    runs: race.runs,
    traces: config.problem.kind === "crf" ? [] : race.trace(),
  };
  race.free();
  return result;
}

const studies = new Map();

/** The racers of a study, as the page would run it. */
async function many({ config, length }, realizations = 50) {
  const key = JSON.stringify([config, length, realizations]);
  if (!studies.has(key)) studies.set(key, await study(config, { realizations, length, workers: 0 }));
  return studies.get(key).racers;
}

const firstUnder = ({ iteration, mismatch, value }, goal) =>
  iteration[(mismatch ?? value).findIndex((score) => score < goal)];
const staysUnder = ({ iteration, value }, goal) =>
  iteration[value.findLastIndex((score) => score > goal) + 1] ?? Infinity;
const lowest = (values) => values.indexOf(Math.min(...values));
const each = (list, check) =>
  list.forEach((item, index) =>
    assert.ok(check(item, index), `at ${index}: ${JSON.stringify(item).slice(0, 80)}`),
  );
const column = (list, key) => list.map((item) => item[key]);

const CLAIMS = {
  satellite() {
    const [smooth, raw] = [3, 0].map((smoothing) => run(setUp("satellite", "", { smoothing })));
    const arrivals = smooth.traces.map((trace) => firstUnder(trace, 2));
    each(smooth.scores, ({ mismatch }) => mismatch > 0.1 && mismatch < 2);
    assert.equal(lowest(arrivals), 3, "Adagrad is first");
    each(raw.traces, (trace, racer) => !(firstUnder(trace, 2) <= arrivals[racer]));
  },

  race() {
    const { config, length } = setUp("race");
    each(run({ config, length }).scores, ({ mismatch }) => mismatch < 2);
    const winner = (seed) =>
      lowest(
        run({ config: { ...config, seed }, length }).traces.map((trace) => firstUnder(trace, 2) ?? Infinity),
      );
    assert.ok(new Set([2, 3, 4, 5].map(winner)).size > 1);
  },

  async wave() {
    const failures = async (preset) => column(await many(setUp("wave", preset), 20), "failed");
    each(await failures("R = 32"), (failed) => failed <= 2);
    each(await failures("R = 8"), (failed) => failed > 10);
    each(await failures("R = 8, near start"), (failed) => failed <= 1);
    const [wide, narrow] = ["R = 32", "R = 8"].map((preset) =>
      column(run(setUp("wave", preset)).scores, "mismatch"),
    );
    each(wide, (mismatch, racer) => mismatch < 2 && narrow[racer] > 10);
  },

  async "sample-size"() {
    const [few, more] = [
      await many(setUp("sample-size", "μ = 5")),
      await many(setUp("sample-size", "μ = 20")),
    ];
    each(
      column(more, "medianIterations"),
      (iterations, racer) => iterations < few[racer].medianIterations / 2,
    );
    const [cheap, costly] = [
      await many(setUp("sample-size", "μ = 5, by cost")),
      await many(setUp("sample-size", "μ = 20, by cost")),
    ];
    const ratios = costly.map(({ medianCost }, racer) => medianCost / cheap[racer].medianCost);
    assert.ok(ratios.some((ratio) => ratio < 0.8) && ratios.some((ratio) => ratio > 1.2), String(ratios));
  },

  async noise() {
    const [clean, retuned, old] = [
      await many(setUp("noise", "q = 50")),
      await many(setUp("noise", "q = 2, retuned")),
      await many(setUp("noise", "q = 2, old steps")),
    ];
    each(
      retuned,
      ({ medianIterations, finalScore }, racer) =>
        medianIterations > clean[racer].medianIterations &&
        finalScore.median > clean[racer].finalScore.median,
    );
    each(column(old, "failed"), (failed, racer) => (racer < 3 ? failed > 25 : failed < 10));
  },

  async "satellite-study"() {
    const medians = async (preset) =>
      (await many(setUp("satellite-study", preset), 12)).map(({ finalScore }) => finalScore.median);
    each(await medians("Two bands"), (median) => median < 1.3);
    each(await medians("2000 and 2010"), (median) => median > 2.5 && median < 6);
  },

  async units() {
    const times = async (preset) =>
      (await many(setUp("units", preset))).map(({ medianIterations }) => medianIterations ?? Infinity);
    const [balanced, unbalanced, shared] = [
      await times("Balanced, tuned"),
      await times("Unbalanced, retuned"),
      await times("One shared step"),
    ];
    assert.ok(balanced[0] <= balanced[5]);
    assert.ok(
      Math.max(...unbalanced.slice(3)) < 0.7 * Math.min(...unbalanced.slice(0, 3)),
      String(unbalanced),
    );
    assert.deepEqual([shared[0], shared[5]], [Infinity, balanced[5]]);
  },

  multimodal() {
    each(run(setUp("multimodal", "Correlation")).scores, ({ mismatch }) => mismatch > 40);
    each(run(setUp("multimodal", "Mutual information")).scores, ({ mismatch }) => mismatch < 2);
  },

  "noisy-x"() {
    const { scores, runs } = run(setUp("noisy-x"), 300);
    assert.deepEqual(column(runs, "iteration"), [300, 3]);
    assert.ok(scores[0].nll < scores[1].nll && scores[0].pixelError < 0.05 && scores[1].pixelError > 0.1);
    assert.equal(lowest(column(run(setUp("noisy-x")).scores, "nll")), 1);
  },

  "batch-size"() {
    const [same, longer] = ["Same step", "Longer steps for larger batches"].map((preset) =>
      column(run(setUp("batch-size", preset)).scores, "nll"),
    );
    for (const [one, ten, all] of [same, longer]) assert.ok(one < ten && ten < all);
    assert.ok(longer[1] < same[1] && longer[2] < same[2]);
  },

  "data-size"() {
    const leader = (count, passes) =>
      lowest(column(run(setUp("data-size", `${count} images`), count * passes).scores, "nll"));
    const [sgd, lbfgs] = [0, 1];
    assert.deepEqual(
      [leader(10, 5), leader(100, 8), leader(100, 11), leader(300, 12), leader(300, 24)],
      [lbfgs, sgd, lbfgs, sgd, lbfgs],
    );
  },

  hybrid() {
    const [sgd, lbfgs, ...others] = column(run(setUp("hybrid"), 400).scores, "nll");
    each(others, (nll) => nll < Math.min(sgd, lbfgs));
  },

  objectives() {
    const [plain, penalized, chessboard] = ["Four losses", "With L2", "Projection, on a chessboard"].map(
      (preset) => run(setUp("objectives", preset)),
    );
    each(plain.scores, ({ pixelError, heldOutPixelError }) => Math.max(pixelError, heldOutPixelError) < 0.06);
    each(
      penalized.runs,
      ({ params }, racer) => Math.hypot(...params) < Math.hypot(...plain.runs[racer].params),
    );
    const [free, kept] = column(chessboard.scores, "pixelError");
    assert.ok(free < 0.02 && kept > 0.1, `${free} and ${kept}`);
    const [{ pixelError }] = run({
      config: { ...setUp("objectives", "", { project: true }).config, optimizers: [{ kind: "sgd" }] },
    }).scores;
    assert.ok(Math.abs(pixelError - plain.scores[0].pixelError) < 0.002);
  },

  valley() {
    const arrivals = (preset) => run(setUp("valley", preset)).traces.map((trace) => staysUnder(trace, 0.01));
    const [sgd, momentum, nesterov] = arrivals("Momentum and Nesterov");
    assert.ok(nesterov < momentum && momentum < sgd);
    const [straight, turned] = [arrivals("Adagrad, straight"), arrivals("Adagrad, turned")];
    assert.equal(straight[0], turned[0]);
    assert.ok(straight[1] < straight[0] / 10 && turned[1] > turned[0] / 2);
  },

  "step-size"() {
    const { scores, runs } = run(setUp("step-size", "Exact gradients"));
    assert.ok(scores[0].value > 0.1 && scores[1].value < 1e-20);
    assert.equal(runs[2].status, "diverged");
    const late = ({ value }) => value.slice(-100).reduce((sum, height) => sum + height) / 100;
    const [constant, shrinking] = run(setUp("step-size", "Noise, and a schedule")).traces.map(late);
    assert.ok(constant > 0.02 && shrinking < constant / 10, `${constant} and ${shrinking}`);
  },
};

for (const { id, presets = [] } of LESSONS) {
  test(`the claims of the lesson ${id} hold`, async () => {
    for (const { label } of presets) createRace(setUp(id, label).config).free();
    await CLAIMS[id]();
  });
}
