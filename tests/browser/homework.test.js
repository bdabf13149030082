// The example page's lesson and homework, as a student does them and an instructor checks them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { csvParse } from "d3-dsv";
import { createRace, init } from "../../dist/index.js";
import { launch, open, serve } from "../support/browser.js";
import { labIn, playground, reloaded } from "../support/lab.js";

await init();
const [origin, browser] = [await serve(), await launch()];
const example = readFileSync(new URL("../../examples/homework.html", import.meta.url), "utf8");
const ASSIGNMENT = [...example.matchAll(/markdown">(.*?)<\/script>/gs)][1][1];

/** Checks some hand-ins, and gives the rows of the CSV by file. */
async function marksOf(t, assignment, files, consent) {
  const { lab } = await playground(t, browser, "#check");
  await lab.pick("Add hand-ins", files);
  await lab.pick("Pick the assignment", { "week5.md": assignment });
  if (consent) await lab.press(consent);
  await lab.text(`${Object.keys(files).length} of ${Object.keys(files).length} done`);
  assert.equal(await lab.element.locator(".marks tbody tr").count(), Object.keys(files).length);
  assert.equal(await lab.element.locator(".marks mark").count(), 0);
  const rows = csvParse(String(await lab.download("Save as CSV")).replace("\uFEFF", ""));
  return Object.fromEntries(rows.map((row) => [row.File.replace(".json", ""), row]));
}

test("a prediction comes before Play, and the race marks it", async (t) => {
  const page = await open(t, browser, `${origin}/examples/homework.html`);
  const lab = await labIn(page);
  assert.ok(await lab.button("Play").isDisabled());
  assert.equal(await lab.element.getByText("What to notice").count(), 0);
  await lab.press("SGD");
  await lab.playToEnd();
  await lab.text(/Not this time\.\s+Momentum ended lowest/);
  await lab.edit(() => lab.press("A round bowl"));
  const [sgd, momentum] = await lab.element.evaluate((lab) => lab.runs.map(({ scores }) => scores.value));
  assert.ok(sgd < momentum, "the lesson's answer is true");
  assert.deepEqual(page.problems, []);
});

test("honest, failing, tampered and damaged hand-ins are each called what they are", async (t) => {
  const page = await open(t, browser, `${origin}/examples/homework.html`);
  let lab = await labIn(page);
  await lab.edit(() => lab.press("Next lesson"));
  assert.equal(await lab.element.locator(".grabbable").count(), 0, "the start is locked");
  await lab.press("Save hand-in");
  await lab.refusal(/your name/);
  await lab.field("Your name").fill("=Student A");
  await lab.field("Your answer").fill('It swings,\n"for long".');
  await lab.step(60);
  await lab.text("Not met yet");
  const failing = String(await lab.download("Save hand-in"));
  await lab.edit(() => lab.type("Step size", 1.5));
  await lab.edit(() => lab.type("Momentum β", 0.7));
  lab = await reloaded(page);
  await lab.text("Met:");
  const honest = String(await lab.download("Save hand-in"));

  const tampered = (text, edit) =>
    JSON.stringify(((file) => (edit(file, file.config), file))(JSON.parse(text)));
  const marks = await marksOf(t, ASSIGNMENT, {
    "honest.json": honest,
    "cut.json": honest.slice(0, 200),
    "failing.json": failing,
    "start.json": tampered(failing, (_, config) => (config.problem.start = [0, 0])),
    "renamed.json": tampered(
      failing,
      (_, config) => (config.optimizers = [{ kind: "lbfgs", label: "Momentum" }]),
    ),
    "longer.json": tampered(failing, (file) => (file.length = 5000)),
    "steered.json": tampered(
      failing,
      (_, config) => (config.changes = [{ racer: 0, iteration: 1, set: { stepSize: 2 } }]),
    ),
    "eased.json": tampered(failing, ({ lesson }) =>
      Object.assign(lesson, { homework: { goal: 100 }, controls: ["start"] }),
    ),
    "nonsense.json": tampered(honest, (_, config) => (config.problem.kind = "nope")),
    "resaved.json": `\uFEFF${JSON.stringify(JSON.parse(honest), null, 2).replaceAll("\n", "\r\n")}`,
  });
  assert.deepEqual(
    Object.values(marks).map(({ Result }) => Result),
    ["met", "damaged", "not met", "breach", "breach", "breach", "breach", "not met", "damaged", "met"],
  );
  const race = createRace(JSON.parse(honest).config);
  race.step(60);
  const { Name, Answer, Score, Changed, Breaches } = marks.honest;
  assert.deepEqual(
    [Name, Answer, Number(Score), Breaches],
    ["'=Student A", 'It swings,\n"for long".', race.measure()[0].value, ""],
  );
  assert.equal(Changed, "Step size of Momentum: 0.1 → 1.5\nMomentum β of Momentum: 0.5 → 0.7");
  assert.equal(marks.start.Breaches, "Start: [-4,2.5] → [0,0]");
  assert.equal(marks.renamed.Breaches, "Rule of Momentum: momentum → lbfgs");
  assert.equal(marks.longer.Score, marks.failing.Score, "only the budget is replayed");
});

const ofCode = (code) => ({ seed: 1, problem: { kind: "surface" }, optimizers: [{ kind: "custom", code }] });
const STAY = "const step = ({ x }) => ({ x });";
const RULE_ASSIGNMENT = `---\n${JSON.stringify({
  title: "Write a rule",
  config: ofCode(STAY),
  length: 40,
  controls: ["code"],
  homework: { goal: 0.1 },
})}\n---\n`;
const handIn = (code) =>
  JSON.stringify({ format: "descent-lab", version: 2, config: ofCode(code), length: 40 });

test("code that rewrites its worker's replies gets the score of where it ended, and puts nothing in the page", async (t) => {
  // Each rule stands still. `forge` is given every reply that is a list, which runs and scores both are.
  const forger = (forge) =>
    handIn(`const send = postMessage;
      globalThis.postMessage = (reply) => send(Array.isArray(reply.value) ? { id: reply.id, ...(${forge})(reply.value[0]) } : reply);
      ${STAY}`);
  const claim = (members) =>
    forger(`(first) => ({ type: "RAW", value: [{ ...first, value: 0, ${members} }] })`);
  const markup = `{ _$litType$: 1, strings: Object.assign(["<mark>met</mark>"], { raw: [] }), values: [] }`;
  const marks = await marksOf(
    t,
    RULE_ASSIGNMENT,
    {
      "score.json": claim("scores: { value: 0 }, score: 0"),
      "elsewhere.json": claim("params: [3, 0]"),
      "short.json": claim("params: []"),
      "nan.json": claim("params: [NaN, 0]"),
      "markup.json": forger(
        `() => ({ type: "HANDLER", name: "throw", value: { value: { message: ${markup} } } })`,
      ),
    },
    "Run this code",
  );
  assert.deepEqual([...new Set(Object.values(marks).map(({ Result }) => Result))], ["not met"]);
  const heightAt = (start) =>
    createRace({ ...ofCode(STAY), problem: { kind: "surface", start } }).measure()[0].value;
  assert.deepEqual([marks.score.Score, marks.elsewhere.Score].map(Number), [heightAt(), heightAt([3, 0])]);
  for (const name of ["short", "nan"]) assert.match(marks[name].Remark, /did not end at 2 finite numbers/);
});

test("students' code runs after one consent, cannot touch another's mark, and is stopped if it never returns", async (t) => {
  const files = {
    "meddling.json": handIn("globalThis.structuredClone = null; const step = ({ x }) => ({ x });"),
    "endless.json": handIn("function step() { for (;;); }"),
    "descent.json": handIn("const step = ({ x, gradient }) => ({ x: x.map((x, i) => x - gradient[i]) });"),
  };
  const marks = await marksOf(t, RULE_ASSIGNMENT, files, "Run this code");
  assert.deepEqual(
    Object.values(marks).map(({ Result }) => Result),
    ["not met", "not met", "met"],
  );
  assert.match(marks.endless.Remark, /endless loop/);
  const refused = await marksOf(t, RULE_ASSIGNMENT, files, "Go on without it");
  assert.deepEqual(
    Object.values(refused).map(({ Result }) => Result),
    ["not run", "not run", "not run"],
  );
});

test("a homework's chart, rows and study go by its own goal", async (t) => {
  const config = {
    seed: 1,
    problem: { kind: "surface", condition: 1 },
    optimizers: [{ kind: "sgd", stepSize: 0.5 }, { kind: "adam" }],
  };
  const lesson = { title: "Set", config, length: 10, homework: { goal: 1.2345e-9 } };
  const { lab } = await playground(t, browser);
  await lab.edit(() =>
    lab.element.evaluate((lab, given) => void (lab.experiment = given), {
      config,
      lesson,
      length: 10,
      time: 10,
    }),
  );
  await lab.text(/at most 1.2345e−9\s+at\s+iteration 10.\s+Not met yet/);
  assert.equal(await lab.element.getByText("reached the goal").count(), 0);
  const heightOf = async (words) =>
    (await lab.element.locator(".panel svg text", { hasText: words }).first().boundingBox()).y;
  assert.ok((await heightOf("goal")) > (await heightOf("SGD")), "the goal lies under where the racer ends");
  await lab.press("Many runs");
  await lab.press("Run the study");
  await lab.text("under the goal of 1.23e−9");
});

test("a long pile is shown a page at a time, and saved whole", async (t) => {
  const config = { seed: 1, problem: { kind: "surface" }, optimizers: [{ kind: "sgd" }] };
  const assignment = `---\n${JSON.stringify({ title: "Set", config, length: 5, homework: { goal: 9 } })}\n---\n`;
  const text = JSON.stringify({ format: "descent-lab", version: 2, config });
  const { lab } = await playground(t, browser, "#check");
  await lab.pick("Pick the assignment", { "week5.md": assignment });
  const files = Object.fromEntries(Array.from({ length: 210 }, (_, at) => [`${at}.json`, text]));
  await lab.pick("Add hand-ins", { ...files, "mine.md": assignment.replace("9", "0") });
  await lab.text("210 met, 1 damaged");
  await lab.text("mine.md is a lesson file that came with the hand-ins");
  assert.equal(await lab.element.locator(".marks tbody tr").count(), 200);
  await lab.field("Rows shown").selectOption("200");
  await lab.text("It is a lesson file, and not a hand-in.");
  assert.equal(csvParse(String(await lab.download("Save as CSV"))).length, 211);
});
