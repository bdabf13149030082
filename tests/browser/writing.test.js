// What an instructor can write in a lesson, and how a student reads it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "../support/browser.js";
import { eventually, playground } from "../support/lab.js";

const browser = await launch();
const SQUARE = `data:image/svg+xml;base64,${btoa('<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40"><path d="M0 0h90v40z"/></svg>')}`;

const lesson = (text, header = "") => String.raw`---
title: Written
question: 'Is $\half$ enough?'
config:
  seed: 1
  problem: {kind: surface, condition: 4}
  optimizers: [{kind: sgd, label: Short, stepSize: 0.1}, {kind: sgd, label: Long, stepSize: 1}]
length: 30
setups: [{label: Round bowl, problem: {condition: 1}}]
${header}
---
${text}
`;

async function opened(t, file, options) {
  const { page, lab } = await playground(t, browser, "", options);
  await lab.press("Share");
  await lab.edit(() => lab.pick("Open experiment", { "a.md": file }));
  await lab.press("Close");
  return { page, lab, prose: lab.element.locator(".prose") };
}

const FULL = String.raw`
$$\newcommand{\half}{\frac{1}{2}} \newcommand{\R}{\mathbf{R}} \DeclareMathOperator{\prox}{prox}$$

By \eqref{last} and $\eqref{first}$, $\prox \R \overset{\eqref{first}}{=} \half$.[^why] Not \eqref{none}.

$$f = \half x^2 \label{first}$$

$$\begin{align} a &= b \\ c &= d \label{last} \end{align}$$

| Rule | Rate |
|---|--:|
| Descent | $\half$ |

![A wedge](${SQUARE} "The caption")

<details>
<summary>Proof of $\half$</summary>
It is **clear**.
</details>

[^why]: A note.`;

test("figures, tables, notes, folds, macros and equation numbers show", async (t) => {
  const { page, lab, prose } = await opened(t, lesson(FULL));
  await prose.getByText("The caption").waitFor();
  assert.equal(
    await prose.getByAltText("A wedge").evaluate((image) => image.decode().then(() => image.width)),
    90,
  );
  assert.deepEqual(await lab.element.locator(".explanation .warning, .brief .warning").allTextContents(), [
    String.raw`\eqref{none} (No equation has this label)`,
  ]);
  for (const place of [".question", "td", "summary"])
    assert.equal(await lab.element.locator(`${place} mfrac`).count(), 1, place);
  assert.match(await prose.locator("p").first().textContent(), /^By \(2\) and \(1\),/);
  assert.deepEqual(await prose.locator(".display").allTextContents(), ["f=12x2(1)", "a=bc=d(2)"]);

  assert.ok(await prose.getByText("clear").isHidden());
  await prose.locator("summary").click();
  await prose.locator("strong").waitFor();
  const address = page.url();
  await lab.press("Note 1");
  assert.match(await prose.locator(":focus").textContent(), /A note/);
  await lab.press("(1)");
  assert.match(await prose.locator(":focus").textContent(), /^f=/);
  assert.equal(page.url(), address);
});

test("other HTML stays text, and no figure or link loads or runs anything", async (t) => {
  const text = `<details onclick="x()"> <img src="a.png"> ![Far](a.png) ![Page](data:text/html,a) [one](javascript:x()) [two](DATA:text/html,a)`;
  const { prose } = await opened(t, lesson(text));
  await prose.getByText('<details onclick="x()"> <img src="a.png">').waitFor();
  assert.equal(await prose.locator("details, img").count(), 0);
  assert.equal(await prose.getByText("must be embedded").count(), 2);
  assert.deepEqual(await prose.locator("a").evaluateAll((all) => all.map((a) => a.getAttribute("href"))), [
    "",
    "",
  ]);
});

test("a link sets the race up as one edit, and a wrong one changes nothing", async (t) => {
  const text = `[both](<race:setup=Round bowl&stepSize@2=1.5&start=[1,2]>) [all](race:stepSize=0.3&formula=x^2+y^2)
    [lost](race:setup=7) [typo](race:stepsize=1) [run](race:kind@1=custom&stepSize@1=1&code@1=x)`;
  const { lab } = await opened(t, lesson(text));
  const before = await lab.config();
  const { problem, optimizers } = (await lab.edit(() => lab.press("both"))).config;
  assert.deepEqual([problem.condition, problem.start, optimizers[1].stepSize], [1, [1, 2], 1.5]);
  await eventually(async () => assert.equal(await lab.iteration(), 30));
  assert.deepEqual((await lab.edit(() => lab.press("Undo"))).config, before);
  for (const [name, refusal] of Object.entries({
    lost: /set-up "7"/,
    typo: /stepsize/,
    run: /cannot set code/,
  })) {
    await lab.press(name);
    await lab.refusal(refusal);
  }
  assert.deepEqual(await lab.config(), before);
  const { config } = await lab.edit(() => lab.press("all"));
  assert.deepEqual(
    [config.problem.formula, ...config.optimizers.map((one) => one.stepSize)],
    ["x^2+y^2", 0.3, 0.3],
  );
});

for (const viewport of [
  { width: 1280, height: 720 },
  { width: 360, height: 740 },
]) {
  test(`at ${viewport.width} px, the picture stays in view while the words are read`, async (t) => {
    const { lab, prose } = await opened(
      t,
      lesson(`${"Words.\n\n".repeat(60)}Here.\n\n${"More.\n\n".repeat(20)}`),
      { viewport },
    );
    const cue = await lab.button("Read on").boundingBox();
    assert.ok(cue.y + cue.height <= viewport.height);
    await lab.press("Read on");
    await lab.element.locator(".reading").waitFor();
    await prose.getByText("Here.").evaluate((line) => line.scrollIntoView({ block: "center" }));
    const [stage, line] = [
      await lab.element.locator(".stage").boundingBox(),
      await prose.getByText("Here.").boundingBox(),
    ];
    assert.ok(stage.y >= 0 && stage.height > 150 && stage.y + stage.height < viewport.height);
    assert.ok(stage.x >= line.x + line.width || stage.y + stage.height <= line.y, "it does not cover them");
  });
}

test("a prediction is made once, is not given away, and outlasts a change of the race", async (t) => {
  const { lab } = await opened(
    t,
    lesson("[try](race:setup=1)", "panel: study\nprediction: {question: Which}"),
  );
  await lab.text("This shows once you have predicted.");
  await lab.press("try");
  await lab.refusal(/prediction first/);
  await lab.press("Short");
  await lab.edit(() => lab.press("Round bowl"));
  await lab.text("You predicted Short. This is another race.");
  await lab.edit(() => lab.press("Go back to that one"));
  await lab.until("finish", () => lab.step(30));
  await lab.text("Not this time. Long ended lowest.");
  await lab.edit(() => lab.press("Undo"));
  await lab.text("In the lesson's own race: Long ended lowest.");
  await lab.edit(() => lab.press("Undo"));
  await lab.press("Undo");
  await lab.edit(() => lab.press("Round bowl"));
  await lab.text("You predicted Short.");
});

test("the map opens any lesson, and keeps what is done, for the visit alone where storage is refused", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=valley");
  const openMap = () => lab.press("Learn");
  await lab.element.getByText("What to notice").click();
  await openMap();
  await lab.text(/1 of \d+ done/);
  await page.reload();
  await openMap();
  assert.ok(await lab.field("Done: A long valley").isChecked());

  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Refused", "SecurityError");
      },
    }),
  );
  await page.reload();
  await openMap();
  await lab.field("Done: The step size").check();
  await lab.text("the ticks last until you leave");
  await lab.edit(() => lab.element.getByRole("button", { name: /\d\. The step size/ }).click());
  await openMap();
  await lab.text(/1 of \d+ done/);
});

test("the diagram of messages is saved as a picture", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=messages");
  await lab.press("Share");
  const svg = String(await lab.download("Picture as SVG"));
  assert.deepEqual([svg.match(/>belief</g).length, svg.match(/rotate\(180 /g).length], [6, 4]);
});

test("the views that an instructor names are tabs in the lesson's layout", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=valley");
  assert.equal(await lab.button("Numbers").count(), 0);
  await lab.edit(() =>
    lab.element.evaluate((element) => {
      element.experiment = { ...element.experiment, panels: ["pictures", "curves", "numbers"] };
    }),
  );
  await lab.press("Numbers");
  await lab.element.locator(".scene .panel table").first().waitFor();
});
