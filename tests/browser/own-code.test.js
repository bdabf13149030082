// A student's own rule: its editor, its errors, and code that never returns.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "../support/browser.js";
import { eventually, workbench } from "../support/lab.js";

const browser = await launch();

const ADAM = `function step({ x, gradient: g, state = { m: [0, 0], c: [0, 0] }, t, stepSize }) {
  const m = g.map((g, i) => 0.9 * state.m[i] + 0.1 * g);
  const c = g.map((g, i) => 0.999 * state.c[i] + 0.001 * g * g);
  const move = (i) => m[i] / (1 - 0.9 ** t) / (Math.sqrt(c[i] / (1 - 0.999 ** t)) + 1e-8);
  return { x: x.map((x, i) => x - stepSize * move(i)), state: { m, c } };
}`;

const ENDLESS = "function step() {\n  for (;;);\n}";

/** The valley's workbench with more racers, whose indices start at 3. */
async function withRacers(t, ...kinds) {
  const { lab } = await workbench(t, browser, "valley");
  const add = async (kind) => {
    await lab.field("Rule of a new racer").selectOption(kind);
    await lab.edit(() => lab.press("Add racer"));
    if (kind === "custom") await lab.element.locator(".racers li:last-child .editor").waitFor();
  };
  for (const kind of kinds) await add(kind);
  const race = async (code) => {
    await lab.field("Code").fill(code);
    await lab.press("Race this code");
  };
  return { lab, add, race };
}

test("a rule from the editor races at once, and its errors show their line and their cause", async (t) => {
  const { lab, race } = await withRacers(t, "adam", "custom");
  await lab.field("Speed").selectOption("16");
  const [builtIn, own] = (await lab.until("finish", () => race(ADAM))).runs.slice(3);
  own.params.forEach((param, axis) => assert.ok(Math.abs(param - builtIn.params[axis]) < 1e-9));

  await race("function step({ x }) {\n  const y = x;\n  return { x: nope };\n}");
  await lab.text(/line 3.*nope|nope.*line 3/);
  await race("function step({ x }) {\n  return { x: ) };\n}");
  await lab.refusal(/line 2/);
  await race("const step = ({ x, stepsize }) => ({ x: x.map((x) => x - stepsize) });");
  await lab.text(/Your code stopped.*NaN/);
});

test("an endless loop is stopped with a message, and a sound rule beside it goes on", async (t) => {
  const { lab, add, race } = await withRacers(t, "adam", "custom");
  await lab.field("Speed").selectOption("16");
  await lab.until("finish", () => race(ADAM));
  await lab.press("Reset");
  await add("custom");
  // It loops only once the race is under way, when either rule could be at fault.
  const late = "function step({ x, t }) {\n  while (t > 20);\n  return { x };\n}";
  const { runs } = await lab.until("finish", () =>
    race(late)
      .then(() => lab.text(/endless loop/))
      .then(() => lab.field("Timeline").fill("0"))
      .then(() => lab.press("Play")),
  );
  assert.equal(await lab.element.getByText(/endless loop/).count(), 1);
  runs[4].params.forEach((param, axis) => assert.ok(Math.abs(param - runs[3].params[axis]) < 1e-9));
  assert.equal(await lab.field("Code").inputValue(), late);
  assert.equal((await lab.config()).optimizers[5].code, late);
});

test("a study of code that never returns ends with a message", async (t) => {
  const { lab } = await workbench(t, browser, "valley");
  const config = { problem: { kind: "surface" }, optimizers: [{ kind: "custom", code: ENDLESS }] };
  await lab.edit(() => lab.element.evaluate((lab, config) => void (lab.config = config), config));
  for (const name of ["Many runs", "Run the study"]) await lab.press(name);
  await lab.refusal(/endless loop/);
});

test("typed code outlasts a second racer, a set-up and Undo", async (t) => {
  const { lab, add, race } = await withRacers(t, "custom");
  const shows = (code) => eventually(async () => assert.equal(await lab.field("Code").inputValue(), code));
  const template = await lab.field("Code").inputValue();
  await lab.field("Code").fill(ADAM);
  await add("custom");
  await shows(template);
  await lab.element.locator(".racers li").nth(3).getByRole("button", { name: /^Edit/ }).click();
  await shows(ADAM);

  await lab.edit(() => race(ADAM));
  await lab.edit(() => lab.press("Undo"));
  await shows(ADAM);
  assert.equal((await lab.edit(() => lab.press("Redo"))).config.optimizers[3].code, ADAM);
  assert.equal((await lab.edit(() => lab.press("Turned"))).config.optimizers[2].code, ADAM);
});
