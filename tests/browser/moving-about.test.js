// No way of moving about loses work. WALK_SEEDS=3,4,5 tries other walks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { readLesson, writeLesson } from "../../www/formats/lesson-file.js";
import { launch } from "../support/browser.js";
import { eventually, labIn, playground, reloaded, workbench } from "../support/lab.js";
import { randoms } from "../support/pictures.js";

const browser = await launch();
const ruleNumbered = (number) => `const step = ({ x }) => ({ x }); // ${number}`;
const TITLES = ["One", "Two", "Three"];
const FILES = Object.fromEntries(
  TITLES.map((title, index) => [
    `${index}.md`,
    writeLesson({
      title,
      config: { seed: 1, problem: { kind: "surface" }, optimizers: [{ kind: "sgd", stepSize: 0.5 }] },
      length: 10,
      controls: ["stepSize"],
      homework: { goal: 0.1 },
    }),
  ]),
);

async function openSequence(t) {
  const opened = await playground(t, browser, "", {});
  await opened.lab.press("Share");
  await opened.lab.edit(() => opened.lab.pick("Open experiment", FILES));
  return opened;
}

for (const seed of (process.env.WALK_SEEDS ?? "1,2").split(",").map(Number)) {
  test(`walk ${seed} through lessons, Back, Forward, reload, Undo and Save keeps the latest work`, async (t) => {
    const random = randoms(seed);
    const { page, lab: first } = await openSequence(t);
    let lab = first;
    // The model: what was last written in each lesson and in the builder, and the lessons of the tab's history.
    const work = TITLES.map(() => ({ answer: "", stepSize: 0.5 }));
    const history = { entries: [0], at: 0 };
    let [count, written] = [0, ""];
    const open = () => history.entries[history.at];
    const shown = () => lab.element.evaluate((lab) => lab.experiment);
    const builderTitle = async () => {
      const title = lab.element.locator(".builder > .stack").first().getByLabel("Title", { exact: true });
      if ((await title.count()) > 0) return title;
      if ((await lab.button("Write and embed…").count()) === 0) await lab.press("Share");
      await lab.press("Write and embed…");
      return title;
    };
    const inBuilder = async (action) => {
      await action(await builderTitle());
      await lab.element.locator(".drawer").first().press("Escape");
    };
    const check = () =>
      eventually(async () => {
        const { lesson, config, response } = await shown();
        const now = { answer: response?.answer ?? "", stepSize: config.optimizers[0].stepSize };
        assert.deepEqual([lesson.title, now], [TITLES[open()], work[open()]]);
      });
    const travel = async (by) => {
      if (history.entries[history.at + by] === undefined) return;
      history.at += by;
      await page.evaluate((by) => history.go(by), by);
    };
    const actions = {
      answer: () => lab.field("Your answer").fill((work[open()].answer = `Answer ${++count}`)),
      step: () => lab.type("Step size", (work[open()].stepSize = ++count / 100)),
      write: () => inBuilder((title) => title.fill((written = `Draft ${++count}`))),
      read: () =>
        inBuilder((title) => eventually(async () => assert.equal(await title.inputValue(), written))),
      async lesson() {
        const to = (open() + 1 + Math.floor(2 * random())) % TITLES.length;
        history.entries = [...history.entries.slice(0, ++history.at), to];
        await lab.field("Lesson").selectOption(String(to));
      },
      back: () => travel(-1),
      twoBack: () => travel(-2),
      forward: () => travel(1),
      reload: async () => (lab = await reloaded(page)),
      async undo() {
        await lab.edit(() => lab.type("Step size", 1.999));
        await lab.edit(() => lab.press("Undo"));
      },
      async save() {
        await lab.field("Your name").fill("A");
        const { response, config } = JSON.parse(await lab.download("Save hand-in"));
        assert.deepEqual(
          { answer: response.answer ?? "", stepSize: config.optimizers[0].stepSize },
          work[open()],
        );
      },
    };
    const names = [...Object.keys(actions), "lesson", "lesson", "answer"];
    for (let turn = 0; turn < 45; turn++) {
      await actions[names[Math.floor(random() * names.length)]]();
      await check();
    }
    await actions.read();
    for (let round = 0; round < 4; round++) await actions.lesson().then(check);
  });
}

test("one's own rule and strokes are there again after Next and Previous, and Share names them meanwhile", async (t) => {
  const { lab } = await workbench(t, browser, "valley");
  await lab.field("Rule of a new racer").selectOption("custom");
  await lab.edit(() => lab.press("Add racer"));
  await lab.field("Code").fill(ruleNumbered(1));
  const { config } = await lab.edit(() => lab.press("Race this code"));
  await lab.edit(() => lab.press("Next lesson"));
  await lab.press("Share");
  await lab.text("Neither a link nor a saved experiment holds your work in “A long valley”");
  assert.deepEqual((await lab.edit(() => lab.press("Previous lesson"))).config, config);
  assert.equal((await lab.edit(() => lab.press("Start this lesson over"))).config.optimizers.length, 3);

  await lab.openLesson("Paint a few strokes");
  const painted = await lab.edit(() => lab.element.locator(".easel canvas").click());
  await lab.edit(() => lab.press("Previous lesson"));
  assert.deepEqual((await lab.edit(() => lab.press("Next lesson"))).config, painted.config);
});

test("a link that is opened in the same tab, and the way back, keep the latest draft", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=valley", {});
  const write = async (lab, text) => {
    for (const name of ["Share", "Write and embed…"]) await lab.press(name);
    const before = await lab.field("Title").inputValue();
    await lab.field("Title").fill(text);
    await page.waitForFunction((text) => Object.values(sessionStorage).join().includes(text), text);
    return before;
  };
  await write(lab, "First draft");
  const address = page.url();
  await page.goto("about:blank");
  await page.goto(address.replace("valley", "stability"));
  assert.equal(await write(await labIn(page), "Second draft"), "First draft");
  for (let step = 0; step < 2; step++) await page.goBack();
  assert.equal(await write(await labIn(page), "Third draft"), "Second draft");
});

test("what the builder saves is what its preview shows, and Share names the lesson being written", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=valley");
  const saved = async () => readLesson(String(await lab.download("Save lesson file")));
  for (const name of ["Share", "Write and embed…"]) await lab.press(name);
  const { title, text, setups } = await saved();
  assert.deepEqual([title, setups.length, text.includes("ill-conditioned")], ["A long valley", 2, true]);
  await lab.text("Saved a-long-valley.md");
  await lab.field("Title").fill("Mine");
  await lab.element.getByText("Saved a-long-valley.md").waitFor({ state: "detached" });
  await lab.press("Keep it, and write a next lesson");
  await lab.element.getByRole("button", { name: "Share" }).first().click();
  await lab.text("Neither a link nor a saved experiment holds the lesson that you are writing");
  await lab.press("Write and embed…");
  assert.equal((await saved()).title, "Mine");
});

test("a downloaded page holds the whole of a sequence that was opened, edited or not", async (t) => {
  const { lab } = await openSequence(t);
  await lab.edit(() => lab.press("Next lesson"));
  await lab.press("Write and embed…");
  const titles = async () => {
    const [, element] = String(await lab.download("Download page")).match(/<main>(.*?)<\/main>/s);
    return [...element.matchAll(/^title: (.*)$/gm)].map(([, title]) => title);
  };
  assert.deepEqual(await titles(), TITLES);
  await lab.press("Start from “Two”");
  await lab.text("Later in this sequence");
  await lab.field("Title").fill("Second");
  assert.deepEqual(await titles(), ["One", "Second", "Three"]);
});

test("a link and a reload keep the tab, the layer and the image's number", async (t) => {
  const { page, lab } = await workbench(t, browser, "noisy-x");
  for (const name of ["Numbers", "Errors"]) await lab.press(name);
  await lab.type("Image", 7);
  await eventually(() => assert.match(page.url(), /&panel=numbers&view.layer=errors&view.image=6$/));
  const linked = await playground(t, browser, `${new URL(page.url()).hash}).`);
  for (const again of [linked.lab, await reloaded(page)]) {
    for (const name of ["Numbers", "Errors"])
      assert.equal(await again.button(name).getAttribute("aria-pressed"), "true");
    assert.equal(await again.field("Image").inputValue(), "7");
  }
  const { lab: odd } = await playground(t, browser, "#lesson=noisy-x&view.layer=nope&panel=nope&racer=99");
  assert.equal((await odd.config()).problem.kind, "crf");
});
