// Marking assignments: right work in several styles earns its points, and near misses and edits do not.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { checkRule } from "../../dist/index.js";
import { forStudent } from "../../www/formats/assignment.js";
import { readLessonFile } from "../../www/formats/file.js";
import { gradeFile } from "../../www/labs/check/checking.js";
import { Grader } from "../../www/ui/state/grader.js";
import { forLink } from "../../www/formats/link.js";
import { checkLesson } from "../../www/formats/lesson.js";
import { givenKey, gradebook, studentOf, totalOf } from "../../www/labs/check/gradebook.js";
import { ASSIGNMENT, NEAR_MISSES, RIGHT } from "../support/coursework.js";
import "../support/lessons.js";

const SEEDS = Array.from({ length: 25 }, (_, seed) => seed);

test("equivalent textbook forms of a rule pass", () => {
  for (const [kind, forms] of Object.entries(RIGHT))
    for (const [form, code] of forms.entries())
      for (const seed of SEEDS) {
        const { correct, message } = checkRule(code, { kind }, { seed });
        assert.ok(correct, `${kind}, form ${form}, seed ${seed}: ${message}`);
      }
});

test("near misses and known answers fail", () => {
  for (const [kind, forms] of Object.entries(NEAR_MISSES))
    for (const [form, code] of forms.entries())
      for (const seed of SEEDS)
        assert.ok(!checkRule(code, { kind }, { seed }).correct, `${kind}, miss ${form}, seed ${seed}`);
});

test("a failure names the first step and number that differ, and gives both paths", () => {
  // Heavy-ball momentum and Nesterov's method make the same first step.
  const { message, departure } = checkRule(RIGHT.momentum[0], { kind: "nesterov" }, { seed: 1 });
  assert.match(message, /^On a problem with 1 parameter, step 2 takes x\[0\] from .* but should take it to/);
  assert.deepEqual(departure.path.slice(0, 2), departure.expected.slice(0, 2));
  assert.match(
    checkRule(NEAR_MISSES.momentum[0], { kind: "momentum" }).message,
    /Your move is 0.100 times as long/,
  );
  assert.match(
    checkRule("function step({ x }) {\n nothing(); }", { kind: "sgd" }).message,
    /step 1 failed: line 2/,
  );
  assert.throws(() => checkRule(RIGHT.adam[0], { kind: "adam", beta: 1 }), /the reference\.beta/);
});

test("a reference's own settings count, and so does a reference in code", () => {
  assert.ok(!checkRule(RIGHT.adam[0], { kind: "adam", beta1: 0.8 }).correct);
  for (const reference of [
    { kind: "adam", stepSize: 1e-3 },
    { kind: "adam", stepSize: 30, schedule: { kind: "inverse", after: 5 } },
  ])
    assert.ok(checkRule(RIGHT.adam[1], reference, { seed: 1 }).correct);
  assert.ok(checkRule(RIGHT.adam[1], { kind: "custom", code: RIGHT.adam[0] }, { seed: 1 }).correct);
});

test("an id decides a student's numbers, for good and however it is typed", () => {
  const conditionOf = (id) => forStudent(checkLesson(ASSIGNMENT), id).config.problem.condition;
  assert.equal(conditionOf(" S 1001"), conditionOf("s1001"));
  const all = Array.from({ length: 400 }, (_, index) => conditionOf(`s${1000 + index}`));
  assert.ok(new Set(all).size > 150 && Math.min(...all) >= 3 && Math.max(...all) <= 5);
  assert.match(
    forStudent(ASSIGNMENT, "s1001").assignment.parts[5].question,
    new RegExp(`of ${conditionOf("s1001")}\\?`),
  );
});

test("a hand-in of format 3 keeps its numbers and its marks", async (t) => {
  const fixture = (name) =>
    new File([readFileSync(new URL(`../fixtures/format-3/${name}`, import.meta.url))], name);
  const lesson = await readLessonFile(fixture("assignment.md"));
  const grader = new Grader(lesson);
  t.after(() => grader.close());
  const { parts } = await gradeFile({ grader, lesson, find: (own) => own }, fixture("hand-in.json"), {
    mayRunCode: true,
  });
  assert.deepEqual(
    parts.map(({ correct }) => correct),
    [true, true, true, true, true, true, true, undefined],
  );
});

test("a link holds no solution", () => {
  const { carried } = forLink({ config: ASSIGNMENT.config, lesson: ASSIGNMENT }, false);
  assert.doesNotMatch(JSON.stringify(carried), /SECRET|"answer"|"solution"/);
});

test("points that were given to one answer go to no other student's, nor to another week's", () => {
  const lesson = { assignment: { parts: [{ kind: "words", points: 2 }] } };
  const mark = { file: "hand-in.json", name: "Ann", title: "Week 5", answers: ["Yes"], parts: [{}] };
  const given = { [givenKey(mark, 0)]: 2 };
  const totals = [mark, { ...mark, name: "Bo" }, { ...mark, title: "Week 6" }].map((one) =>
    totalOf(lesson, one, given),
  );
  assert.deepEqual(totals, [2, undefined, undefined]);
});

test("a gradebook has one row for each student, and no grade where one is still to be given", () => {
  const lesson = {
    title: "=Week 5",
    assignment: { parts: [{ kind: "number", points: 3 }, { kind: "words" }] },
  };
  const mark = (file, ...right) => ({
    file,
    student: studentOf(file),
    result: right.length > 0 ? "marked" : "damaged",
    parts: right.length > 0 ? right.map((correct) => ({ correct, message: "<b>" })) : undefined,
  });
  const marks = [
    mark("leeann_101_555_notes.pdf"),
    mark("leeann_101_556_week_5_1.json", true, false),
    mark("kimbo_LATE_102_557_a.json", false, undefined),
    mark("Week 5/Zoë O'Neil_77_assignsubmission_file_/a.json", true, false),
    mark("Al B_78_assignsubmission_file/x_1_2_b.json", false, false),
  ];
  const grades = (platform, columns) =>
    gradebook(platform, lesson, marks, {}).map((row) => columns.map((at) => row[at]));
  assert.deepEqual(grades("Canvas", [0, 1, 5]).slice(1), [
    ["Points Possible", "", 4],
    ["leeann", "101", 3],
    ["kimbo", "102", undefined],
  ]);
  assert.deepEqual(grades("Moodle", [0, 1, 2]).slice(1), [
    ["Participant 77", "Zoë O'Neil", 3],
    ["Participant 78", "Al B", 0],
  ]);
  assert.doesNotMatch(grades("Moodle", [5])[1][0], /<b>/);
});
