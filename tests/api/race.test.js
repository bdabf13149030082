// `createRace`. The maths has its own tests in Rust; these are of what crosses into JavaScript.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { PROBLEMS, bowl, gap, raceOn, saying } from "../support/races.js";

assert.throws(() => raceOn(PROBLEMS.surface, "sgd"), saying("await init()"));
await init();

for (const [kind, scores, dimension, costEach] of [
  ["registration", ["mismatch"], 4, 5],
  ["crf", ["nll", "pixelError"], 5, 1],
  ["surface", ["value"], 2, 1],
  ["function", ["value"], 3, 1],
]) {
  test(`${kind}: steps, measures, traces and rewinds`, () => {
    const race = raceOn(PROBLEMS[kind], "sgd", "adam");
    const [first] = race.measure();
    assert.deepEqual(Object.keys(first), scores);
    race.step(40);
    const early = race.runs;
    race.advanceTo(300 * costEach + 0.5);
    for (const { params, ...rest } of race.runs) {
      assert.equal(params.length, dimension);
      assert.deepEqual(rest, { iteration: 300, cost: 300 * costEach, status: "running" });
    }
    const [[trace], [last]] = [race.trace(), race.measure()];
    assert.ok(last[scores[0]] < first[scores[0]]);
    assert.deepEqual([trace.iteration[0], trace.iteration.at(-1)], [0, 300]);
    assert.deepEqual([trace[scores[0]][0], trace[scores[0]].at(-1)], [first[scores[0]], last[scores[0]]]);
    assert.deepEqual(trace.params.at(-1), race.runs[0].params);
    race.seek(40);
    assert.deepEqual(race.runs, early);
    race.seek(100);
    race.seekCost(40 * costEach);
    assert.deepEqual(race.runs, early);
  });

  test(`${kind}: its config has a fresh seed and every default, and replays it`, () => {
    const given = { problem: PROBLEMS[kind], optimizers: [{ kind: "momentum" }] };
    const race = createRace(given);
    assert.ok([1, 2, 3].some(() => createRace(given).config.seed !== race.config.seed));
    assert.equal(race.config.optimizers[0].momentum, 0.9);
    assert.equal(race.config.clock, kind === "crf" ? "cost" : "iteration");
    race.step(20);
    race.change({ racer: 0, iteration: 10, set: { momentum: 0.5 } });
    const again = createRace(race.config);
    again.step(20);
    assert.deepEqual([again.runs, again.config], [race.runs, race.config]);
  });
}

test("a function is called once an iteration, and its path is that of theory", () => {
  let calls = 0;
  const evaluate = (x) => (calls++, bowl(x));
  const race = raceOn({ kind: "function", start: [8, -4], evaluate }, { kind: "sgd", stepSize: 0.5 });
  race.step(3);
  assert.deepEqual([race.runs[0].params, calls], [[1, -0.5], 3]);
});

test("a function that fails says so, and the race can go on", () => {
  let answer;
  const race = raceOn({ kind: "function", start: [1], evaluate: (x) => answer(x) }, "sgd");
  for (const [wrong, words] of [
    [() => ({ value: 1, gradient: [1, 2] }), "a list of 1 numbers"],
    [() => undefined, "the value from problem.evaluate"],
    [() => assert.fail("no luck"), "no luck"],
  ]) {
    answer = wrong;
    assert.throws(() => race.step(1), saying(words));
  }
  answer = bowl;
  race.step(2);
  answer = () => ({ value: NaN, gradient: [0] });
  const [{ params }] = race.runs;
  race.step(5);
  assert.deepEqual(race.runs, [{ params, iteration: 3, cost: 3, status: "diverged" }]);
  assert.equal(race.measure()[0].value, NaN);
});

const picture = (shift) => ({
  width: 40,
  height: 30,
  data: Array.from({ length: 1200 }, (_, i) =>
    Math.round(128 + 60 * Math.sin(((i % 40) - shift) / 5) + 60 * Math.cos(Math.floor(i / 40) / 4)),
  ),
});

test("own images align, whether plain, typed, or as ImageData", () => {
  /** Like the browser's, its members are getters. */
  class ImageData {
    #image;
    constructor(image) {
      this.#image = image;
    }
    get width() {
      return this.#image.width;
    }
    get height() {
      return this.#image.height;
    }
    get data() {
      return Uint8ClampedArray.from(this.#image.data.flatMap((grey) => [grey, grey, grey, 255]));
    }
    get [Symbol.toStringTag]() {
      return "ImageData";
    }
  }
  const typed = (Type) => (image) => ({ ...image, data: Type.from(image.data) });
  const forms = [(image) => image, typed(Uint8Array), typed(Float32Array), (image) => new ImageData(image)];
  const [plain, ...others] = forms.map((form, k) => {
    const images = { fixed: form(picture(0)), moving: form(picture(2)) };
    const start = k === 0 ? [1, 0] : Int16Array.of(1, 0);
    const race = raceOn({ kind: "registration", images, model: "translation", smoothing: 0, start }, "lbfgs");
    assert.equal(race.config.problem.images, images);
    race.step(50);
    return race.runs[0].params;
  });
  assert.ok(gap(plain, [2, 0]) < 0.01, String(plain));
  for (const params of others) assert.deepEqual(params, plain);
});

test("a racer is lost on images with no data", () => {
  const blank = { width: 3, height: 3, data: new Float64Array(9).fill(NaN) };
  const race = raceOn({ kind: "registration", images: { fixed: blank, moving: blank } }, "adam");
  race.step(100);
  assert.deepEqual([race.runs[0].status, race.measure()], ["lost", [{ value: 1 }]]);
});

test("any images, with holes, infinities and extremes, give finite results", () => {
  let state = 1;
  const pick = (list) => list[((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % list.length];
  const values = [NaN, Infinity, -Infinity, 0, 1, 2, 255, 1e-320, 3e38, -1e308];
  const image = () => {
    const [width, height, few] = [pick([2, 3, 17]), pick([2, 9]), [0, 1, 2].map(() => pick(values))];
    return { width, height, data: Array.from({ length: width * height }, () => pick(few)) };
  };
  for (let round = 0; round < 300; round++) {
    const problem = {
      kind: "registration",
      images: { fixed: image(), moving: image() },
      model: pick(["translation", "similarity", "projective"]),
      measure: pick(["correlation", "meanSquares", "mutualInformation"]),
      smoothing: pick([0, 2]),
      sampleSize: 5,
      fullSize: 32,
    };
    const race = raceOn(problem, "sgd", "adam", "lbfgs");
    race.step(20);
    const numbers = race.trace().flatMap(({ params, value }) => [...params.flat(), ...value]);
    assert.ok(numbers.every(Number.isFinite), `round ${round}`);
    race.free();
  }
});

test("any use after free is a clear error, and a second free is not", () => {
  const race = raceOn(PROBLEMS.surface, "sgd");
  race.free();
  race.free();
  for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(race))) {
    if (!["constructor", "free"].includes(name)) assert.throws(() => race[name](1), saying("freed"), name);
  }
});

test("a change that revives a racer brings it to where it was sent", () => {
  const config = { seed: 1, problem: { kind: "surface" }, optimizers: [{ kind: "sgd", stepSize: 100 }] };
  const change = { racer: 0, iteration: 1, set: { stepSize: 0.5 } };
  const [late, always] = [createRace(config), createRace({ ...config, changes: [change] })];
  for (const race of [late, always]) for (const count of [30, 20]) race.step(count);
  assert.equal(late.runs[0].status, "diverged");
  late.change(change);
  assert.deepEqual([late.runs, late.runs[0].iteration], [always.runs, 50]);
});

test("a colour image races as its luma, which is the grey that register uses", () => {
  const colours = Array.from({ length: 16 * 16 * 3 }, (_, at) => (at * at * 7) % 251);
  // The weights of ITU-R BT.601.
  const luma = Array.from({ length: 16 * 16 }, (_, at) =>
    [0.299, 0.587, 0.114].reduce((sum, weight, channel) => sum + weight * colours[3 * at + channel], 0),
  );
  const [fixed, moving] = [{ channels: 3, data: colours }, { data: luma }].map((image) => ({
    width: 16,
    height: 16,
    ...image,
  }));
  const race = raceOn(
    { kind: "registration", images: { fixed, moving }, measure: "meanSquares", smoothing: 0 },
    "sgd",
  );
  assert.ok(race.measure()[0].value < 1e-10);
});

test("a racer's rule and schedule are given as code for PyTorch", () => {
  const schedule = { kind: "cosine", after: 40, warmup: 5 };
  const race = raceOn(PROBLEMS.surface, { kind: "adamw", stepSize: 0.02, beta1: 0, schedule }, "newton");
  const code = race.pytorch(0);
  assert.match(
    code,
    /AdamW\(model.parameters\(\), lr=0.02, betas=\(0.0, 0.999\), eps=1e-8, weight_decay=0.01\)/,
  );
  assert.match(code, /lambda t: 0.5 \* \(1 \+ math.cos\(.*\)\) \* min\(1, \(t \+ 1\) \/ 5\)/);
  assert.equal(race.pytorch(1), null);
  assert.equal(raceOn(PROBLEMS.surface, "lbfgs").pytorch(0), null);
});
