// A wrong config gets an Error that names the key, the value and what is allowed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { PROBLEMS, bowl, raceOn, saying } from "../support/races.js";

await init();
const image = { width: 2, height: 2, data: [1, 2, 3, 4] };
const racer = { kind: "adam", schedule: { kind: "step" } };
const change = { racer: 0, iteration: 5, set: { schedule: {} } };

/** A good config with `value` put at a path such as "optimizers[0].schedule.after". */
function withValue(problem, path, value) {
  const config = structuredClone({
    optimizers: [racer],
    changes: [change],
    problem: { ...problem, evaluate: undefined },
  });
  config.problem.evaluate = problem.evaluate;
  const keys = path.match(/\w+/g);
  keys.slice(0, -1).reduce((part, key) => part[key], config)[keys.at(-1)] = value;
  return config;
}

test("a typo at every depth", () => {
  const paths = ["sead", "problem.strat", "optimizers[0].stepsize", "optimizers[0].momentum"];
  paths.push(
    "optimizers[0].schedule.afer",
    "changes[0].iter",
    "changes[0].set.beta",
    "changes[0].set.schedule.x",
  );
  const cases = Object.values(PROBLEMS).flatMap((problem) => paths.map((path) => [problem, path]));
  cases.push(
    [{ kind: "registration", images: { fixed: image, moving: image } }, "problem.images.movng"],
    [
      { kind: "crf", data: { width: 2, height: 1, observed: [[0, 1]], labels: [[0, 1]] } },
      "problem.data.label",
    ],
    [PROBLEMS.surface, "optimizers[0].loss"],
  );
  for (const [problem, path] of cases) {
    assert.throws(
      () => createRace(withValue(problem, path, 77)),
      saying(path, "77", "the settings here are"),
      path,
    );
  }
  assert.throws(
    () => createRace({ problem: PROBLEMS.crf, optimisers: [racer] }),
    saying("optimisers", "optimizers"),
  );
});

test("a value of the wrong kind or out of range", () => {
  for (const [path, value, shown, allowed] of [
    ["seed", 1.5, "1.5", "a whole number"],
    ["clock", "time", '"time"', '"iteration", "cost"'],
    ["problem", undefined, "missing", "an object"],
    ["problem.kind", "mrf", '"mrf"', '"registration", "crf"'],
    ["problem.snr", 0, "0", "or null for no noise"],
    ["problem.sampleSize", "5", '"5"', "a whole number from 3"],
    ["problem.start", new Float32Array(3), "[0, 0, 0]", "a list of 4 numbers"],
    ["problem.start", [0, 0, NaN, 1], "NaN", "each from"],
    ["optimizers", [], "a list of 0", "1 to 64"],
    ["optimizers[0]", "adam", '"adam"', "an object"],
    ["optimizers[0].kind", "adamax", '"adamax"', '"adam"'],
    ["optimizers[0].stepSize", Infinity, "Infinity", "a number from"],
    ["optimizers[0].stepSize", () => 1, "a function", "a number from"],
    ["optimizers[0].beta1", 1, "1", "from 0 to 0.999999"],
    ["optimizers[0].label", 5, "5", "text"],
    ["optimizers[0].schedule.after", null, "null", "a whole number"],
    ["changes[0].racer", 1, "1", "from 0 to 0"],
    ["changes[0].set.kind", "sgd", '"sgd"', "keeps its rule"],
  ]) {
    const config = withValue(PROBLEMS.registration, path, value);
    assert.throws(() => createRace(config), saying(`${path} is `, shown, allowed), path);
  }
  for (const config of [undefined, null, 3, []]) assert.throws(() => createRace(config), saying("an object"));
});

test("a wrong argument moves nothing", () => {
  const race = raceOn(PROBLEMS.surface, "sgd");
  for (const [method, key] of Object.entries({
    step: "count",
    seek: "iteration",
    advanceTo: "cost",
    inspect: "racer",
  })) {
    for (const wrong of [-1, NaN, Infinity, "3", null, 1e300]) {
      assert.throws(() => race[method](wrong), saying(`${key} is`), `${method}(${wrong})`);
    }
  }
  assert.equal(race.runs[0].iteration, 0);
});

test("an input that is endless or huge is refused before it is copied", () => {
  const loop = { kind: "surface" };
  loop.start = loop;
  assert.throws(() => raceOn(loop, "sgd"), saying("nests over 8 deep"));
  for (const start of [new Array(2 ** 32 - 1), new Uint8Array(40e6)]) {
    assert.throws(() => raceOn({ kind: "surface", start }, "sgd"), saying("limit of 34000000 numbers"));
  }
  const long = (count) => ({ kind: "function", start: new Float64Array(count), evaluate: bowl });
  assert.throws(() => raceOn(long(10_001), "sgd"), saying("problem.start", "1 to 10000"));
  assert.throws(
    () => raceOn(long(10_000), ...Array(8).fill({ kind: "lbfgs", memory: 100 })),
    saying("128 MB"),
  );
  assert.throws(() => raceOn(long(1), { kind: "custom", code: " ".repeat(100_001) }), saying("100000"));
});
