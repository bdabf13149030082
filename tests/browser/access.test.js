// Everyone can use it: axe's rules, narrow screens, and the keyboard alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { launch } from "../support/browser.js";
import { eventually, playground } from "../support/lab.js";

const browser = await launch();

const SCREENS = {
  wide: { viewport: { width: 1280, height: 720 } },
  narrow: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true },
};

/** Each leads on from the last, and between them they show every view. */
const STATES = {
  async "the first lesson"(lab) {
    await lab.text("px off");
  },
  async "a lesson with maths, its answer shown"(lab) {
    await lab.openLesson("The edge of stability");
    await lab.element.getByText("What to notice").click();
    await lab.text("theory's edge");
  },
  async "a lesson with small pictures to press"(lab) {
    await lab.openLesson("The noisy X");
    await lab.text("trained on");
  },
  async "registration, with the step view and all settings"(lab) {
    await lab.openLesson("Two satellite images");
    await lab.openWorkbench();
    await lab.step(50);
    for (const name of ["Inside", "Edit Adam", "Share"]) await lab.press(name);
    await lab.element.getByText("All settings").click();
    await lab.element.locator(".formula").waitFor();
  },
  async "a study, and the builder"(lab) {
    await lab.press("Many runs");
    await lab.type("Runs", 2);
    await lab.press("Run the study");
    await lab.text("2 of 2 done");
    await lab.press("Write and embed…");
    await lab.element.getByRole("checkbox", { name: "Set it as homework" }).click();
    // The preview is an element like any other, and starts only once it is in view.
    await lab.element.locator(".preview").scrollIntoViewIfNeeded();
    await lab.element.locator(".preview").getByText("Save hand-in").waitFor();
    await lab.press("Copy element");
  },
  async "the CRF, with own data"(lab) {
    await lab.press("Close");
    await lab.openLesson("The noisy X");
    await lab.openWorkbench();
    await lab.step(5);
    await lab.press("Your own data");
  },
  async "surfaces, with the editor and a refusal"(lab) {
    await lab.openLesson("A long valley");
    await lab.openWorkbench();
    await lab.field("Rule of a new racer").selectOption("custom");
    await lab.edit(() => lab.press("Add racer"));
    await lab.press("Numbers");
    await lab.type("Angle", "steep");
    await lab.refusal(/Angle/);
    // The refusal floats over whatever is at the bottom of the window, until the page ends.
    await lab.element.evaluate(() => scrollTo(0, document.body.scrollHeight));
  },
  async "the homework checker"(lab) {
    for (const name of ["Dismiss", "Share", "Check homework…"]) await lab.press(name);
    await lab.text("Pick the assignment");
  },
  async "an aligned pair"(lab) {
    for (const name of ["Align my images", "Satellite bands"]) await lab.press(name);
    await lab.element.locator(".viewer").waitFor();
  },
};

for (const [screen, options] of Object.entries(SCREENS)) {
  test(`axe finds nothing, and nothing scrolls sideways: ${screen}, light and dark`, async (t) => {
    const { page, lab } = await playground(t, browser, "", options);
    await page.evaluate(axe.source);
    const themes = ["light", "dark"];
    for (const [state, reach] of Object.entries(STATES)) {
      await reach(lab);
      assert.equal(
        await page.evaluate(() => document.documentElement.scrollWidth),
        options.viewport.width,
        state,
      );
      // The two themes differ only in colour, so the second is held only to the rules of colour.
      for (const [colorScheme, options] of [
        [themes[0], { rules: { "target-size": { enabled: true } } }],
        [themes[1], { runOnly: ["color-contrast", "link-in-text-block"] }],
      ]) {
        await page.emulateMedia({ colorScheme });
        await lab.element.locator(`.root.${colorScheme}`).first().waitFor();
        const { violations } = await page.evaluate(
          (options) => window.axe.run({ ...options, resultTypes: ["violations"] }),
          options,
        );
        const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
        assert.deepEqual(found, [], `${state}, ${colorScheme}`);
      }
      themes.reverse();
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
  await lab.hurry();
  await lab.edit(() => use("At the edge", "Enter"));
  const { config } = await lab.edit(() => use("Step size of Step 2, slider", "ArrowLeft"));
  assert.ok(config.optimizers[1].stepSize < 2);
  const { runs } = await lab.until("finish", () => use("Play", "Space"));
  assert.deepEqual(
    runs.map(({ iteration }) => iteration),
    [60, 60],
  );
  await lab.element.getByText(/Finished\. Height: Step 1/).waitFor({ state: "attached" });
  await use("What to notice", "Enter");
  await use("Share", "Enter", "Escape");
  assert.equal((await focused())[0], "Share");
});

test("in a short window, the keyboard scrolls a panel that has no control of its own", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=elimination", {
    viewport: { width: 1280, height: 560 },
  });
  await lab.element.getByText("What to notice").click();
  await page.mouse.wheel(0, 400);
  const panel = lab.element.locator(".reading .tab[tabindex]");
  await panel.focus();
  await eventually(async () => {
    await page.keyboard.press("ArrowDown");
    assert.ok(await panel.evaluate(({ scrollTop }) => scrollTop > 0));
  });
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ runOnly: ["scrollable-region-focusable"] }),
  );
  assert.deepEqual(violations, []);
});

test("a plot that has just shrunk does not make its panel scroll", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=stability");
  await lab.element.locator(".tab .area").waitFor();
  const [content, box] = await lab.element.locator(".tab").evaluate((panel) => {
    panel.style.maxHeight = "200px";
    return [panel.scrollHeight, panel.clientHeight];
  });
  assert.equal(content, box);
});

test("a control that goes away hands the focus to a neighbour", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=valley");
  await lab.openWorkbench();
  const holder = () =>
    lab.element.evaluate(
      ({ shadowRoot }) => shadowRoot.activeElement?.closest(".racers, .transport")?.className,
    );
  await lab.edit(() => lab.button("Remove Nesterov").press("Enter"));
  await eventually(async () => assert.match(await holder(), /racers/));
  await lab.edit(() => lab.button("Undo").press("Enter"));
  await lab.edit(() => lab.button("Redo").press("Enter"));
  await eventually(async () => assert.match(await holder(), /transport/));
});

test("at 300 pixels, Play stays in reach and nothing in a racer's row overlaps", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=noisy-x", {
    ...SCREENS.narrow,
    viewport: { width: 300, height: 600 },
  });
  const isPlayInView = async () => {
    const { y, height } = await lab.button("Play").boundingBox();
    return y >= 0 && y + height <= 600;
  };
  assert.ok(await isPlayInView());
  await lab.openWorkbench();
  for (const part of [".panel", ".racers"]) {
    await lab.element.locator(part).evaluate((card) => card.scrollIntoView());
    assert.ok(await isPlayInView(), part);
  }
  const boxes = await lab.element
    .locator(".racers li:first-child :is(.name, input, .score b, .actions)")
    .evaluateAll((all) => all.map((part) => part.getBoundingClientRect()));
  for (const [index, a] of boxes.entries())
    for (const b of boxes.slice(0, index))
      assert.ok(a.left >= b.right || b.left >= a.right || a.top >= b.bottom || b.top >= a.bottom);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 300);
});
