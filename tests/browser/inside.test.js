// Studies, tuning, the step view, the landscape and the editor. Expected figures come from the API in Node.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init, study } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { eventually, frames, numberIn, workbench } from "../support/lab.js";

await init();
const browser = await launch();

test("a study shows the API's figures, and Cancel keeps what is done", async (t) => {
  const { lab } = await workbench(t, browser, "sample-size");
  await lab.text("50 of 50 done");
  await lab.type("Runs", "ten");
  await lab.refusal(/Runs is “ten”/);
  await lab.type("Runs", 1e9);
  await lab.press("Run the study");
  await lab.refusal(/^\s*Runs is 1000000000/);
  await lab.type("Runs", 11);
  await lab.press("Run the study");
  await lab.element.getByText("11 of 11 done").waitFor();
  const { racers } = await study(await lab.config(), { realizations: 11, workers: 0 });
  const shown = await lab.element.locator(".panel td b").allTextContents();
  assert.deepEqual(
    shown.map(numberIn),
    racers.map(({ medianReached }) => medianReached),
  );
  const words = await lab.element.locator(".panel").textContent();
  assert.match(words, /for 100 iterations/);
  await lab.press("Mean");
  await lab.text("the mean of 11 runs");
  assert.deepEqual(
    (await lab.element.locator(".panel td b").allTextContents()).map(numberIn),
    racers.map(({ crossings }) => crossings.mean.reached ?? NaN),
  );
  // The first column has the names, and the last a dot for each run.
  const columns = (await lab.element.locator(".panel thead th").allTextContents()).slice(1, -1);
  assert.ok(columns.length > 0);
  for (const column of columns) assert.ok(words.includes(`${column.trim()}: `), `${column} is defined`);

  await lab.type("Runs", 5000);
  await lab.press("Run the study");
  await lab.element.locator(".panel table").waitFor();
  await lab.press("Cancel");
  await lab.element.getByText(/Cancelled: [1-9]\d* of 5000 done/).waitFor();
  assert.equal(await lab.element.locator(".panel tbody tr").count(), 6);
});

test("tuned steps can be put to use", async (t) => {
  const { lab } = await workbench(t, browser, "step-size");
  await lab.press("Tuning");
  await lab.press("Tune the steps");
  await lab.text("Best step");
  const { config } = await lab.edit(() => lab.press("Use these steps"));
  // With curvatures 1 and 1/4, steps from 1 to just under 2 are the quick ones.
  for (const { stepSize } of config.optimizers) assert.ok(stepSize >= 1 && stepSize < 2, String(stepSize));
});

test("the step view's numbers lead to the next parameters", async (t) => {
  const { lab } = await workbench(t, browser, "valley");
  await lab.step(7);
  await lab.press("Inside");
  await lab.field("Racer").selectOption("2");
  await lab.element.getByText("point asked about").waitFor();
  const race = createRace(await lab.config());
  race.step(8);
  const result = await lab.element.locator(".formula li:last-child b").textContent();
  assert.equal(numberIn(result), Number(race.runs[2].params[0].toPrecision(6)));
  assert.match(
    await lab.element.locator(".formula li:last-child .symbols math").textContent(),
    /^θt\+1=θt−mt\+1$/,
  );
  for (const arrow of ["step", "momentum"])
    await lab.element.locator(".surface text").getByText(arrow, { exact: true }).waitFor();
});

for (const lesson of ["race", "data-size"]) {
  test(`the landscape of ${lesson} switches between the full objective and one sample's`, async (t) => {
    const { page, lab } = await workbench(t, browser, lesson);
    await lab.step(20);
    await lab.press("Landscape");
    const range = lab.element.locator(".panel small", { hasText: "is lower" });
    const [full, picture] = [await range.textContent(), await lab.picture(".panel .plot canvas")];
    await lab.press("One sample");
    while ((await range.textContent()) === full) await frames(page, 2);
    assert.ok((await lab.picture(".panel .plot canvas")) !== picture);
  });
}

test("a study is compared only with one of another set-up that has the same goal", async (t) => {
  const { lab } = await workbench(t, browser, "wave");
  const compared = lab.element.locator(".panel td small");
  const run = async (action) => {
    await action();
    await lab.text("9 of 9 done");
    return compared.allTextContents();
  };
  await lab.press("Many runs");
  await lab.type("Runs", 9);
  assert.deepEqual(await run(() => lab.press("Run the study")), []);
  const first = await lab.element.locator(".panel td b").allTextContents();
  const was = first.map((figure) => `was ${figure}`);
  assert.deepEqual(await run(() => lab.edit(() => lab.type("Step size of SGD", 30))), was);
  assert.deepEqual(await run(() => lab.press("Run the study")), was, "a second press keeps the baseline");
  await lab.element.getByText("All settings").click();
  assert.deepEqual(
    await run(() => lab.edit(() => lab.type("Signal to noise q", 2))),
    [],
    "the goal is now 4 px",
  );
});

test("a tuning that is cancelled early offers no steps", async (t) => {
  const { lab } = await workbench(t, browser, "satellite-study");
  for (const name of ["Tuning", "Tune the steps", "Cancel"]) await lab.press(name);
  await lab.button("Tune the steps").waitFor();
  assert.equal(await lab.element.getByText(/Use these steps|finds its own/).count(), 0);
});

test("the table of numbers has the scores of exactly its times", async (t) => {
  const { lab } = await workbench(t, browser, "noisy-x");
  await lab.playToEnd();
  await lab.press("Numbers");
  const race = createRace(await lab.config());
  const wanted = [0, 40, 100, 200, 500, 1000, 2000].map(
    (cost) => (race.seekCost(cost), Math.round(race.measure()[0].nll)),
  );
  const row = lab.element.locator(".panel tbody tr").first().locator("td");
  await eventually(async () => assert.deepEqual((await row.allTextContents()).map(numberIn), wanted));
});

test("a study is compared with the last only if that measured the same thing, and the change is named", async (t) => {
  const { lab } = await workbench(t, browser, "valley");
  const studied = async (edit) => {
    await lab.edit(edit);
    await lab.text("50 of 50 done");
    return lab.element.locator(".panel td small").allTextContents();
  };
  for (const name of ["Many runs", "Run the study"]) await lab.press(name);
  await lab.text("50 of 50 done");
  const [first] = await lab.element.locator(".panel td b").allTextContents();
  assert.equal((await studied(() => lab.type("Step size of SGD", 1.5)))[0], `was ${first}`);
  await lab.text("Step size of SGD: 1.9 → 1.5");
  await lab.element.getByText("All settings").click();
  assert.deepEqual(await studied(() => lab.field("Formula").fill("x^2/100 + y^2/2 + 0.01 sin(x + 4)^2")), []);
  assert.deepEqual(
    await studied(() => lab.type("Step size of SGD", "1.50")),
    [],
    "the same race is no comparison",
  );
});
