// `study` and `tune`: workers, progress and cancelling. Their statistics have their own tests in Rust.

import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { createRace, study, tune } from "../../dist/index.js";
import { PROBLEMS, saying } from "../support/races.js";

const configOn = (problem, ...optimizers) => ({
  seed: 5,
  problem,
  optimizers: optimizers.length > 0 ? optimizers : [{ kind: "sgd" }, { kind: "custom" }],
});

for (const [kind, problem] of Object.entries(PROBLEMS)) {
  test(`${kind}: a study has the same numbers with any count of workers, and they are the races'`, async () => {
    const config = { ...configOn(problem), changes: [{ racer: 0, iteration: 9, set: { stepSize: 1e-3 } }] };
    const results = [];
    for (const workers of [0, 1, 3])
      results.push(await study(config, { realizations: 7, length: 60, workers }));
    assert.deepEqual(results[1], results[0]);
    assert.deepEqual(results[2], results[0]);
    const race = createRace({ ...config, seed: 5 + 6 });
    race.step(60);
    assert.deepEqual(
      results[0].racers.map(({ runs }) => runs[6].scores),
      race.measure().map(Object.values),
    );
  });
}

test("a fresh seed is drawn once, and the result's config repeats the study", async () => {
  const first = await study(
    { ...configOn(PROBLEMS.surface), seed: undefined },
    { realizations: 4, length: 20 },
  );
  assert.deepEqual(await study(first.config, { realizations: 4, length: 20 }), first);
});

test("progress rises, and its last report is the result", async () => {
  const reports = [];
  const onProgress = (soFar) => reports.push(soFar);
  const result = await study(configOn(PROBLEMS.surface), { realizations: 10, length: 20, onProgress });
  const counts = reports.map(({ done }) => done);
  assert.deepEqual([counts[0], counts, reports.at(-1)], [1, counts.toSorted((a, b) => a - b), result]);
  assert.deepEqual([result.done, result.cancelled], [10, false]);
});

for (const workers of [0, 2]) {
  test(`cancelling keeps what is done, with ${workers} workers`, async () => {
    const config = configOn(PROBLEMS.registration, { kind: "adam" });
    const control = new AbortController();
    const options = { workers, signal: control.signal, onProgress: () => control.abort() };
    const cut = await study(config, { realizations: 5000, ...options });
    assert.deepEqual([cut.cancelled, cut.done, cut.realizations], [true, 1, 5000]);
    const [kept] = cut.racers[0].runs;
    const whole = await study(config, { realizations: kept.realization + 1, workers: 0 });
    assert.deepEqual(kept, whole.racers[0].runs.at(-1));
    const never = await study(config, options);
    assert.deepEqual([never.cancelled, never.done, never.racers[0].finalScore], [true, 0, null]);
  });
}

test("cancelling ends a rule that never returns", async () => {
  const config = configOn(PROBLEMS.surface, { kind: "custom", code: "function step() { for (;;); }" });
  const control = new AbortController();
  setTimeout(() => control.abort(), 200);
  const result = await study(config, { workers: 1, signal: control.signal });
  assert.deepEqual([result.cancelled, result.done], [true, 0]);
});

test("an error in a rule, in a callback or in an option rejects", async () => {
  const broken = configOn(PROBLEMS.surface, { kind: "custom", code: "function step() {\n  oops;\n}" });
  for (const workers of [0, 1]) await assert.rejects(study(broken, { workers }), saying("line 2: oops"));
  const config = configOn(PROBLEMS.surface);
  await assert.rejects(study(config, { onProgress: () => assert.fail("mine") }), saying("mine"));
  for (const run of [study, tune]) {
    for (const [key, value] of Object.entries({
      realisations: 5,
      realizations: 0,
      workers: 65,
      signal: 1,
      onProgress: 1,
    })) {
      await assert.rejects(run(config, { [key]: value }), saying(`options.${key}`, String(value)));
    }
  }
});

test("a worker that ends of itself twice rejects the study", async () => {
  const config = configOn(PROBLEMS.surface, { kind: "custom", code: "const step = () => process.exit();" });
  await assert.rejects(study(config, { workers: 1, realizations: 1 }), saying("worker"));
});

test("tune finds the step that solves a round bowl at once, with any count of workers", async () => {
  const config = configOn(
    { kind: "surface", condition: 1, gradientNoise: 0.01 },
    { kind: "sgd", stepSize: 1e-5 },
    { kind: "lbfgs" },
  );
  const [alone, shared] = [await tune(config, { workers: 0 }), await tune(config, { workers: 2 })];
  assert.deepEqual(shared, alone);
  assert.deepEqual(
    alone.config.optimizers.map(({ stepSize }) => stepSize),
    [1, 1],
  );
  assert.deepEqual([alone.racers[0].atEdge, alone.done, alone.cancelled], [false, alone.total, false]);
  assert.deepEqual((await tune(configOn(PROBLEMS.surface, { kind: "lbfgs" }))).racers[0].steps, []);
});

test("a cancelled tune keeps the steps that it has tried", async () => {
  const control = new AbortController();
  const options = { signal: control.signal, onProgress: () => control.abort() };
  const { cancelled, done, racers } = await tune(configOn(PROBLEMS.registration, { kind: "adam" }), options);
  assert.deepEqual([cancelled, done, racers[0].steps.length], [true, 1, 13]);
});

test("a worker that dies once is replaced, and the numbers are the same", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "descent-lab-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const mark = JSON.stringify(join(folder, "died"));
  const dying = `const fs = process.getBuiltinModule("node:fs");
    if (t === 5 && !fs.existsSync(${mark})) process.exit(fs.writeFileSync(${mark}, ""));`;
  const racersWith = async (line) => {
    const code = `function step({ x, gradient, t }) { ${line} return { x: x.map((x, i) => x - gradient[i]) }; }`;
    const config = {
      seed: 1,
      problem: { kind: "surface", gradientNoise: 1 },
      optimizers: [{ kind: "custom", code }],
    };
    return (await study(config, { workers: 1, realizations: 4, length: 10 })).racers;
  };
  assert.deepEqual(await racersWith(dying), await racersWith(""));
  assert.deepEqual(readdirSync(folder), ["died"]);
});
