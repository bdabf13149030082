// The playground, from its one file, by its buttons. Expected figures come from the API in Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { LESSONS } from "../../www/lessons/index.js";
import { launch } from "../support/browser.js";
import { frames, playground } from "../support/lab.js";

await init();
const browser = await launch();

/** The scores that the page should show, to three digits. */
function expected(config, time) {
  const race = createRace(config);
  if (config.clock === "cost") race.seekCost(time);
  else race.seek(time);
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
  test(`${lesson} plays to its end, with no request`, async (t) => {
    const { lab } = await playground(t, browser, `#lesson=${lesson}`);
    const canvases = [":is(.registration, .tiles) > figure:last-of-type canvas", ".chart canvas"];
    const pictures = () => Promise.all(canvases.map(lab.picture));
    await lab.element.locator(canvases[1]).first().waitFor();
    const [config, before] = [await lab.config(), await pictures()];
    assert.equal(await lab.iteration(), 0, "nothing plays until asked");
    const { bottom } = await lab.element.locator(".arena").evaluate((arena) => arena.getBoundingClientRect());
    assert.ok(bottom <= 720, `the pictures and curves end at ${bottom}`);

    await lab.playToEnd();
    assert.deepEqual(await lab.scores(), expected(config, length));
    (await pictures()).forEach((picture, index) => assert.ok(picture !== before[index]));

    await lab.until("progress", () => lab.press("Reset"));
    assert.deepEqual(await lab.scores(), expected(config, 0));
    assert.ok((await lab.picture(canvases[0])) === before[0], "Reset brings back the first picture");
  });
}

test("every lesson opens from the address", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=valley");
  for (const { id, title, config } of LESSONS) {
    await lab.edit(() => page.evaluate((id) => (location.hash = `lesson=${id}`), id));
    await lab.element.getByRole("heading", { name: title }).waitFor();
    await lab.step(2);
    assert.equal((await lab.config()).problem.kind, config.problem.kind);
    assert.ok((await lab.iteration()) > 0);
  }
  await page.evaluate(() => (location.hash = "lesson=nope"));
  await lab.refusal(/no lesson "nope"/);
});

test("Step, Pause, the timeline and a click on a curve go to exact iterations", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=race");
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

  const { iteration } = await lab.until("progress", () => lab.element.locator(".u-over").click());
  assert.ok(Math.abs(iteration - 500) < 5, `the middle of the chart is at ${iteration}`);
  assert.deepEqual(await lab.scores(), expected(config, iteration));
});

test("the overlays differ, and a racer's name chooses whose is shown", async (t) => {
  const { page, lab } = await playground(t, browser);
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
  const { lab } = await playground(t, browser, "#lesson=valley");
  const history = [await lab.config()];
  const edit = async (action) => history.push((await lab.edit(action)).config);
  await lab.field("Rule of a new racer").selectOption("adam");
  await edit(() => lab.press("Add racer"));
  await edit(() => lab.press("Duplicate Adam"));
  await edit(() => lab.type("Step λ of Adam 2", 0.125));
  await edit(() => lab.press("Remove SGD"));
  await edit(() => lab.type("Condition number κ", 50));
  const { optimizers, problem } = history.pop();
  assert.deepEqual(
    optimizers.map(({ label }) => label),
    ["Momentum", "Nesterov", "Adam", "Adam 2"],
  );
  assert.deepEqual([optimizers[3].stepSize, problem.condition], [0.125, 50]);
  while (history.length > 0)
    assert.deepEqual((await lab.edit(() => lab.press("Undo"))).config, history.pop());
});

test("every setting of a problem can be reached, and a bad value is refused with the work kept", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=race");
  await lab.element.getByText("All settings").click();
  const before = await lab.config();
  const controls = await lab.element.locator(".settings .field").count();
  assert.equal(
    controls,
    Object.keys(before.problem).length - ["kind"].length + ["seed", "clock", "length"].length,
  );
  await lab.type("Sample size μ", "-3");
  await lab.refusal(/sampleSize.*-3.*from 3 to/);
  assert.deepEqual(await lab.config(), before);
  assert.equal(await lab.field("Sample size μ").inputValue(), "5");
});

test("a click on a surface moves the start", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=valley");
  const map = lab.element.locator(".surface canvas");
  const { width, height } = await map.boundingBox();
  const { config } = await lab.edit(() => map.click({ position: { x: 0.75 * width, y: 0.25 * height } }));
  // The map spans ±5.2 by ±3.9.
  [2.6, 1.95].forEach((at, axis) => assert.ok(Math.abs(config.problem.start[axis] - at) < 0.06));
});

test("a racer that blows up is explained, and one click mends it", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=step-size");
  await lab.playToEnd();
  await lab.element.getByText(/It blew up at iteration/).waitFor();
  await lab.edit(() => lab.element.locator(".trouble", { hasText: "blew up" }).getByRole("button").click());
  await lab.step(0);
  assert.ok((await lab.scores())[2] < 0.01);
});

test("a worker that dies is replaced, and the set-up survives", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=valley");
  await lab.edit(() => lab.type("Condition number κ", 77));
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
