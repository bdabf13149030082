// A seeded monkey presses, drags and types, with no wait for answers. MONKEY_SEEDS=1,2,3 tries others.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { fixture } from "../support/formats.js";
import { playground } from "../support/lab.js";
import { COURSE, LESSONS, small } from "../support/lessons.js";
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
/** These leave the page, or lead from one lab or view to another, which the test does itself. */
const SPARED = "a, [type=file], .course *, .header *, .tabs *, .preview *";
/** How many controls are used in each view. */
const TURNS = 6;

const press = (lab, name) =>
  lab.element.getByRole("button", { name, exact: true }).evaluateAll((all) => all[0]?.click());

/** The last lesson of each kind of problem. */
const ONE_OF_EACH_LAB = [...new Map(LESSONS.map(({ id, config }) => [config.problem.kind, id])).values()];
/** Lessons with a picture or a view that none of those has. */
const OTHER_LESSONS = ["grab", "wave", "hybrid", "messages"];

function openSmall(lab, id) {
  const { config, ...rest } = COURSE.experimentOf(id);
  const experiment = { ...rest, config: small(config) };
  return lab.element.evaluate((lab, experiment) => Object.assign(lab, { experiment }).ready, experiment);
}

/** Each lab's own page, with a way to give it something to show, and what then shows. */
const PAGES = {
  "a pair": ["#align", (lab) => lab.press("Satellite bands"), ".viewer"],
  "a stack": ["#align", (lab) => lab.press("A noisy movie"), ".before-after"],
  "a homework": [
    "#check",
    async (lab) => {
      await lab.pick("Pick the assignment", { "homework.md": fixture("homework.md", 2) });
      await lab.pick("Add hand-ins", { "hand-in.json": fixture("hand-in.json", 2) });
    },
    ".marks",
  ],
};

/** The name of every panel that the shell or a lab declares. */
function declaredPanels() {
  const labs = new URL("../../www/labs/", import.meta.url);
  const files = ["../ui/views/panels.js", ...readdirSync(labs).map((folder) => `${folder}/index.js`)];
  const texts = files
    .map((file) => new URL(file, labs))
    .filter(existsSync)
    .map((url) => readFileSync(url, "utf8"));
  return [...texts.join().matchAll(/name: "([^"]+)",\s+render/g)].map(([, name]) => name);
}

/** Runs in the page, and uses some controls. Every other one is in `part`, if that has any. */
async function act(lab, { turns, part, typed, spared }) {
  for (const [turn, [which, how]] of turns.entries()) {
    const all = lab.shadowRoot.querySelectorAll("button, select, input, textarea, summary");
    const shown = [...all].filter((one) => one.checkVisibility() && !one.disabled && !one.matches(spared));
    const near = turn % 2 === 0 ? shown.filter((control) => control.closest(part)) : [];
    const controls = near.length > 0 ? near : shown;
    const control = controls[Math.floor(which * controls.length)];
    if (control.matches("button, summary, [type=checkbox]")) control.click();
    else {
      if (control.matches("select")) control.selectedIndex = Math.floor(how * control.length);
      else
        control.value = control.type === "range" ? how * control.max : typed[Math.floor(how * typed.length)];
      for (const type of ["input", "change"]) control.dispatchEvent(new Event(type));
    }
    await new Promise(requestAnimationFrame);
  }
}

/** Uses some controls, and then drags over a picture. */
async function play({ page, lab }, random, part, count = TURNS) {
  const turns = Array.from({ length: count }, () => [random(), random()]);
  await lab.element.evaluate(act, { turns, part, typed: TYPED, spared: SPARED });
  const boxes = await lab.element
    .locator("canvas, .area")
    .evaluateAll((all) => all.map((canvas) => canvas.getBoundingClientRect()));
  const [box, ...shares] = [
    boxes[Math.floor(random() * boxes.length)],
    random(),
    random(),
    random(),
    random(),
  ];
  for (const next of box ? ["down", "up"] : []) {
    await page.mouse.move(box.x + shares.pop() * box.width, box.y + shares.pop() * box.height);
    await page.mouse[next]();
  }
}

/** Nothing is stuck, and what shows is the run of the config that is open, not a late answer of another. */
async function assertSound(lab) {
  await lab.step(0);
  for (const name of ["Back to the race", "Close"]) await press(lab, name);
  await lab.button("Reset").first().click();
  await lab.step(0);
  const { runs } = await lab.until("progress", () => lab.step(1));
  const race = createRace(await lab.config());
  for (const [racer, { iteration, params }] of runs.entries()) {
    race.seek(iteration);
    assert.deepEqual(params, race.runs[racer].params);
  }
  race.free();
  const text = await lab.element.locator(".arena, .scene").first().textContent();
  assert.doesNotMatch(text.replace(/"[^"]*"/g, ""), /undefined|Infinity|\[object/);
}

for (const seed of (process.env.MONKEY_SEEDS ?? "1").split(",").map(Number)) {
  test(`monkey ${seed} goes through every lab and view`, async (t) => {
    // One page goes through all the lessons, as a student's does.
    const opened = await playground(t, browser, "#lesson=valley");
    const { page, lab } = opened;
    // This one has no tab. It shows only in the lesson "hybrid".
    const visited = new Set(["Growing batch"]);
    for (const [place, id] of [...ONE_OF_EACH_LAB, ...OTHER_LESSONS].entries()) {
      await t.test(id, async () => {
        const random = randoms(1000 * seed + place);
        await openSmall(lab, id);
        await lab.press("Open the workbench");
        await lab.button("Back to the lesson").waitFor();
        const tabs = await lab.element.locator(".tabs button").allTextContents();
        await lab.press("Back to the lesson");
        await play(opened, random, ".scene", 2 * TURNS);
        await lab.step(0);
        await press(lab, "Open the workbench");
        await lab.step(0);
        // The shell's views are the same code in each lab, so a second lesson of a lab opens only those that are new.
        const isFirstOfLab = ONE_OF_EACH_LAB.includes(id);
        for (const name of tabs.filter((name) => isFirstOfLab || !visited.has(name))) {
          await press(lab, name);
          visited.add(name);
          await play(opened, random, ".panel");
          // A study or a tuning would take every core for the rest of the test.
          await press(lab, "Cancel");
        }
        const drawers = [["Your own data"], ["Share"], ["Share", "Write and embed…"], ["Teach", "Present"]];
        for (const names of isFirstOfLab ? [drawers[0], drawers[1 + (place % 3)]] : []) {
          for (const name of names) await press(lab, name);
          await play(opened, random, ".drawer");
        }
        await assertSound(lab);
        await lab.element.locator(".present[aria-pressed=true]").evaluateAll((all) => all[0]?.click());
        assert.deepEqual(page.problems.splice(0), []);
      });
    }
    for (const [name, [hash, fill, shown]] of Object.entries(PAGES)) {
      await t.test(name, async (t) => {
        const opened = await playground(t, browser, hash);
        await fill(opened.lab);
        await opened.lab.element.locator(shown).waitFor();
        const random = randoms(1000 * seed + name.length);
        for (let round = 0; round < 4; round++) await play(opened, random, ".card");
        await assertSound(opened.lab);
      });
    }
    assert.deepEqual(
      declaredPanels().filter((name) => !visited.has(name)),
      [],
    );
  });
}
