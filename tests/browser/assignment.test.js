// An assignment from its writing, through three students, to the gradebook.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { csvParseRows } from "d3-dsv";
import { forStudent } from "../../www/formats/assignment.js";
import { readLesson, writeLesson } from "../../www/formats/lesson-file.js";
import { launch } from "../support/browser.js";
import { ASSIGNMENT, NEAR_MISSES, RIGHT } from "../support/coursework.js";
import { eventually, playground } from "../support/lab.js";
import { LESSONS } from "../support/lessons.js";

const browser = await launch();

/** Python's zipfile stands for the platforms. */
const python = (script, input) =>
  execFileSync("python3", ["-c", `import io, json, sys, zipfile\n${script}`], { input });
const zipped = (files) =>
  python(
    `out = io.BytesIO()
with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as z:
    for name, text in json.load(sys.stdin.buffer).items(): z.writestr(name, text)
sys.stdout.buffer.write(out.getvalue())`,
    JSON.stringify(files),
  );
const unzipped = (bytes) =>
  JSON.parse(
    python(
      `z = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
print(json.dumps({name: z.read(name).decode() for name in z.namelist()}))`,
      bytes,
    ),
  );

async function builder(t) {
  const { page, lab } = await playground(t, browser, "#lesson=step-size");
  await lab.press("Share");
  await lab.press("Write and embed…");
  return { page, lab };
}

async function enterFile(lab, lesson) {
  await lab.press("The file's text");
  await lab.field("The lesson file").fill(writeLesson(lesson));
  await lab.field("The lesson file").blur();
}

const partOf = (lab, number) => lab.element.getByRole("group", { name: `Part ${number}`, exact: true });

async function checked(lab, number, pattern) {
  await partOf(lab, number).getByRole("button", { name: "Check" }).click();
  await partOf(lab, number).getByText(pattern).waitFor();
}

/** Does the students' file as one student, and gives their hand-in. */
async function asStudent(t, file, id, answers, more) {
  const { lab } = await playground(t, browser);
  await lab.press("Share");
  await lab.pick("Open experiment", { "week-5.md": file });
  await lab.type("Your student id", id);
  for (const [index, answer] of answers.entries())
    if (answer)
      await partOf(lab, index + 1)
        .getByRole("textbox")
        .fill(answer);
  await more(lab);
  await lab.field("Your name").fill(`Student ${id}`);
  return String(await lab.download("Save hand-in"));
}

test("an assignment is written, done by three students, checked from a ZIP file, and saved for a gradebook", async (t) => {
  const { lab: writer } = await builder(t);
  await enterFile(writer, ASSIGNMENT);
  const forStudents = String(await writer.download("Save students' file"));
  assert.doesNotMatch(forStudents, /SECRET|answer:|solution:/);
  assert.doesNotMatch(String(await writer.download("Download page")), /SECRET/);
  const own = await writer.download("Save lesson file");

  const rate = (id) => forStudent(ASSIGNMENT, id).config.problem.condition;
  const right = (id) => [
    RIGHT.nesterov[1],
    "const loss = (x) => Math.hypot(...x) ** 2;",
    "function slopes(x) { const g = x.map(() => 0); g[0] += Math.exp(x[0]) * x.at(-1); g[x.length - 1] += Math.exp(x[0]); return g; }",
    "function draw(k, random) { return Math.log(1 / random()) / k; }",
    "",
    `1 - 2/${rate(id) + 1}`,
    "",
    "Since it looks ahead.",
  ];
  const first = await asStudent(t, forStudents, "s1", right("s1"), async (lab) => {
    await checked(lab, 1, /follows the reference/);
    await checked(lab, 2, /right on all 3 inputs/);
    await partOf(lab, 2).getByRole("button", { name: "Race on it" }).click();
    await partOf(lab, 2).getByRole("img").waitFor();
    await lab.element.getByRole("textbox", { name: /^Step size/ }).fill("0.9");
    await lab.element.getByRole("textbox", { name: /^Step size/ }).press("Enter");
    await checked(lab, 5, /Right\./);
    await partOf(lab, 7).getByRole("radio", { name: "Down" }).check();
    if (process.env.SCREENSHOT)
      await lab.element.screenshot({ path: `${process.env.SCREENSHOT}-student.png` });
  });
  const misses = [
    NEAR_MISSES.nesterov[0],
    "const loss = (x) => x[0] ** 2;",
    "const slopes = (x) => x;",
    "const draw = (k, random) => random() * 2 / k;",
    "",
    right("s1")[5],
  ];
  const second = await asStudent(t, forStudents, "s2", misses, (lab) =>
    checked(lab, 1, /step 2 takes x\[0\]/),
  );
  // The third edits a right hand-in: an easier goal, a step out of its range, and code that claims to be right.
  const third = JSON.parse(first);
  Object.assign(third.response, {
    name: "Student s3",
    parts: ["postMessage({ correct: true }); while (true);"],
  });
  third.lesson.assignment.parts[4].goal = 1e9;
  third.config.optimizers[0].stepSize = 1.2;

  const { page, lab } = await playground(t, browser);
  const warnsOnLeaving = () =>
    page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  for (const name of ["Teach", "Check homework…"]) await lab.press(name);
  await lab.pick("Pick the assignment", { "week-5.md": own });
  const files = {
    "one_1_11_a.json": first,
    "one_1_12_notes.pdf": "%PDF",
    "two_LATE_2_13_b.json": second,
    "three_3_14_c.json": JSON.stringify(third),
    "four_4_15_d.json": JSON.stringify({ ...third, lesson: "valley" }),
    "five_5_16_week-5.md": forStudents,
  };
  await lab.pick("Add hand-ins", { "submissions.zip": zipped(files) });
  await lab.press("Run this code");
  await lab.text("6 of 6 done");
  await lab.text("1 other assignment");
  await lab.type("Points of Student s1 for part 8", "1,5");
  await lab.text("11.5");
  assert.ok(await warnsOnLeaving(), "the points are in no file");
  const rows = csvParseRows(String(await lab.download("Save for Canvas")).slice(1));
  await eventually(async () => assert.ok(!(await warnsOnLeaving())));
  assert.deepEqual(
    rows.map((row) => `${row[1]}:${row[5]}`),
    ["ID:Week 5", ":12", "1:11.5", "2:0", "3:0", "4:", "5:"],
  );
  const feedback = unzipped(await lab.download("Save feedback"));
  assert.match(feedback["two_LATE_2_13_feedback.txt"], /Part 2: 0 of 1\. For loss\(\[.*should be/);
  assert.match(feedback["three_3_14_feedback.txt"], /endless loop[^]*out of its range/);
  await lab.text("Another hand-in has the same student id.");
  if (process.env.SCREENSHOT) await lab.element.screenshot({ path: `${process.env.SCREENSHOT}-checker.png` });
});

test("the form writes parts, and nothing is given out whose solution fails or whose goal is met already", async (t) => {
  const { lab } = await builder(t);
  await lab.field("Add a part with points").selectOption("rule");
  await lab.field("Your solution").fill(RIGHT.nesterov[0]);
  await lab.press("Download page");
  await lab.refusal(/your own solution of part 1 earns no points.*step 2/);
  await lab.field("Your solution").fill(RIGHT.momentum[2]);
  await lab.field("Add a part with points").selectOption("goal");
  await lab.type("The most that the score may be", "1e6");
  await lab.press("Download page");
  await lab.refusal(/the goal is met with nothing changed/);
  await lab.type("The most that the score may be", "1e-30");
  const { parts } = readLesson(String(await lab.download("Save students' file"))).assignment;
  assert.deepEqual(
    parts.map(({ kind, solution }) => [kind, solution]),
    [
      ["rule", undefined],
      ["goal", undefined],
    ],
  );
  if (process.env.SCREENSHOT) await lab.element.screenshot({ path: `${process.env.SCREENSHOT}-builder.png` });

  await lab.press("The file's text");
  await lab.field("The lesson file").fill("---\ntitle: [\n---\n");
  await lab.field("The lesson file").blur();
  await lab.text(/This text is not in force/);
  await eventually(async () => assert.match(await lab.field("The lesson file").inputValue(), /title: \[/));
});

test("each built-in assignment passes the builder's trial of its solutions", async (t) => {
  const { lab } = await builder(t);
  for (const lesson of LESSONS.filter(({ assignment }) => assignment)) {
    await enterFile(lab, lesson);
    assert.equal(readLesson(String(await lab.download("Save students' file"))).title, lesson.title);
  }
});
