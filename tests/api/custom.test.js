// Rules that a student writes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init } from "../../dist/index.js";
import { PROBLEMS, gap, raceOn, saying } from "../support/races.js";

await init();
const custom = (code, more) => ({ kind: "custom", code, ...more });

const ADAM = `
function step({ x, gradient, state = { m: x.map(() => 0), c: x.map(() => 0) }, t, stepSize }) {
  const m = gradient.map((g, i) => 0.9 * state.m[i] + 0.1 * g);
  const c = gradient.map((g, i) => 0.999 * state.c[i] + 0.001 * g * g);
  const move = (i) => m[i] / (1 - 0.9 ** t) / (Math.sqrt(c[i] / (1 - 0.999 ** t)) + 1e-8);
  return { x: x.map((value, i) => value - stepSize * move(i)), state: { m, c } };
}`;

for (const [kind, problem] of Object.entries(PROBLEMS)) {
  test(`${kind}: Adam written by hand follows the built-in Adam`, () => {
    const schedule = { kind: "inverse", after: 50 };
    const race = raceOn(problem, { kind: "adam", schedule }, custom(ADAM, { schedule }));
    for (let t = 1; t <= 300; t++) {
      race.step();
      assert.ok(gap(race.runs[1].params, race.runs[0].params) < 1e-9, `at ${t}`);
    }
  });

  test(`${kind}: the rule that the editor starts from descends`, () => {
    const race = raceOn(problem, "custom");
    const score = () => Object.values(race.measure()[0])[0];
    const first = score();
    race.step(1000);
    assert.ok(score() < 0.6 * first, `from ${first} to ${score()}`);
  });
}

test("a rule that draws numbers and changes its state in place still rewinds exactly", () => {
  const code = `const step = ({ x, state = { sum: 0 }, random }) => {
    state.sum += random() - 0.5;
    x[0] = state.sum;
    return { x, state };
  }`;
  const race = raceOn(PROBLEMS.surface, custom(code));
  race.step(37);
  const early = race.runs;
  race.inspect(0);
  race.step(100);
  assert.notDeepEqual(race.runs[0].params, early[0].params);
  race.seek(37);
  assert.deepEqual(race.runs, early);
});

test("code that cannot start is refused, with its line", () => {
  for (const [code, words] of [
    ["function step() {\n  let a = 1;\n  let b = ;\n  return a;\n}", "line 3:"],
    ["// Its brace is never closed.\nfunction step({ x }) {\n  return { x };\n", "line 2:"],
    ["const a = 1;\nmissing();\nfunction step() {}", "line 2: missing is not defined"],
    ["function stop() {}", "a function named step"],
  ]) {
    assert.throws(() => raceOn(PROBLEMS.surface, "sgd", custom(code)), saying("optimizers[1].code", words));
  }
});

test("code that fails in a step stops its racer with the line, and the rest go on", () => {
  for (const [body, error] of [
    ["\n  if (t === 3)\n    x.y.z = 1;\n  return { x };", /^line 3: /],
    ["return { x: t === 3 ? [1] : x };", /a list of 2 numbers/],
    ["if (t < 3) return { x };", /must return \{ x, state \}/],
    ["return { x, state: t === 2 ? () => 1 : 0 };", /cloned/],
    ["return { x: t === 3 ? [NaN, 0] : x };", /returned NaN in x\[0\]/],
    ["return { x: t === 3 ? [Infinity, 0] : x };", /^$/],
  ]) {
    const race = raceOn(PROBLEMS.surface, custom(`function step({ x, t }) { ${body} }`), "sgd");
    race.step(10);
    const [mine, other] = race.runs;
    assert.deepEqual(
      [mine.status, mine.iteration, mine.params, other.iteration],
      ["diverged", 3, [-1.2, 1], 10],
    );
    assert.match(mine.error ?? "", error);
  }
});

test("a line search written by hand follows the built-in one, and pays for each evaluation", () => {
  const code = `function step({ x, value, gradient, stepSize, evaluate }) {
    const squares = gradient.reduce((sum, g) => sum + g * g, 0);
    const at = (alpha) => x.map((x, i) => x - alpha * gradient[i]);
    let alpha = stepSize;
    while (evaluate(at(alpha)).value >= value - 0.1 * alpha * squares) alpha /= 2;
    return { x: at(alpha) };
  }`;
  const race = raceOn(
    { kind: "surface", shape: "rosenbrock" },
    { kind: "backtracking", growth: 0 },
    custom(code, { stepSize: 1 }),
  );
  race.step(20);
  const [builtIn, mine] = race.runs;
  assert.ok(gap(mine.params, builtIn.params) < 1e-12);
  // The built-in rule keeps the gradient of its last trial, which saves one evaluation a step after the first.
  assert.equal(mine.cost, builtIn.cost + 19);
  race.seekCost(mine.cost - 1);
  assert.equal(race.runs[1].iteration, 19);
});

test("a line search that never ends is stopped", () => {
  const race = raceOn(PROBLEMS.surface, custom("function step({ x, evaluate }) {\n for (;;) evaluate(x); }"));
  race.step();
  assert.match(race.runs[0].error, /^line 2: .* at most 10000 times/);
});
