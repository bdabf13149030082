// Homework that is not plain sailing. Each case gets one mark from the student's banner and from the checker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { writeFile } from "../../www/formats/file.js";
import { markFile } from "../../www/labs/check/checking.js";
import { addFiles, submissionsOf, setAssignment } from "../../www/labs/check/submissions.js";
import { applySetUp, raceDraft, removeRacer, setDraft } from "../../www/ui/state/document.js";
import { editLesson, lessonOfDraft } from "../../www/ui/state/lesson-draft.js";
import { Marker } from "../../www/ui/state/marker.js";
import { bannerOf, openApp } from "../support/app.js";

await init();

/** The mark of the open homework, which the banner and the checker must agree on. */
async function markOf(app, time) {
  const banner = await bannerOf(app, time);
  const marker = new Marker(app.lesson);
  await marker.prepare();
  const mark = await markFile(marker, new File([writeFile(app.whole)], "a.json"), { mayRunCode: true });
  marker.close();
  for (const key of ["result", "score", "remark"]) assert.equal(mark[key], banner[key], key);
  return mark;
}

/** On this round bowl from (2, 0), the height after t steps of η is 2(1 − η)²ᵗ. */
const bowl = (optimizers, more) => ({
  title: "Set",
  config: { seed: 1, problem: { kind: "surface", condition: 1, start: [2, 0] }, optimizers },
  length: 4,
  homework: { goal: 0.01 },
  ...more,
});
const sgd = (label, stepSize) => ({ kind: "sgd", label, stepSize });
const STAY = "const step = ({ x }) => ({ x });";

async function write(app, code, racer = 0) {
  await app.edit(setDraft(racer, code));
  assert.ok(await app.edit(raceDraft(racer), { isAllowed: true }), app.store.refusal);
}

test("a run that is stepped past its budget is marked at the budget", async (t) => {
  const app = await openApp(t, bowl([sgd("A", 0.25)]));
  await app.runner.step(30);
  const { result, score } = await markOf(app, 30);
  assert.deepEqual([result, score], ["not met", 2 * 0.75 ** 8]);
});

test("code that meets the goal and then throws has not met it", async (t) => {
  const app = await openApp(t, bowl([{ kind: "custom", code: STAY }], { controls: ["code"] }));
  await write(app, "function step({ t }) { if (t > 2) throw new Error('Late'); return { x: [0, 0] }; }");
  const { result, remark } = await markOf(app);
  assert.equal(result, "not met");
  assert.match(remark, /Its code failed.*Late/);
});

test("the judged racer is followed by its name through set-ups, and one that lacks it is no breach", async (t) => {
  const [slow, quick, other] = [sgd("Slow", 0.25), sgd("Quick", 0.5), sgd("Other", 1)];
  const setups = [
    { label: "Without the first", optimizers: [quick, other] },
    { label: "Without it", optimizers: [slow, other] },
    { label: "Alone", optimizers: [slow] },
    { label: "Another in its place", optimizers: [slow, sgd("New", 0.75)] },
  ];
  const lesson = bowl([slow, quick, other], { setups, homework: { goal: 0.01, racer: 2 } });
  const app = await openApp(t, lesson);
  const marks = [];
  for (const setUp of setups) {
    await app.edit(applySetUp(lesson, setUp), { isAllowed: true });
    const { result, score, remark, breaches } = await markOf(app);
    marks.push([result, score ?? remark, ...breaches]);
  }
  const lacking = ["not met", "This set-up lacks Quick, the racer that is judged."];
  assert.deepEqual(marks, [["met", 2 * 0.5 ** 8], lacking, lacking, ["met", 2 * 0.25 ** 8]]);
});

test("a set-up's own code is raced, and a student's follows them to any set-up without a breach", async (t) => {
  const jump = "const step = () => ({ x: [0, 0] });";
  const setups = [
    { label: "Jump", optimizers: [{ kind: "custom", code: jump }] },
    { label: "No code", optimizers: [sgd("A", 1)] },
  ];
  const lesson = bowl([{ kind: "custom", code: STAY }], { setups, controls: ["code"] });
  const app = await openApp(t, lesson);
  const go = (setUp) => app.edit(applySetUp(lesson, setUp), { isAllowed: true });
  await go(setups[0]);
  assert.equal(app.experiment.config.optimizers[0].code, jump);
  await write(app, `${STAY} // mine`);
  await go(setups[1]);
  assert.deepEqual((await markOf(app)).breaches, []);
  await go();
  assert.equal(app.experiment.config.optimizers[0].code, `${STAY} // mine`);
});

test("an allowed edit that resets another setting is no breach, even once it is taken back", async (t) => {
  const app = await openApp(t, bowl([sgd("A", 0.5)], { controls: ["shape"] }));
  for (const shape of ["saddle", "valley"]) assert.ok(await app.set({ shape }));
  assert.deepEqual((await markOf(app)).breaches, []);
});

test("a CRF's loss is that of every racer, though the homework has each racer's written out", async (t) => {
  const problem = { kind: "crf", width: 8, height: 8, imageCount: 5 };
  const written = createRace({ seed: 1, problem, optimizers: [{ kind: "sgd", stepSize: 0.01 }] });
  const lesson = {
    title: "Set",
    config: written.config,
    length: 20,
    controls: ["loss"],
    homework: { goal: 0 },
  };
  const app = await openApp(t, lesson);
  await app.set({ loss: "pseudo" });
  const chosen = createRace({
    seed: 1,
    problem: { ...problem, loss: "pseudo" },
    optimizers: [{ kind: "sgd", stepSize: 0.01 }],
  });
  for (const race of [written, chosen]) race.advanceTo(20);
  const { score, breaches } = await markOf(app);
  assert.deepEqual([score, breaches], [chosen.measure()[0].nll, []]);
  assert.notEqual(score, written.measure()[0].nll);
});

test("removing a racer never makes the homework that is being written judge another", async (t) => {
  const app = await openApp(t, "valley");
  await app.edit(
    editLesson({ controls: ["stepSize@1", "stepSize@3:0..2"], homework: { goal: 1, racer: 2 } }),
  );
  assert.equal(await app.edit(removeRacer(1)), false);
  assert.ok(await app.edit(removeRacer(0)));
  const { config, homework, controls } = lessonOfDraft(app);
  assert.deepEqual([config.optimizers[homework.racer - 1].kind, controls], ["momentum", ["stepSize@2:0..2"]]);
});

test("nor the goal of an assignment, whose solution follows its racer too", async (t) => {
  const app = await openApp(t, "valley");
  const goal = { kind: "goal", goal: 1, racer: 2, solution: { "stepSize@2": 0.5, angle: 10 } };
  await app.edit(editLesson({ assignment: { parts: [{ kind: "words" }, goal] } }));
  assert.equal(await app.edit(removeRacer(1)), false);
  assert.ok(await app.edit(removeRacer(0)));
  assert.deepEqual(lessonOfDraft(app).assignment.parts, [
    { kind: "words" },
    { ...goal, racer: 1, solution: { "stepSize@1": 0.5, angle: 10 } },
  ]);
});

test("a lesson file among the hand-ins never replaces the assignment unasked", async () => {
  const [set, forged, work] = ["week5.md", "mine.md", "a.json"].map((name) => new File([name], name));
  const names = (document) => [
    submissionsOf(document).assignment?.name,
    submissionsOf(document).handIns.map(({ name }) => name),
  ];
  const later = await addFiles([forged, work])(await addFiles([set])({ kept: {} }));
  assert.deepEqual(names(later), ["week5.md", ["mine.md", "a.json"]]);
  const together = await addFiles([forged, set, work])({ kept: {} });
  assert.deepEqual(names(together), [undefined, ["mine.md", "week5.md", "a.json"]]);
  assert.deepEqual(names(setAssignment(set)(together)), names(later));
});
