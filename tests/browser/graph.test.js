// Drawing a graphical model, questioning it, opening files, and sharing it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseFragment, readLink } from "../../www/formats/link.js";
import { launch } from "../support/browser.js";
import { eventually, playground, reloaded } from "../support/lab.js";

const browser = await launch();
const problemOf = async (lab) => (await lab.config()).problem;
const card = (lab, name) =>
  lab.element.locator(".variable").and(lab.element.getByRole("group", { name, exact: true }));
const state = (lab, node, name) => card(lab, node).getByRole("button", { name: new RegExp(`^${name} `) });
const shows = (lab, node, percent) =>
  eventually(async () =>
    assert.equal(await state(lab, node, "yes").getAttribute("title"), `${node} = yes: ${percent}`),
  );
const open = (lab, name, text) =>
  lab.element
    .locator(".toolbar input[type=file]")
    .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

async function enter(lab, label, text) {
  const box = lab.element.getByLabel(label, { exact: true }).and(lab.element.locator("input"));
  await box.fill(text);
  await box.press("Enter");
}

async function join(page, lab, from, to) {
  await card(lab, from).locator(".handle").hover();
  await page.mouse.down();
  const { x, y, width, height } = await card(lab, to).boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2, { steps: 4 });
  await page.mouse.up();
}

// The numbers are those of Pearl's alarm, for which Bayes' rule by hand gives 37% and 0.3%.
test("the burglar alarm is drawn, one cause explains the other away, and a link carries it", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=explaining-away");
  await lab.element.getByRole("combobox", { name: "Graph" }).selectOption("newDirected");
  await card(lab, "A").waitFor();
  for (const [name, chance] of [["Burglary", "0.1%"], ["Earthquake", "1/500"], ["Alarm"]]) {
    await enter(lab, "Name", name);
    await card(lab, name).waitFor();
    if (!chance) break;
    await enter(lab, `${name} = yes`, chance);
    await lab.press("Add a node");
    await eventually(async () =>
      assert.equal(await lab.element.getByRole("textbox", { name: "Name", exact: true }).inputValue(), "A"),
    );
  }
  await join(page, lab, "Burglary", "Alarm");
  await lab.text("P(Alarm | Burglary)");
  await lab.element.getByRole("combobox", { name: "Add a parent" }).selectOption({ label: "Earthquake" });
  for (const [given, value] of Object.entries({
    "no, no": "0.001",
    "no, yes": "0,29",
    "yes, no": "0.94",
    "yes, yes": "0.95",
  }))
    await enter(lab, `Alarm = yes, given ${given}`, value);
  await state(lab, "Alarm", "yes").click();
  await shows(lab, "Burglary", "37%");
  await state(lab, "Earthquake", "yes").click();
  await shows(lab, "Burglary", "0.3%");

  await join(page, lab, "Alarm", "Burglary");
  await lab.text(/cycle: Burglary → Alarm → Burglary/);
  await eventually(async () => {
    const { config } = await readLink(parseFragment(new URL(page.url()).hash).value);
    assert.deepEqual(config.problem.evidence, { Alarm: "yes", Earthquake: "yes" });
  });
  await shows((await playground(t, browser, new URL(page.url()).hash)).lab, "Burglary", "0.3%");
  await shows(await reloaded(page), "Burglary", "0.3%");
});

test("a node moves by keyboard and by pointer, and each task keeps its racers", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=explaining-away");
  const place = async () => (await problemOf(lab)).graph.nodes?.[0].at;
  const name = card(lab, "Overslept").getByRole("button", { name: "Overslept", exact: true });
  await name.press("ArrowLeft");
  await eventually(async () => assert.deepEqual(await place(), [-0.25, 0]));
  await name.hover();
  await page.mouse.down();
  const { x, y, width } = await card(lab, "Missed quiz").boundingBox();
  await page.mouse.move(x - width / 2, y + 10, { steps: 4 });
  await page.mouse.up();
  await eventually(async () => assert.equal((await place())[1], 2));

  await lab.press("Best state");
  await eventually(async () => assert.equal((await lab.config()).optimizers[0].kind, "icm"));
  await lab.press("Learn tables");
  await lab.text(/200 samples/);
  await lab.press("Probabilities");
  await eventually(async () => assert.equal((await lab.config()).optimizers[0].label, "Belief propagation"));
  assert.deepEqual((await problemOf(lab)).evidence, { Late: "yes" });
});

test("a BIF file opens, its tables are learned from a CSV, and bad files change nothing", async (t) => {
  const { lab } = await playground(t, browser, "#lesson=sampling");
  const bif = `network n {}
    variable <b> { type discrete [2] { no, yes }; }
    probability (<b>) { table 1, 0; }`;
  await open(lab, "bad.bif", bif.replace("1, 0", "1"));
  await lab.text(/Cannot read bad.bif: line 3/);
  await open(lab, "one.bif", bif);
  await state(lab, "<b>", "yes").click();
  await lab.text(/the tables rule out <b> = yes/);
  await open(lab, "bad.csv", "<b>\nyes\nmaybe\n");
  await lab.text(/line 3 gives "<b>" the state "maybe"/);
  await open(lab, "samples.csv", "<b>\nyes\nyes\nno\nyes\n");
  await lab.press("Use the counted tables");
  await shows(lab, "<b>", "75%");
});
