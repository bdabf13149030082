// Constrained and non-smooth problems. Optima come from CVXPY (fixtures/convex.py), and all else from theory.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";

await init();
const { table, cases } = JSON.parse(readFileSync(new URL("../fixtures/convex.json", import.meta.url)));

function raced(problem, racer, steps = 0) {
  const race = createRace({
    seed: 1,
    clock: "iteration",
    problem,
    optimizers: [typeof racer === "string" ? { kind: racer } : racer],
  });
  race.step(steps);
  return race;
}
const valueOf = (race) => Object.values(race.measure()[0])[0];
const close = (found, expected, tolerance, what = "") =>
  [expected]
    .flat()
    .forEach((value, at) =>
      assert.ok(Math.abs([found].flat()[at] - value) <= tolerance, `${what}: ${found}, not ${expected}`),
    );

/** How near each method comes in 2000 steps, as a share of the optimum's size. Those with sublinear rates get more room. */
const TOLERANCES = {
  proximal: 1e-6,
  fista: 1e-7,
  coordinate: 1e-7,
  barrier: 1e-7,
  admm: 1e-4,
  mirror: 1e-3,
  frankWolfe: 2e-3,
  subgradient: 5e-2,
};

for (const { name, problem: given, value, point } of cases) {
  test(`${name}: every method that is offered reaches CVXPY's optimum`, () => {
    const data = { features: table.features, targets: given.model ? table.classes : table.numbers };
    const problem = given.kind === "fit" ? { ...given, data } : given;
    const missed = [];
    for (const [kind, tolerance] of Object.entries(TOLERANCES)) {
      let race;
      try {
        race = raced(problem, kind, 2000);
      } catch (error) {
        assert.match(error.message, /cannot run here: it \w+/);
        assert.notEqual(kind, "subgradient");
        continue;
      }
      const [run] = race.runs;
      const gap = Math.abs(valueOf(race) - value) / Math.max(1, Math.abs(value));
      if (!(gap <= tolerance) || !["running", "converged"].includes(run.status))
        missed.push([kind, gap, run.status]);
      if (kind === "fista") {
        close(run.params, point, 1e-3, kind);
        close(race.plot("fstar").lines[0].values[0], value, 1e-6, "f*");
        close(race.plot("gradient").lines[0].values.at(-1), 0, 1e-5, "the gradient mapping");
      }
    }
    assert.deepEqual(missed, []);
  });
}

test("rules that scale their steps come to rest at the optimum on a curved or a slanted edge too", () => {
  for (const { name, problem, point } of cases.slice(2, 5))
    for (const kind of ["sgd", "momentum", "nesterov", "adagrad", "adam", "amsgrad"])
      close(raced(problem, kind, 3000).runs[0].params, point, 5e-3, `${kind} on ${name}`);
});

test("a lasso meets its conditions of optimality, with weights of exactly 0", () => {
  const { features, numbers } = table;
  for (const kind of ["proximal", "fista", "coordinate", "admm"]) {
    const problem = { kind: "fit", standardize: false, l1: 0.3, data: { features, targets: numbers } };
    const { params } = raced(problem, kind, 3000).runs[0];
    const residuals = features.map(
      (row, at) => row.reduce((sum, x, j) => sum + x * params[j], params[5]) - numbers[at],
    );
    params.slice(0, 5).forEach((weight, j) => {
      const slope = residuals.reduce((sum, r, at) => sum + r * features[at][j], 0) / features.length;
      close(slope, -0.3 * Math.sign(weight), weight === 0 ? 0.3 : 1e-7, kind);
    });
    assert.ok(params.includes(0), kind);
  }
});

test("the known rates hold: 1/t, 1/t², and linear", () => {
  const flat = { kind: "quadratic", dimension: 100, condition: 1e8 };
  const gaps = (problem, racer, expression) =>
    raced(problem, racer, 200).plot(expression).lines[0].values.slice(1);
  // Beck and Teboulle's bounds, with L = 1 and ‖x₀ − x*‖² = 100.
  assert.ok(gaps(flat, "proximal", "t (f - fstar)").every((product) => product <= 50));
  assert.ok(
    gaps(flat, { kind: "fista", restart: false }, "(t + 1)^2 (f - fstar)").every((product) => product <= 200),
  );
  assert.ok(gaps(flat, "proximal", "(t + 1)^2 (f - fstar)").at(-1) > 200);
  // Jaggi's bound 2LD² / (t + 2), with D² = 2, and the gap as a certificate.
  const simplex = {
    kind: "quadratic",
    eigenvalues: [1, 0.5, 0.2],
    linear: [0.5, 0.4, 0.3],
    set: { kind: "simplex" },
  };
  assert.ok(gaps(simplex, "frankWolfe", "(t + 2)(f - fstar)").every((product) => product <= 4));
  assert.ok(gaps(simplex, "frankWolfe", "gap - (f - fstar)").every((slack) => slack >= -1e-12));
  // The eigenvalues are 1 and 3, so a step of 0.1 leaves 0.9 of the slower error.
  for (const problem of [
    {
      kind: "quadratic",
      matrix: [
        [2, 1],
        [1, 2],
      ],
    },
    { kind: "surface", formula: "x^2 + xy + y^2", start: [1, 0] },
  ]) {
    const [{ rate, values }] = raced(problem, { kind: "sgd", stepSize: 0.1 }, 100).plot("distance").lines;
    close([rate, values[100] / values[99]], [0.9, 0.9], 1e-6);
  }
});

test("the spectrum of a second difference gives its known minimum and rate", () => {
  const n = 120;
  const matrix = Array.from({ length: n }, (_, i) =>
    Array.from({ length: n }, (_, j) => [2, -1][Math.abs(i - j)] ?? 0),
  );
  const race = raced(
    { kind: "quadratic", matrix, linear: Array(n).fill(1) },
    { kind: "sgd", stepSize: 0.25 },
  );
  const [{ rate, values }] = race.plot("fstar").lines;
  close(values[0], (-n * (n + 1) * (n + 2)) / 24, 1e-5);
  close(rate, 1 - Math.sin(Math.PI / (2 * n + 2)) ** 2, 1e-12);
});

test("Newton without its safeguards takes x to −x³ on √(1 + x²), and stops on a peak", () => {
  const plain = { kind: "newton", safeguards: false };
  close(raced({ kind: "surface", formula: "sqrt(1 + x^2)", start: [2] }, plain, 1).runs[0].params, -8, 1e-9);
  assert.equal(
    raced({ kind: "surface", formula: "cos(x)", start: [0.3] }, plain, 30).runs[0].reason,
    "maximum",
  );
});

test("polynomial features recover a cubic, and bumps interpolate", () => {
  const xs = [-2, -1, 0, 1, 2, 3];
  const data = { features: xs.map((x) => [x]), targets: xs.map((x) => x ** 3 - 2 * x + 1) };
  const cubic = raced({ kind: "fit", data, basis: "polynomial" }, "newton", 2);
  close(cubic.runs[0].weights, [-2, 0, 1, 1], 1e-9);
  close(cubic.predict(0, [[4]])[0].value, 57, 1e-8);
  close(valueOf(raced({ kind: "fit", data, basis: "rbf" }, "newton", 3)), 0, 1e-12);
});

test("a start outside the set is moved in, and a step shows its projection", () => {
  const problem = {
    kind: "surface",
    formula: "(x - 3)^2 + y^2",
    start: [0, 4],
    set: { kind: "ball", radius: 2 },
  };
  close(raced(problem, "sgd").runs[0].params, [0, 2], 1e-12);
  close(raced(problem, "barrier").runs[0].params, [0, 1.8], 1e-12);
  const { unprojected, after } = raced(problem, { kind: "sgd", stepSize: 0.5 }).inspect(0);
  close([...unprojected, ...after.at(-1).values], [3, 0, 2, 0], 1e-12);
  const { places, values, feasible } = raced(problem, "sgd").profile({ parameter: 1, points: 3 });
  close([...places, ...values], [-1, 2, 5, 10, 13, 34], 1e-12);
  assert.deepEqual(feasible, [true, true, false]);
});

test("what cannot be solved is refused with its reason", () => {
  const [surface, quadratic] = [{ kind: "surface" }, { kind: "quadratic" }];
  for (const [problem, kind, reason] of [
    [{ ...surface, constraints: ["x >= 1", "x <= 0"] }, "barrier", /empty feasible set/],
    [{ ...surface, constraints: ["x + y = 1", "x + y = 2"] }, "sgd", /empty feasible set/],
    [{ ...surface, constraints: ["x + y"] }, "sgd", /needs <=/],
    [{ ...surface, constraints: ["x^2 + y^2 >= 1"] }, "sgd", /needs a convex feasible region/],
    [{ ...surface, parameters: { e: 1 } }, "sgd", /cannot have the name "e"/],
    [{ ...quadratic, set: { kind: "box", low: 2, high: 1 } }, "sgd", /box is empty/],
    [
      {
        ...quadratic,
        matrix: [
          [1, 2],
          [0, 1],
        ],
      },
      "sgd",
      /must be symmetric.*same function/,
    ],
    [{ ...quadratic, matrix: [[1, 2]] }, "sgd", /must be square/],
    [quadratic, "frankWolfe", /bounded feasible set/],
    [{ ...quadratic, set: { kind: "ball" } }, "mirror", /simplex/],
    [{ kind: "fit", l1: 0.1 }, "lbfgs", /L1 penalty has kinks/],
    [{ kind: "fit", rowLoss: "hinge" }, "fista", /smooth loss/],
  ])
    assert.throws(() => raced(problem, kind), reason, String(reason));
  assert.throws(() => raced(surface, "sgd").plot("f - best"), /not known.*fstar/);
});
