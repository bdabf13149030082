// Typing a surface, clicking in points, and opening a table.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseFragment, readLink } from "../../www/formats/link.js";
import { launch } from "../support/browser.js";
import { drag, eventually, playground, reloaded } from "../support/lab.js";

const browser = await launch();
const problemOf = async (lab) => (await lab.config()).problem;

test("a formula redraws as it is typed, keeps a half-typed one, and travels in the address", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=curvature");
  assert.equal(await lab.field("Formula").inputValue(), "(1 - x)^2 + 100(y - x^2)^2");
  await lab.field("Formula").fill("");
  await lab.field("Formula").pressSequentially("(x - 2)^2 + sin(");
  await lab.text(/character 17/);
  assert.equal(await lab.field("Formula").inputValue(), "(x - 2)^2 + sin(");
  await lab.field("Formula").pressSequentially("0) - 3");
  await eventually(async () => assert.equal((await problemOf(lab)).formula, "(x - 2)^2 + sin(0) - 3"));
  await lab.element.getByRole("img", { name: /^A curve/ }).waitFor();
  await lab.step(1);
  await lab.element.getByRole("img", { name: /Newton is at 2$/ }).waitFor();

  // The address follows the typing, so it may first hold a part of the formula.
  await eventually(async () => {
    const { config } = await readLink(parseFragment(new URL(page.url()).hash).value);
    assert.equal(config.problem.formula, "(x - 2)^2 + sin(0) - 3");
  });
  const linked = await playground(t, browser, new URL(page.url()).hash);
  assert.equal((await problemOf(linked.lab)).formula, "(x - 2)^2 + sin(0) - 3");
});

test("the map pans and zooms, and the start stays", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=curvature");
  const ticks = () => lab.element.locator(".surface .plot text").allTextContents();
  const whole = await ticks();
  await lab.press("Zoom in");
  await eventually(async () => assert.notDeepEqual(await ticks(), whole));
  const zoomed = await ticks();
  await lab.press("Pan");
  await drag(page, lab.element.getByRole("application", { name: /^The map/ }), [0.8, 0.5], [0.2, 0.5]);
  await eventually(async () => assert.notDeepEqual(await ticks(), zoomed));
  await lab.press("Whole map");
  await eventually(async () => assert.deepEqual(await ticks(), whole));
  assert.deepEqual((await problemOf(lab)).start, [-1.2, 1]);
});

test("points are added by pointer, by keyboard and by touch, with the chosen class", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=network", { hasTouch: true });
  await lab.press("Add points");
  await lab.edit(() => lab.press("Start from two"));
  const plot = lab.element.getByRole("application", { name: /add a point/ });
  await lab.edit(() => plot.click({ position: { x: 20, y: 20 } }));
  await lab.press("Class 1");
  await plot.press("ArrowRight");
  await lab.edit(() => plot.press("Enter"));
  await lab.edit(() => plot.tap({ position: { x: 20, y: 20 } }));
  const { features, targets } = (await problemOf(lab)).data;
  assert.deepEqual(targets, [0, 1, 0, 1, 1]);
  // A click and a tap round their place differently, and a pixel is about 0.016 here.
  features[4].forEach((at, axis) => assert.ok(Math.abs(at - features[2][axis]) < 0.02));
  assert.ok(features[2][0] < -2.5 && features[2][1] > 2 && Math.abs(features[3][0]) < 0.5);
});

test("adding a point, as the lesson asks, keeps the lesson's question", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=line-fit");
  await lab.press("Add points");
  const plot = lab.element.getByRole("application", { name: /add a point/ });
  await lab.edit(() => plot.click({ position: { x: 20, y: 20 } }));
  await lab.text("101 rows to train on.");
  assert.ok(await lab.element.getByText(/How many of them should each step look at/).isVisible());
});

test("a table is fitted, its target can be changed, and a bad one loses nothing", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=line-fit");
  await lab.press("Your own data");
  const rows = [
    "Flats",
    "",
    "kind;area;rent",
    "old;10,5;31",
    "new;20;NA",
    "new;40;90",
    "old;30;70",
    "new;50;110",
  ];
  await lab.edit(() => lab.pick("Open a table", { "flats.csv": rows.join("\r\n") }));
  await lab.text("4 rows to train on, 1 left out for a missing cell.");
  await lab.edit(() => lab.element.getByRole("checkbox", { name: "kind" }).click());
  await lab.playToEnd();
  // The complete rows obey rent = 2 · area + 10.
  await lab.text(/rent = (2|1\.9\d+|2\.0\d+) · area \+ (10|9\.\d+|10\.\d+)$/);

  const before = await lab.config();
  await lab.cancel(() => lab.pick("Open a table", { "other.csv": "a,b\n1,2\n2,5\n4,6" }));
  await lab.step(0);
  assert.deepEqual([await lab.config(), await lab.element.getByRole("alert").count()], [before, 0]);

  await lab.pick("Open a table", { "broken.csv": 'a,b\n1,"2' });
  await lab.refusal(/broken.csv cannot be read: row 2/);
  await lab.press("Put it aside");
  await lab.edit(() => lab.field("Target column").selectOption({ label: "kind" }));
  assert.equal((await problemOf(lab)).model, "logistic");
  assert.doesNotMatch(page.url(), /#config=/);
  assert.equal((await problemOf(await reloaded(page))).data.targetName, "kind");
});

test("a table in doubt waits for an answer, and how it was read can be corrected", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=line-fit");
  await lab.edit(() => lab.press("Not scaled"));
  await lab.press("Your own data");
  await lab.pick("Open a table", { "prices.csv": "size;price\n1;950\n2;1,200\n3;1,450\n4;-999\nMean;650" });
  await lab.text(/The mark in 1,200 in row 3/);
  assert.equal((await problemOf(lab)).data, "line");
  await lab.edit(() => lab.press("It means 1200"));
  await lab.text(/Row 6 is skipped \(a total or an average\)/);
  await lab.field("Marks of missing cells").fill("-999");
  await lab.edit(() => lab.field("Marks of missing cells").press("Enter"));
  const { data, standardize } = await problemOf(lab);
  assert.deepEqual([data.targets, standardize], [[950, 1200, 1450, null], true]);

  // A word among numbers is refused by the fit. The table waits, and the race stays.
  await lab.press("Use row 6");
  await lab.refusal(/"Mean" in row 5/);
  await lab.field("Rows to skip").fill("2, 6");
  await lab.edit(() => lab.field("Rows to skip").press("Enter"));
  assert.deepEqual((await problemOf(lab)).data.targets, [1200, 1450, null]);
});

test("the equation, the numbers and a prediction agree, in the table's units", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=line-fit");
  await lab.openWorkbench();
  await lab.press("Your own data");
  // By hand, the least-squares line is Score = 40/7 · Hours + 45.
  await lab.edit(() =>
    lab.pick("Open a table", { "a.csv": "Hours,Score\n1,52\n2,55\n3,61\n4,70\n5,72\n6,80" }),
  );
  await lab.playToEnd();
  await lab.text(/Score = 5\.7143 · Hours \+ 45$/);
  await lab.press("Numbers");
  const numbers = lab.element.getByRole("group", { name: "Parameters" });
  await eventually(async () => assert.match(await numbers.innerText(), /weight on Hours[^]*5\.7143\s+45\s/));
  await lab.press("Predict a row");
  await lab.field("Hours").fill("7");
  const predictions = lab.element.getByRole("group", { name: "Predictions" });
  await eventually(async () => assert.match(await predictions.innerText(), /\s85\b/));
});

test("a racer that stops on a maximum says so, and is not called converged", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=curvature");
  await lab.openWorkbench();
  const config = {
    problem: { kind: "surface", formula: "\\cos x + \\cos y", start: [0, 0] },
    optimizers: [{ kind: "lbfgs" }],
  };
  await lab.edit(() => lab.element.evaluate((lab, config) => void (lab.config = config), config));
  await lab.step(5);
  await lab.text("stopped on a maximum at iteration 1");
  await lab.text(/every way leads down/);
});

test("a rule that throws is said to have failed, and not to have diverged", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=curvature");
  await lab.openWorkbench();
  const optimizers = [{ kind: "custom", code: "function step() { throw new Error('oops'); }" }];
  const config = { problem: { kind: "surface" }, optimizers };
  await lab.edit(() => lab.element.evaluate((lab, config) => void (lab.config = config), config));
  await lab.step(2);
  await lab.text("code failed at iteration 1");
  assert.equal(await lab.element.getByText(/diverged/).count(), 0);
});
