// A seeded monkey presses, drags and types, with no wait for answers. MONKEY_SEEDS=1,2,3 tries others.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { playground } from "../support/lab.js";
import { LESSONS } from "../support/lessons.js";
import { randoms } from "../support/pictures.js";

await init();
const browser = await launch();
const TYPED = [
  "",
  "0",
  "-1",
  "1",
  "2",
  "7",
  "0.5",
  "1e-300",
  "1e300",
  "NaN",
  "1,5",
  " 3 ",
  "<b>",
  "99999999999",
];
/** These leave the page, or lead from one lab to another, which the test does itself. */
const SPARED = "a, [type=file], .course *, .header .quiet, .preview *";

/** The last lesson of each kind of problem, and each page of a lab's own. */
const PLACES = [
  ...new Map(LESSONS.map(({ id, config }) => [config.problem.kind, `#lesson=${id}`])).values(),
  "#lesson=grab",
  "#align",
  "#check",
];

/** Runs in the page, and uses one control. */
function act(lab, { chances: [which, how], typed, spared }) {
  const all = lab.shadowRoot.querySelectorAll("button, select, input, textarea, summary");
  const controls = [...all].filter((control) => control.checkVisibility() && !control.matches(spared));
  const control = controls[Math.floor(which * controls.length)];
  if (control.disabled) return;
  if (control.matches("button, summary, [type=checkbox]")) return control.click();
  if (control.matches("select")) control.selectedIndex = Math.floor(how * control.length);
  else control.value = control.type === "range" ? how * control.max : typed[Math.floor(how * typed.length)];
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type));
}

for (const seed of (process.env.MONKEY_SEEDS ?? "1").split(",").map(Number)) {
  for (const hash of PLACES) {
    test(`monkey ${seed} in ${hash}`, async (t) => {
      const { page, lab } = await playground(t, browser, hash);
      const random = randoms(1000 * seed + hash.length);
      for (let turn = 0; turn < 75; turn++) {
        // A lesson has few controls, so the monkey spends most of its time in the workbench.
        if (turn === 15)
          await lab.element
            .getByRole("button", { name: "Open the workbench" })
            .evaluateAll((all) => all[0]?.click());
        await lab.element.evaluate(act, { chances: [random(), random()], typed: TYPED, spared: SPARED });
        if (turn % 15 !== 14) continue;
        const boxes = await lab.element
          .locator("canvas, .area")
          .evaluateAll((all) => all.map((canvas) => canvas.getBoundingClientRect()));
        const box = boxes[Math.floor(random() * boxes.length)];
        for (const next of box ? ["down", "up"] : []) {
          await page.mouse.move(box.x + random() * box.width, box.y + random() * box.height);
          await page.mouse[next]();
        }
      }

      // Nothing is stuck, and what shows is the run of the config that is open, not a late answer of another.
      await lab.step(0);
      await lab.element
        .getByRole("button", { name: /^(Back to the race|Close)$/ })
        .evaluateAll((all) => all[0]?.click());
      await lab.button("Reset").first().click();
      await lab.step(0);
      const { runs } = await lab.until("progress", () => lab.step(1));
      const race = createRace(await lab.config());
      for (const [racer, { iteration, params }] of runs.entries()) {
        race.seek(iteration);
        assert.deepEqual(params, race.runs[racer].params);
      }
      const text = await lab.element.locator(".arena, .scene").first().textContent();
      assert.doesNotMatch(text.replace(/"[^"]*"/g, ""), /undefined|Infinity|\[object/);
    });
  }
}
