// `createCrf`, against figures that UGM computed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createCrf, createRace, init } from "../../dist/index.js";
import { gap, raceOn, saying } from "../support/races.js";

await init();

function fixture(name) {
  const file = JSON.parse(readFileSync(new URL(`../fixtures/crf/${name}.json`, import.meta.url), "utf8"));
  const { width, height, observed, labels } = file;
  return { ...file, data: { width, height, observed, labels } };
}

const ugm = fixture("tiny-3x4-weak");
const { data, weights } = ugm;

test("losses, marginals and labels match", () => {
  const crf = createCrf(data);
  assert.equal(crf.weightNames.length, 5);
  for (const inference of ["lbp", "meanField", "exact"]) {
    const { value, gradient } = crf.evaluate(weights, { inference });
    assert.ok(gap([value, ...gradient], [ugm[inference].nll, ...ugm[inference].gradient]) < 1e-6, inference);
    const { logZ, marginals, converged } = crf.infer(weights, 0, { inference });
    const ofFirstLabel = marginals.filter((_, at) => at % 2 === 0);
    assert.ok(
      converged &&
        gap([logZ, ...ofFirstLabel], [ugm[inference].logZ[0], ...ugm[inference].marginals[0]]) < 1e-6,
    );
  }
  const penalty = 2 * weights.reduce((sum, w) => sum + w * w, 0);
  assert.ok(gap([crf.evaluate(weights, { loss: "pseudo", l2: 2 }).value], [ugm.pseudo.nll + penalty]) < 1e-9);
  assert.deepEqual(crf.decode(weights, 0, { method: "exact" }).labels, ugm.map.labels[0]);
  assert.equal(crf.evaluate(weights, { loss: "contrastive" }).value, null);
});

test("with loopy BP, a race's score is the Bethe likelihood, whatever its loss", () => {
  const { data, weights, lbp } = fixture("grid-12x7-weak");
  const [{ nll, pixelError }] = raceOn(
    { kind: "crf", data, start: weights, loss: "pseudo", inference: "lbp" },
    "sgd",
  ).measure();
  const labels = data.labels.flat();
  const wrong = lbp.marginals.flat().filter((ofFirst, i) => ofFirst >= 0.5 !== (labels[i] === 0));
  assert.ok(gap([nll, pixelError], [lbp.nll, wrong.length / labels.length]) < 1e-5);
});

test("typed arrays give the same, and a new image is standardized as the training set was", () => {
  const typed = createCrf({
    ...data,
    observed: data.observed.map((image) => Float64Array.from(image)),
    labels: data.labels.map((image) => Uint8Array.from(image)),
  });
  const copy = { width: data.width, height: data.height, data: data.observed[0] };
  assert.deepEqual(typed.evaluate(Float64Array.from(weights)), createCrf(data).evaluate(weights));
  assert.ok(gap(typed.infer(weights, copy).marginals, typed.infer(weights, 0).marginals) < 1e-12);
  assert.equal(typed.decode(weights, { width: 7, height: 1, data: new Int8Array(7) }).labels.length, 7);
});

test("sampling depends on the seed alone", () => {
  const sample = (seed) => createCrf(data, { seed }).infer(weights, 0, { inference: "gibbs", maxSweeps: 50 });
  assert.deepEqual(sample(1), sample(1));
  assert.notDeepEqual(sample(1), sample(2));
});

test("mistakes name their field, and use after free is a clear error", () => {
  const crf = createCrf(data);
  assert.throws(() => createCrf(data, { lableCount: 2 }), saying("options.lableCount"));
  assert.throws(() => createCrf(), saying("data is", "an object"));
  assert.throws(() => crf.evaluate([1, 2, NaN, 4, 5]), saying("weights[2] is NaN"));
  assert.throws(() => crf.infer(weights), saying("image is"));
  assert.throws(() => crf.decode([0, 0, -1, 0, 0], 0, { method: "graphCut" }), saying("submodular"));
  const large = { width: 32, height: 32, data: new Float32Array(1024) };
  assert.throws(() => crf.infer(weights, large, { inference: "exact" }), saying("too long"));
  crf.free();
  crf.free();
  assert.throws(() => crf.evaluate(weights), saying("freed"));
});

test("the tree-reweighted bound is the default for all but the noisy X", () => {
  const crf = createCrf(data);
  assert.deepEqual(crf.evaluate(weights), crf.evaluate(weights, { inference: "trbp" }));
  assert.ok(crf.infer(weights, 0).logZ > ugm.exact.logZ[0]);
  const inference = (data) =>
    raceOn({ kind: "crf", imageCount: 1, data }, "sgd").config.optimizers[0].inference;
  assert.deepEqual([undefined, "noisyX", "ring", data].map(inference), ["lbp", "lbp", "trbp", "trbp"]);
});

test("colour tells apart labels that have the same grey", () => {
  const labels = Array.from({ length: 64 }, (_, at) => Number(at % 8 > 4));
  const observed = labels.flatMap((label) => (label ? [200, 100, 0] : [0, 100, 200]));
  const colour = { width: 8, height: 8, channels: 3, observed: [observed], labels: [labels] };
  const race = raceOn({ kind: "crf", data: colour, l2: 0.1 }, "lbfgs");
  race.step(15);
  const [crf, [{ params }]] = [createCrf(colour), race.runs];
  const image = { width: 8, height: 8, channels: 3, data: observed };
  assert.deepEqual(crf.decode(params, image).labels, labels);
  assert.throws(
    () => crf.infer(params, { width: 1, height: 1, data: [0] }),
    saying("image.channels is 1", "3"),
  );
});

test("configs that version 0.1.0 wrote out give the numbers that it gave", () => {
  const saved = JSON.parse(readFileSync(new URL("../fixtures/crf-0.1.0.json", import.meta.url), "utf8"));
  for (const { config, iterations, params, scores } of saved) {
    const race = createRace(config);
    race.step(iterations);
    assert.deepEqual([race.runs.map((run) => run.params), race.measure()], [params, scores]);
  }
});
