// Studies, tuning, the step view, the landscape and the editor. Expected figures come from the API in Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init, study } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { frames, numberIn, playground } from "../support/lab.js";

await init();
const browser = await launch();

test("a study shows the API's figures, and Cancel keeps what is done", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=sample-size");
  await lab.type("Runs", 11);
  await lab.press("Run the study");
  await lab.element.getByText("11 of 11 done").waitFor();
  const { racers } = await study(await lab.config(), { realizations: 11, workers: 0 });
  const shown = await lab.element.locator(".panel td b").allTextContents();
  assert.deepEqual(
    shown.map(numberIn),
    racers.map(({ medianIterations }) => medianIterations),
  );

  await lab.type("Runs", 5000);
  await lab.press("Run the study");
  await lab.element.locator(".panel table").waitFor();
  await lab.press("Cancel");
  await lab.element.getByText(/Cancelled: [1-9]\d* of 5000 done/).waitFor();
  assert.equal(await lab.element.locator(".panel tbody tr").count(), 6);
});

test("tuned steps can be put to use", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=step-size");
  await lab.press("Tuning");
  await lab.press("Tune the steps");
  const { config } = await lab.edit(() => lab.press("Use these steps"));
  // With curvatures 1 and 1/4, steps from 1 to just under 2 are the quick ones.
  for (const { stepSize } of config.optimizers) assert.ok(stepSize >= 1 && stepSize < 2, String(stepSize));
});

test("the step view's numbers lead to the next parameters", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=valley");
  await lab.step(7);
  await lab.press("Inside");
  await lab.field("Racer").selectOption("2");
  await lab.element.getByText("p, point asked about").waitFor();
  const race = createRace(await lab.config());
  race.step(8);
  const result = await lab.element.locator(".formula li:last-child b").textContent();
  assert.equal(numberIn(result), Number(race.runs[2].params[0].toPrecision(6)));
});

for (const lesson of ["race", "data-size"]) {
  test(`the landscape of ${lesson} switches between the full objective and one sample's`, async (t) => {
    const { page, lab } = await playground(t, browser, `#lesson=${lesson}`);
    await lab.step(20);
    await lab.press("Landscape");
    const range = lab.element.locator(".panel small", { hasText: "is lower" });
    const [full, picture] = [await range.textContent(), await lab.picture(".panel .map")];
    await lab.press("One sample");
    while ((await range.textContent()) === full) await frames(page, 2);
    assert.ok((await lab.picture(".panel .map")) !== picture);
  });
}

const ADAM = `function step({ x, gradient: g, state = { m: [0, 0], c: [0, 0] }, t, stepSize }) {
  const m = g.map((g, i) => 0.9 * state.m[i] + 0.1 * g);
  const c = g.map((g, i) => 0.999 * state.c[i] + 0.001 * g * g);
  const move = (i) => m[i] / (1 - 0.9 ** t) / (Math.sqrt(c[i] / (1 - 0.999 ** t)) + 1e-8);
  return { x: x.map((x, i) => x - stepSize * move(i)), state: { m, c } };
}`;

test("a rule from the editor races; its errors show their line; an endless loop is stopped", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=valley");
  for (const rule of ["adam", "custom"]) {
    await lab.field("Rule of a new racer").selectOption(rule);
    await lab.edit(() => lab.press("Add racer"));
  }
  const race = async (code) => {
    await lab.field("Code").fill(code);
    await lab.press("Race this code");
  };
  await lab.edit(() => race(ADAM));
  const [builtIn, own] = (await lab.playToEnd()).runs.slice(3);
  own.params.forEach((param, axis) => assert.ok(Math.abs(param - builtIn.params[axis]) < 1e-9));

  await race("function step({ x }) {\n  const y = x;\n  return { x: nope };\n}");
  await lab.element.getByText(/line 3.*nope|nope.*line 3/).waitFor();
  await race("function step({ x }) {\n  return { x: ) };\n}");
  await lab.refusal(/line 2/);

  const endless = "function step() {\n  for (;;);\n}";
  await race(endless);
  await lab.element.getByText(/endless loop/).waitFor();
  assert.equal(await lab.field("Code").inputValue(), endless);
  assert.equal((await lab.config()).optimizers[4].code, endless);
  assert.deepEqual((await lab.playToEnd()).runs[3].params, builtIn.params);
});
