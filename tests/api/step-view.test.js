// The step view's formulas, worked out here from its numbers alone, must give the next parameters.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { PROBLEMS, gap, raceOn, saying } from "../support/races.js";

await init();

/** Every rule in the catalogue. A refusal lists them. */
function ruleKinds() {
  try {
    raceOn(PROBLEMS.surface, "?");
  } catch ({ message }) {
    // A recording of a Python rule has no steps of its own to show.
    return JSON.parse(`[${message.split("one of ")[1]}]`).filter((kind) => kind !== "recorded");
  }
}

/** Each line of a report's formula, as what its left side is said to be and what its right side comes to. */
function sides({ formula, before, after }) {
  const term = (name) =>
    (name.endsWith("'") ? after : before).find(({ symbol }) => symbol === name.replace("'", ""));
  return formula.map((line) => {
    const [left, right] = line.split(" = ");
    const script = right
      .replaceAll(/\{(.+?)\}/g, (_, name) => `at(${JSON.stringify(name)})`)
      .replaceAll(/[−·²√]/g, (sign) => ({ "−": "-", "·": "*", "²": "**2", "√": "sqrt" })[sign]);
    const compute = new Function("at", `const { sqrt, min, max } = Math; return ${script}`);
    const { values } = term(left.slice(1, -1));
    return [
      line,
      values,
      values.map((_, i) => compute((name) => term(name).values[i] ?? term(name).values[0])),
    ];
  });
}

const valuesOf = (terms, name) => terms.find(({ symbol }) => symbol === name).values;

/** These rules need a problem in two parts.  Mirror descent needs the simplex. */
const ON_A_SET = ["subgradient", "proximal", "fista", "frankWolfe", "mirror", "admm", "barrier"];

test("on a set, a step shows each of its parts", () => {
  for (const kind of ON_A_SET) {
    const set = { kind: kind === "mirror" ? "simplex" : "ball" };
    const race = createRace({
      problem: { kind: "quadratic", eigenvalues: [1, 3], linear: [4, 3], set },
      optimizers: [{ kind }],
    });
    race.step(3);
    const report = race.inspect(0);
    race.step();
    assert.deepEqual(valuesOf(report.after, "x"), race.runs[0].params);
    // A line with a proximal step or a minimum over all parameters cannot be worked out one parameter at a time.
    const formula = report.formula.filter((line) => !/prox|min/.test(line));
    const after = [{ symbol: "x", values: report.unprojected ?? race.runs[0].params }, ...report.after];
    for (const [line, said, computed] of sides({ ...report, formula, after }))
      assert.ok(gap(computed, said) < 1e-12, `${line} of ${kind}`);
  }
});

for (const kind of ruleKinds().filter((kind) => !ON_A_SET.includes(kind))) {
  test(`${kind}: the numbers give the next parameters`, () => {
    let checked = 0;
    for (const problem of Object.values(PROBLEMS)) {
      const config = { seed: 1, problem, optimizers: [{ kind, schedule: { kind: "inverse", after: 30 } }] };
      const needsItems = problem.kind !== "crf" && ["hybrid", "sag", "svrg"].includes(kind);
      if (needsItems || (kind === "newton" && ["crf", "registration"].includes(problem.kind))) {
        assert.throws(() => createRace(config), saying(needsItems ? "sum over items" : "second derivatives"));
        continue;
      }
      const race = createRace(config);
      for (let report; (report = race.inspect(0))?.iteration <= 40; checked++) {
        for (const [line, said, computed] of sides(report)) {
          assert.ok(gap(computed, said) < 1e-12, `${line} at ${report.iteration} on ${problem.kind}`);
        }
        assert.match(report.formula.at(-1), /^\{x'\} = /);
        race.step();
        const next = valuesOf(report.after, "x");
        // Registration's coordinates are scaled parameters, but its shifts are in pixels either way.
        const count = problem.kind === "registration" ? 2 : next.length;
        assert.deepEqual(race.runs[0].params.slice(0, count), next.slice(0, count));
        if (race.inspect(0)) assert.deepEqual(valuesOf(race.inspect(0).before, "x"), next);
      }
    }
    assert.ok(checked >= 30);
  });
}

test("it gives the full gradient beside the noisy one, and SGD's effective step is its step", () => {
  const problem = { kind: "surface", condition: 4, start: [2, 3], gradientNoise: 1 };
  const report = raceOn(problem, { kind: "sgd", stepSize: 0.1 }).inspect(0);
  assert.deepEqual(report.fullGradient, [0.5, 3]);
  assert.ok(gap(valuesOf(report.before, "g"), [0.5, 3]) > 0.01);
  assert.ok(gap(report.effectiveStep, [0.1, 0.1]) < 1e-12);
});

test("it says when a step is skipped or projected", () => {
  const outside = raceOn({ ...PROBLEMS.registration, start: [500, 0, 0, 1] }, "adam").inspect(0);
  assert.deepEqual([outside.skipped, outside.change], [true, [0, 0, 0, 0]]);
  const race = raceOn(PROBLEMS.crf, "sgd", { kind: "sgd", project: true });
  assert.deepEqual([race.inspect(0).projected, race.inspect(1).projected], [false, true]);
});

test("PyTorch's Nesterov parameter is our look-ahead point, θ − βm", () => {
  const [stepSize, momentum] = [0.1, 0.8];
  const race = raceOn(PROBLEMS.function, { kind: "nesterov", stepSize, momentum });
  // The algorithm in the manual of torch.optim.SGD, on the bowl, whose gradient is the point itself.
  let [stored, buffer] = [PROBLEMS.function.start, [0, 0, 0]];
  for (let step = 0; step < 10; step++) {
    buffer = buffer.map((old, i) => momentum * old + stored[i]);
    stored = stored.map((x, i) => x - stepSize * (x + momentum * buffer[i]));
    race.step();
    const [{ params }, m] = [race.runs[0], valuesOf(race.inspect(0).before, "m")];
    assert.ok(
      gap(
        params.map((x, i) => x - momentum * m[i]),
        stored,
      ) < 1e-12 && gap(params, stored) > 1e-3,
    );
  }
});
