// Everyone can use it: axe's rules, narrow screens, and the keyboard alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { launch } from "../support/browser.js";
import { playground } from "../support/lab.js";

const browser = await launch();

const SCREENS = {
  wide: { viewport: { width: 1280, height: 720 } },
  narrow: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true },
};

/** Each leads on from the last, and between them they show every view. */
const STATES = {
  async "registration, with the step view and all settings"(lab) {
    await lab.step(50);
    for (const name of ["Inside", "Edit Adam", "Share"]) await lab.press(name);
    await lab.element.getByText("All settings").click();
    await lab.element.locator(".formula").waitFor();
  },
  async "a study, and the embed builder"(lab) {
    await lab.press("Many runs");
    await lab.type("Runs", 2);
    await lab.press("Run the study");
    await lab.element.getByText("2 of 2 done").waitFor();
    await lab.press("Embed…");
    await lab.element.getByText("Preview").click();
    await lab.press("Copy element");
  },
  async "the CRF, with own data"(lab) {
    await lab.edit(() => lab.press("CRF"));
    await lab.step(5);
    await lab.press("Your own data");
  },
  async "surfaces, with the editor, an export and a refusal"(lab) {
    await lab.edit(() => lab.press("Surfaces"));
    await lab.field("Rule of a new racer").selectOption("custom");
    await lab.edit(() => lab.press("Add racer"));
    for (const name of ["Numbers", "Export"]) await lab.press(name);
    await lab.type("Angle", "steep");
    await lab.refusal(/angle/);
  },
  async "an aligned pair"(lab) {
    for (const name of ["Dismiss", "Align my images", "Satellite bands"]) await lab.press(name);
    await lab.element.locator(".viewer").waitFor();
  },
};

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`axe finds nothing, and nothing scrolls sideways: ${screen}, light and dark`, async (t) => {
    const { page, lab } = await playground(t, browser, "", options);
    await page.evaluate(axe.source);
    for (const [state, reach] of Object.entries(STATES)) {
      await reach(lab);
      assert.equal(
        await page.evaluate(() => document.documentElement.scrollWidth),
        options.viewport.width,
        state,
      );
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        await lab.element.locator(`.root.${colorScheme}`).first().waitFor();
        const rules = { "target-size": { enabled: true } };
        const { violations } = await page.evaluate(
          (rules) => window.axe.run({ rules, resultTypes: ["violations"] }),
          rules,
        );
        const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
        assert.deepEqual(found, [], `${state}, ${colorScheme}`);
      }
    }
  });
}

test("a lesson is completed by keyboard alone, with the focus in sight", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=step-size", { reducedMotion: "reduce" });
  const focused = () =>
    lab.element.evaluate(({ shadowRoot: { activeElement: control } }) =>
      control
        ? [control.ariaLabel ?? control.textContent.trim(), getComputedStyle(control).outlineStyle]
        : [],
    );
  const use = async (name, ...keys) => {
    for (let presses = 0; (await focused())[0] !== name; presses++) {
      assert.ok(presses < 80, `Tab never reaches ${name}`);
      await page.keyboard.press("Tab");
    }
    assert.equal((await focused())[1], "solid");
    for (const key of keys) await page.keyboard.press(key);
  };
  await lab.edit(() => use("Noise, and a schedule", "Enter"));
  await use("What to notice", "Enter");
  await use("Speed", "End");
  const { runs } = await lab.until("finish", () => use("Play", "Space"));
  assert.deepEqual(
    runs.map(({ iteration }) => iteration),
    [1000, 1000],
  );
  await lab.element.getByText(/Finished\. Height: Constant/).waitFor({ state: "attached" });
  const { config } = await lab.edit(() => use("Step λ of Constant, slider", "ArrowLeft"));
  assert.ok(config.optimizers[0].stepSize < 0.5);
  await use("Share", "Enter", "Escape");
  assert.equal((await focused())[0], "Share");
});
