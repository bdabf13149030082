// Each lesson's text makes claims. These are those claims, on the lesson's own seed and set-ups.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { RaceHandle, initSync } from "#wasm";
import {
  column,
  each,
  firstUnder,
  lowest,
  many,
  near,
  run,
  setUp,
  testClaims,
} from "../../support/lessons.js";

initSync({ module: readFileSync(new URL("../../../build/wasm/descent_lab_bg.wasm", import.meta.url)) });

testClaims(["registration"], {
  grab() {
    const { scores, traces } = run(setUp("grab"));
    each(scores, ({ mismatch }) => mismatch < 1);
    // Home is at no shift, so a racer has swung past it once its shift points against the one that it began with.
    const past = ({ params }) =>
      Math.max(
        ...params.map(
          ([x, y]) => -(x * params[0][0] + y * params[0][1]) / Math.hypot(params[0][0], params[0][1]),
        ),
      );
    assert.ok(past(traces[1]) > 2 * past(traces[0]), `${traces.map(past)}`);
    for (let way = 0; way < 12; way++) {
      const start = [
        64 * Math.cos((way * Math.PI) / 6),
        64 * Math.sin((way * Math.PI) / 6),
        way % 2 ? 30 : -30,
      ];
      each(run(setUp("grab", "", { start })).scores, ({ mismatch }) => mismatch < 2);
    }
    each(run(setUp("grab", "", { start: [0, 0, 180] })).scores, ({ mismatch }) => mismatch > 50);
  },

  bend() {
    const ends = (label, problem) =>
      column(run(setUp("bend", label, problem), 1000, { withTraces: false }).scores, "mismatch");
    const [some, none, stiff] = ["Some stiffness", "None", "Too much"].map((label) => ends(label));
    assert.equal(run(setUp("bend"), 1).traces[0].params[0].length, 450);
    each(some, (mismatch) => mismatch < 1);
    assert.equal(lowest(some), 1, "adaptive SGD ends nearest");
    each(none, (mismatch, racer) => mismatch > 1.3 * some[racer]);
    each(stiff, (mismatch, racer) => mismatch > 2 * some[racer] && mismatch < 3);
    assert.ok(ends("", { stiffness: 100 })[0] > 100);
  },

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
    each(column(more, "medianReached"), (iterations, racer) => iterations < few[racer].medianReached / 2);
    const [cheap, costly] = [
      await many(setUp("sample-size", "μ = 5, by cost")),
      await many(setUp("sample-size", "μ = 20, by cost")),
    ];
    const ratios = costly.map(({ medianReached }, racer) => medianReached / cheap[racer].medianReached);
    assert.ok(ratios.some((ratio) => ratio < 0.8) && ratios.some((ratio) => ratio > 1.2), String(ratios));

    const [clean, retuned, old] = [
      await many(setUp("sample-size", "μ = 5")),
      await many(setUp("sample-size", "q = 2, retuned")),
      await many(setUp("sample-size", "q = 2, old steps")),
    ];
    each(
      retuned,
      ({ medianReached, finalScore }, racer) =>
        medianReached > clean[racer].medianReached && finalScore.median > clean[racer].finalScore.median,
    );
    each(old, ({ finalScore }, racer) => finalScore.median > 4 === racer < 3);
    each(old.slice(0, 3), ({ medianReached }, racer) => medianReached < retuned[racer].medianReached);
  },

  async "satellite-study"() {
    const medians = async (preset) =>
      (await many(setUp("satellite-study", preset), 12)).map(({ finalScore }) => finalScore.median);
    each(await medians("Two bands"), (median) => median < 1.3);
    each(await medians("2000 and 2010"), (median) => median > 2.5 && median < 6);
  },

  async units() {
    const times = async (preset) =>
      (await many(setUp("units", preset))).map(({ medianReached }) => medianReached ?? Infinity);
    const [balanced, unbalanced, shared] = [
      await times("Balanced, tuned"),
      await times("Unbalanced, retuned"),
      await times("One shared step"),
    ];
    assert.ok(balanced[0] < balanced[5] / 2);
    near(balanced[0], 150, 0.05);
    near(balanced[5], 350, 0.05);
    near(unbalanced[0], 780, 0.05);
    assert.ok(Math.max(...unbalanced.slice(3)) < Math.min(...unbalanced.slice(0, 3)), String(unbalanced));
    assert.ok(
      unbalanced[0] > 4 * balanced[0] && unbalanced[5] < 2 * balanced[5],
      "SGD crawls, and Adam hardly slows",
    );
    assert.deepEqual([shared[0], shared[5]], [Infinity, balanced[5]]);
  },

  multimodal() {
    const { config } = setUp("multimodal", "Correlation");
    const measureAt = (start) => {
      const race = new RaceHandle({ ...config, problem: { ...config.problem, start } });
      race.scoreTraces(1);
      return race.view({ measure: true }).measure.curves[0].y[0];
    };
    assert.ok(measureAt([20, -15, 17, 0.9]) > measureAt([0, 0, 0, 1]) + 0.5);
    const race = new RaceHandle(config);
    race.step(1500);
    race.scoreTraces(1000);
    for (const { y } of race.view({ measure: true }).measure.curves) {
      near(y[0], 0.75, 0.01);
      near(y.at(-1), 1, 0.15);
    }
    each(run(setUp("multimodal", "Correlation")).scores, ({ mismatch }) => mismatch > 40);
    each(run(setUp("multimodal", "Mutual information")).scores, ({ mismatch }) => mismatch < 2);
  },
});

test("with no true motion, the measure has one value in its chart, its profile and the racer's row", () => {
  const image = (shift) => ({
    width: 64,
    height: 64,
    data: Array.from({ length: 4096 }, (_, at) => Math.sin(((at % 64) + shift) / 5) + Math.cos(at / 400)),
  });
  const problem = { kind: "registration", images: { fixed: image(0), moving: image(3) } };
  const race = new RaceHandle({ seed: 1, problem, optimizers: [{ kind: "sgd" }] });
  race.step(7);
  const { curves, profile } = race.view({ measure: true }).measure;
  assert.deepEqual(curves, [], "the score's own chart stands for it");
  assert.ok(
    Math.abs(profile.y[profile.x.indexOf(race.runs()[0].params[0])] - race.measure()[0].value) < 1e-12,
  );
});
