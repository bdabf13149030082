// Constraints, plots and sweeps on the page. Expected values come from the conditions of optimality.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "../support/browser.js";
import { drag, eventually, playground, reloaded, workbench } from "../support/lab.js";

const browser = await launch();

test("a parameter and a typed constraint move the minimum, and outlast Undo and a reload", async (t) => {
  const { page, lab } = await workbench(t, browser, "constraints");
  const says = (lab, pattern) =>
    eventually(async () => assert.match(await lab.element.locator(".optimality").textContent(), pattern));
  await lab.edit(() => lab.type("a", "3"));
  await lab.field("Constraints").fill("x <= 1");
  await lab.edit(() => lab.field("Constraints").blur());
  // The slope of (x − 3)² at 1 is −4.
  await says(lab, /x ≤ 1 \(λ = 4\)/);
  await lab.edit(() => lab.type("a", "2"));
  await lab.edit(() => lab.press("Undo"));
  await lab.field("Constraints").fill("x <= 1\nx >= 2");
  await lab.field("Constraints").blur();
  await lab.refusal(/empty feasible set/);
  await says(await reloaded(page), /x ≤ 1 \(λ = 4\)/);
});

test("a drag sets the step size of a quadratic", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=spectrum");
  await drag(page, lab.element.locator(".grabbable"), [0.8, 0.1], [0.5, 0.1]);
  // Half way along the axis lies the root of 3 / 150, and the step is one over that.
  await eventually(async () =>
    assert.ok(Math.abs((await lab.config()).optimizers[0].stepSize - Math.sqrt(50)) < 0.2),
  );
});

test("an expression is plotted or refused, and a click on a sweep opens that race", async (t) => {
  const { lab } = await workbench(t, browser, "spectrum");
  await lab.type("Expression", "f / best");
  await lab.element.getByText(/that name is not known/).waitFor();
  await lab.type("Expression", "t (f - fstar)");
  await lab.element.getByRole("img", { name: "A chart of: t (f - fstar)" }).waitFor();
  await lab.edit(() => lab.type("Condition number κ", "7"));
  await lab.press("Sweep");
  await lab.field("Sweep up").selectOption("condition");
  const { config } = await lab.edit(() => lab.element.getByLabel(/The open cell/).click());
  // The middle cell has the middle of each slider.
  assert.deepEqual([config.optimizers[0].stepSize, config.problem.condition], [1, 100]);
});
