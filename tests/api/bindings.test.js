// The bindings that the page uses, and the package does not show.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { RaceHandle, editProblem, initSync } from "#wasm";
import { PROBLEMS, bowl } from "../support/races.js";

initSync({ module: readFileSync(new URL("../../build/wasm/descent_lab_bg.wasm", import.meta.url)) });

const handle = (problem, ...optimizers) =>
  new RaceHandle({ seed: 1, problem, optimizers: [{ kind: "sgd" }, ...optimizers] });

function refusalOf(problem, ...optimizers) {
  try {
    handle(problem, ...optimizers);
  } catch (error) {
    return error;
  }
  assert.fail("it should be refused");
}

test("a rule is listed as available exactly where a race accepts it", () => {
  for (const problem of [...Object.values(PROBLEMS), { ...PROBLEMS.crf, loss: "contrastive" }]) {
    // The replay of a Python rule is accepted, but no menu may offer it.
    for (const { key, available } of handle(problem)
      .info()
      .rules.filter(({ key }) => key !== "recorded")) {
      if (available) handle(problem, { kind: key }).free();
      else assert.match(refusalOf(problem, { kind: key }).message, /cannot run here/);
    }
  }
});

test("a refusal also gives its reason with the labels of the page", () => {
  const { path, label, message, plainMessage } = refusalOf(PROBLEMS.surface, { kind: "adam", beta1: 2 });
  assert.equal(path, "optimizers[1].beta1");
  assert.equal(message, "optimizers[1].beta1 is 2, but must be a number from 0 to 0.999999");
  assert.equal(plainMessage, `${label} of racer 2 is 2, but must be a number from 0 to 0.999999`);
  assert.match(refusalOf(PROBLEMS.surface, { kind: "sag" }).plainMessage, /^Rule of racer 2 is “SAG”, which/);
  const nested = refusalOf(PROBLEMS.surface, { kind: "sgd", schedule: { after: 0 } });
  assert.match(nested.plainMessage, /^After of racer 2 is 0,/);
  assert.match(refusalOf({ kind: "registration", truth: [0, 0, 0, 99] }).plainMessage, /^True motion is \[/);
});

test("an edit drops or resizes the settings that depend on it, and keeps own data by reference", () => {
  const waves = { kind: "registration", start: [1, 2, 3, 1], truth: [4, 5, 6, 1], snr: 5 };
  assert.deepEqual(editProblem(waves, { model: "rigid", snr: undefined }), {
    kind: "registration",
    model: "rigid",
  });
  const images = { fixed: {}, moving: {} };
  const own = editProblem({ ...waves, images }, { model: "affine" });
  assert.deepEqual(own.start, [1, 2, 3, 1, 0, 0]);
  assert.equal(own.images, images);
  assert.equal(editProblem(own, { images: "wave" }).start, undefined);
  assert.deepEqual(editProblem(waves, { model: "translation", start: [7, 8] }).start, [7, 8]);
});

test("hundreds of parameters are not sent one by one", () => {
  const race = handle({ kind: "function", start: Array(300).fill(1), evaluate: bowl });
  const { shownParams, problemSheet } = race.info();
  assert.deepEqual(shownParams, [0, 1]);
  assert.deepEqual(problemSheet.find(({ key }) => key === "start").allowed.names, []);
  assert.equal(race.scoredTraces()[0].params.length, 2);
  assert.deepEqual(race.inspect(0, [0, 299]).fullGradient, [1, 1]);
  assert.equal(race.trace()[0].params.length, 300);
});
