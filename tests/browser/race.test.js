// The playground, from its one file, by its buttons. Expected figures come from the API in Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { drag, eventually, frames, playground, workbench } from "../support/lab.js";

await init();
const browser = await launch();

function raceAt(config, time) {
  const race = createRace(config);
  if (config.clock === "cost") race.seekCost(time);
  else race.seek(time);
  return race;
}

/** The scores that the page should show, to three digits. */
function expected(config, time, race = raceAt(config, time)) {
  const rounded = (value) => (value >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));
  const shown = ({ mismatch, value, nll, pixelError }) =>
    nll ? [nll, 100 * pixelError] : [mismatch ?? value];
  return race.measure().flatMap(shown).map(rounded);
}

for (const [lesson, length] of [
  ["race", 1000],
  ["satellite", 1000],
  ["noisy-x", 2000],
]) {
  test(`${lesson} plays to Node's bits, with no request`, async (t) => {
    const { lab } = await workbench(t, browser, lesson);
    const canvases = [
      ":is(.registration, .tiles > :last-child) > figure:last-of-type canvas",
      ".panel .plot canvas[role=img]",
    ];
    const pictures = () => Promise.all(canvases.map(lab.picture));
    await lab.element.locator(canvases[1]).first().waitFor();
    const [config, before] = [await lab.config(), await pictures()];
    assert.equal(await lab.iteration(), 0, "nothing plays until asked");

    const { runs } = await lab.playToEnd();
    const inNode = raceAt(config, length);
    assert.deepEqual(
      [runs.map(({ params }) => params), runs.map(({ scores }) => scores)],
      [inNode.runs.map(({ params }) => params), inNode.measure()],
    );
    assert.deepEqual(await lab.scores(), expected(config, length, inNode));
    (await pictures()).forEach((picture, index) => assert.ok(picture !== before[index]));

    await lab.until("progress", () => lab.press("Reset"));
    assert.deepEqual(await lab.scores(), expected(config, 0));
    await eventually(async () =>
      assert.ok((await lab.picture(canvases[0])) === before[0], "Reset brings back the first picture"),
    );
  });
}

test("Step, Pause, the timeline and a click on a curve go to exact iterations", async (t) => {
  const { page, lab } = await workbench(t, browser, "race");
  const config = await lab.config();
  for (let count = 0; count < 3; count++) await lab.until("progress", () => lab.press("Step"));
  assert.deepEqual(await lab.scores(), expected(config, 3));

  await lab.until("progress", () => lab.press("Play"));
  await lab.press("Pause");
  const paused = await lab.iteration();
  await frames(page, 10);
  assert.equal(await lab.iteration(), paused);

  await lab.field("Timeline").fill("777");
  await lab.element.getByText("iteration 777", { exact: true }).waitFor();
  assert.deepEqual(await lab.scores(), expected(config, 777));

  const { iteration } = await lab.until("progress", () => lab.element.locator(".crosshair").click());
  assert.ok(Math.abs(iteration - 500) < 5, `the middle of the chart is at ${iteration}`);
  assert.deepEqual(await lab.scores(), expected(config, iteration));
});

test("the overlays differ, and a racer's name chooses whose is shown", async (t) => {
  const { page, lab } = await workbench(t, browser, "satellite");
  await lab.step(100);
  const seen = new Set();
  for (const name of ["Checkerboard", "Difference", "Blend", "Adagrad"]) {
    const before = await lab.picture(".registration > figure:last-of-type canvas");
    await lab.press(name);
    while ((await lab.picture(".registration > figure:last-of-type canvas")) === before)
      await frames(page, 1);
    seen.add(await lab.picture(".registration > figure:last-of-type canvas"));
  }
  assert.equal(seen.size, 4);
});

test("racers are added, duplicated, edited and removed, and Undo takes each back", async (t) => {
  const { lab } = await workbench(t, browser, "valley");
  const history = [await lab.config()];
  const edit = async (action) => history.push((await lab.edit(action)).config);
  await lab.field("Rule of a new racer").selectOption("adam");
  await edit(() => lab.press("Add racer"));
  await edit(() => lab.press("Duplicate Adam"));
  await edit(() => lab.type("Step size of Adam 2", 0.125));
  await edit(() => lab.press("Remove SGD"));
  await edit(() => lab.type("Angle", 50));
  const { optimizers, problem } = history.pop();
  assert.deepEqual(
    optimizers.map(({ label }) => label),
    ["Momentum", "Nesterov", "Adam", "Adam 2"],
  );
  assert.deepEqual([optimizers[3].stepSize, problem.angle], [0.125, 50]);
  for (const config of history.toReversed())
    assert.deepEqual((await lab.edit(() => lab.press("Undo"))).config, config);
  for (const config of history.slice(1))
    assert.deepEqual((await lab.edit(() => lab.press("Redo"))).config, config);
});

test("every setting of a problem can be reached, and a bad value is refused with the work kept", async (t) => {
  const { lab } = await workbench(t, browser, "race");
  await lab.element.getByText("All settings").click();
  const before = await lab.config();
  const controls = await lab.element.locator(".settings .field").count();
  // The lesson's model is a similarity, to which the settings of splines and of shear do not apply.
  // No racer makes a line search, so none reads the full sample.
  const hidden = ["kind", "cells", "bend", "stiffness", "fullSize"];
  const settings = Object.keys(before.problem).filter((key) => !hidden.includes(key));
  assert.equal(controls, [...settings, "seed", "clock", "length"].length);
  await lab.type("Sample size μ", "-3");
  await lab.refusal(/^\s*Sample size μ is -3.*from 3 to/);
  assert.deepEqual(await lab.config(), before);
  assert.equal(await lab.field("Sample size μ").inputValue(), "5");
});

test("a refused choice does not stay on screen, in a list or a tick box", async (t) => {
  const { lab } = await workbench(t, browser, "noisy-x");
  await lab.press("Edit L-BFGS");
  const [before, loss] = [await lab.config(), lab.field("Loss of L-BFGS")];
  await loss.selectOption("contrastive");
  await lab.refusal(/Rule of racer 2 is “L-BFGS”/);
  await eventually(async () => assert.equal(await loss.inputValue(), "likelihood"));
  await lab.press("Dismiss");
  const tick = lab.element.locator(".sheet").getByRole("checkbox", { name: /submodular/ });
  await tick.click();
  await lab.refusal(/racer 2/);
  await eventually(async () => assert.equal(await tick.isChecked(), false));
  assert.deepEqual(await lab.config(), before);
});

test("only rules that can run are offered, and numbers are read as people type them", async (t) => {
  const { lab } = await workbench(t, browser, "valley");
  const offered = await lab.field("Rule of a new racer").locator("option").allTextContents();
  assert.ok(offered.includes("Adam") && !offered.includes("SAG"));
  await lab.press("Edit Momentum");
  assert.equal(
    (await lab.edit(() => lab.type("Step size of Momentum", "0,5"))).config.optimizers[1].stepSize,
    0.5,
  );
  assert.equal(
    (await lab.edit(() => lab.type("Momentum β of Momentum", "90%"))).config.optimizers[1].momentum,
    0.9,
  );
  await lab.type("Angle", "1,000");
  await lab.refusal(/Angle is .1,000./);
});

test("arrow presses on a paused racer's step are one change and one Undo, and a copy has the change", async (t) => {
  const { lab } = await workbench(t, browser, "valley");
  await lab.step(10);
  for (let press = 0; press < 5; press++)
    await lab.edit(() => lab.field("Step size of SGD, slider").press("ArrowLeft"));
  assert.equal(await lab.element.getByText("From iteration 10").count(), 1);
  const { changes } = (await lab.edit(() => lab.press("Duplicate SGD"))).config;
  assert.deepEqual(changes[1], { ...changes[0], racer: 3 });
  await lab.edit(() => lab.press("Undo"));
  assert.deepEqual((await lab.edit(() => lab.press("Undo"))).config.changes, []);
});

test("a racer at rest in a false minimum is said to be short of the goal", async (t) => {
  const config = {
    seed: 1,
    problem: { kind: "surface", shape: "wells" },
    optimizers: [{ kind: "lbfgs" }, { kind: "sgd" }],
  };
  const { lab } = await playground(t, browser, `#config=${JSON.stringify(config)}`);
  await lab.playToEnd();
  await lab.text(/converged at .*short of the goal/);
  await eventually(async () =>
    assert.equal(await lab.element.getByText(/come to rest .* short of the goal/).count(), 2),
  );
});

test("a lesson's words go when its data are changed, and come back with them", async (t) => {
  const { lab } = await workbench(t, browser, "satellite");
  await lab.element.getByText("All settings").click();
  await lab.edit(() => lab.field("Images").selectOption("brain"));
  await lab.text(/is about other data/);
  assert.equal(await lab.element.locator(".question, .explanation").count(), 0);
  await lab.edit(() => lab.press("Back to its data"));
  await lab.text(/between two satellite images/);
});

test("a frame that is dragged moves the start of a registration", async (t) => {
  const { page, lab } = await workbench(t, browser, "race");
  await drag(page, lab.element.locator(".grabbable"), [0.5, 0.5], [0.6, 0.5]);
  // The picture is 256 pixels wide.
  await eventually(async () => assert.ok(Math.abs((await lab.config()).problem.start[0] - 25.6) < 2));
});

test("a racer that blows up is explained, and one click mends it", async (t) => {
  const { lab } = await workbench(t, browser, "step-size");
  await lab.edit(() => lab.type("Step size of Too large", 4));
  await lab.playToEnd();
  await lab.element.getByText(/It blew up at iteration/).waitFor();
  await lab.edit(() => lab.element.locator(".trouble", { hasText: "blew up" }).getByRole("button").click());
  await lab.step(0);
  assert.ok((await lab.scores())[2] < 0.01);
});

test("a worker that dies is replaced, and the set-up survives", async (t) => {
  const { page, lab } = await workbench(t, browser, "valley");
  await lab.edit(() => lab.type("Angle", 77));
  await lab.step(10);
  const [config, [worker]] = [await lab.config(), page.workers()];
  await Promise.all([
    worker.waitForEvent("close"),
    worker
      .evaluate(() => (self.postMessage = () => reportError(new Error("died"))))
      .then(() => lab.field("Timeline").fill("20")),
  ]);
  await lab.step(0);
  page.problems.length = 0;
  await lab.playToEnd();
  assert.deepEqual([await lab.config(), await lab.scores()], [config, expected(config, 200)]);
});
