// An instructor writes a lesson in the builder, and each of its outputs gives it back.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, open, serve } from "../support/browser.js";
import { eventually, labIn, playground, reloaded } from "../support/lab.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const { version } = JSON.parse(read("package.json"));
const TITLE = `"Quotes", 'apostrophes' & </script><img src=x> <!-- é`;
const HEAD = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">';

const pages = {
  "/lab/": read("dist/index.html"),
  [`/lab/v${version}/widget.js`]: {
    body: read("dist/widget.js"),
    headers: { "content-type": "text/javascript" },
  },
  [`/lab/v${version}/index.html`]: read("dist/index.html"),
  [`/lab/v${version}/descent-lab.js`]: {
    body: read("dist/descent-lab.js"),
    headers: { "content-type": "text/javascript" },
  },
};
const origin = await serve(pages);
const browser = await launch();

async function openBuilder(t) {
  const page = await open(t, browser, `${origin}/lab/#lesson=valley`);
  const lab = await labIn(page);
  await lab.openWorkbench();
  for (const name of ["Share", "Write and embed…"]) await lab.press(name);
  const preview = lab.element.locator(".preview");
  // The preview has controls of the same names.
  const own = (name) => lab.element.locator(".builder > .stack").first().getByLabel(name, { exact: true });
  const copied = async (name, start) => {
    await lab.press(`Copy ${name}`);
    return eventually(async () => {
      const snippet = await lab.field("To copy by hand").inputValue();
      assert.ok(snippet.startsWith(start));
      return snippet;
    });
  };
  return { page, lab, preview, own, copied };
}

test("every output holds the whole sequence", async (t) => {
  const { lab, preview, own, copied } = await openBuilder(t);
  await lab.press("Edit SGD");
  await lab.edit(() => lab.type("Name of SGD", TITLE));
  await lab.step(10);
  await lab.edit(() => lab.type("Step size of Momentum", 0.05));
  const [config, { runs }] = [await lab.config(), await lab.until("finish", () => lab.step(190))];

  await own("Title").fill(TITLE);
  await own("Question").fill(String.raw`Is $\eta = 1$ *safe*?`);
  await own("Hidden answer").fill("It is.");
  await lab.press("Add the race below as a set-up");
  await lab.edit(() =>
    lab.element
      .locator(".settings")
      .getByLabel("Angle", { exact: true })
      .fill("45")
      .then(() => lab.element.press("Enter")),
  );
  await lab.press("Add the race below as a set-up");
  await own("Set-up 2").fill("Turned");
  await own("Angle").uncheck();
  await preview.getByRole("button", { name: "Turned" }).waitFor();
  const file = await lab.download("Save lesson file");
  await lab.press("Keep it, and write a next lesson");
  await own("Title").fill("Second");
  assert.equal(String(await lab.download(`Save file of ${TITLE}`)), String(file));
  await preview.getByText("1 of 2").waitFor();

  await lab.text("Students cannot reach this address");
  for (const [name, start] of [
    ["iframe", "<iframe"],
    ["element", "<script"],
  ]) {
    const snippet = await copied(name, start);
    assert.ok(snippet.includes(`${origin}/lab/v${version}/`), "it pins the version");
    pages[`/${name}`] = `${HEAD}<div style="width: 800px">${snippet}</div>`;
  }
  // MyST imports the directive's module, and gives it the directive's JSON as a model that cannot be saved.
  const [, module, json] = (await copied("for MyST", "```")).match(/^```\{anywidget\} (.*?)\n(.*)\n```$/s);
  pages["/myst"] = `${HEAD}<main></main><script type="module">import widget from "${module}";
    const model = ${json.replaceAll("<", "\\u003c")}, el = document.querySelector("main");
    widget.render({ model: { get: (key) => model[key] }, el });</script>`;
  const folder = mkdtempSync(join(tmpdir(), "descent-lab-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "lab.html"), await lab.download("Download page"));

  const check = async (student) => {
    assert.deepEqual(await student.config(), config);
    assert.equal(await student.element.locator(".brief h2").textContent(), TITLE);
    assert.equal(await student.element.locator(".question math").textContent(), "η=1");
    assert.equal(await student.field("Angle, slider").count(), 0);
    assert.deepEqual((await student.playToEnd()).runs, runs);
    assert.equal((await student.edit(() => student.press("Turned"))).config.problem.angle, 45);
  };
  for (const url of [
    `${origin}/iframe`,
    `${origin}/element`,
    `${origin}/myst`,
    pathToFileURL(join(folder, "lab.html")).href,
  ]) {
    const page = await open(t, browser, url, { offline: url.startsWith("file") });
    const student = await labIn(url.endsWith("iframe") ? page.frameLocator("iframe") : page);
    assert.equal(await student.button("Share").count(), 0);
    const isInSight = () =>
      student.element
        .locator(".transport")
        .evaluate((row) => row.getBoundingClientRect().bottom <= innerHeight);
    if (url.endsWith("iframe"))
      assert.ok(await isInSight(), "the frame is tall enough in a column of 800 pixels");
    await check(student);
    await student.edit(() => student.press("Next lesson"));
    await student.element.getByRole("heading", { name: "Second" }).waitFor();
    assert.deepEqual(page.problems, []);
  }
  const { lab: reader } = await playground(t, browser);
  await reader.press("Share");
  await reader.edit(() => reader.pick("Open experiment", { [file.name]: file }));
  await check(reader);
});

test("what is written outlasts a change of lesson and a reload, and typing keeps the focus", async (t) => {
  const { page, lab, own, preview } = await openBuilder(t);
  await lab.field("Rule of a new racer").selectOption("custom");
  await lab.edit(() => lab.press("Add racer"));
  await lab.press("Start from “A long valley”");
  await own("Title").click();
  await page.keyboard.press("End");
  await page.keyboard.type(", again");
  await preview.getByRole("heading", { name: "A long valley, again" }).waitFor({ state: "attached" });
  await page.keyboard.type("!");
  await lab.openLesson("The step size");
  for (const name of ["Teach", "Write and embed…"]) await lab.press(name);
  await eventually(async () => assert.equal(await own("Title").inputValue(), "A long valley, again!"));
  const again = await reloaded(page);
  for (const name of ["Share", "Write and embed…"]) await again.press(name);
  assert.match(await own("Explanation").inputValue(), /heavy-ball method/);
});

test("a folder is taken as it is typed, and editing the racers brings their rows", async (t) => {
  const { lab, own, copied, preview } = await openBuilder(t);
  await lab.field("Folder that serves this version").fill("https://uni.edu/lab/index.html");
  assert.match(await copied("element", "<script"), /src="https:\/\/uni.edu\/lab\/descent-lab.js"/);
  await lab.press("As the workbench");
  await own("Racers").uncheck();
  await eventually(async () => assert.equal(await own("Editing the racers").isChecked(), false));
  await own("Editing the racers").check();
  await preview.getByRole("button", { name: "Add racer" }).waitFor();
});

test("a lesson's text stays text, and plain text keeps its dollars and stars", async (t) => {
  const text = String.raw`<b>raw</b> <img src="http://127.0.0.1:9/a"> ![a](http://127.0.0.1:9/b) [run](javascript:alert(1))
$\href{javascript:alert(1)}{x}$ $\includegraphics{http://127.0.0.1:9/c}$ $\frac{1$`;
  const config = { problem: { kind: "surface" }, optimizers: [{ kind: "sgd" }] };
  const { lab } = await playground(t, browser);
  const show = (experiment) =>
    lab.edit(() => lab.element.evaluate((lab, given) => void (lab.experiment = given), experiment));
  await show({ config, lesson: { title: "Mine", config, text } });
  const prose = lab.element.locator(".prose");
  assert.match(await prose.textContent(), /^<b>raw<\/b> <img src=.*\\frac\{1 \(/s);
  assert.equal(await prose.locator("b, img, mglyph, [href^=javascript]").count(), 0);
  await show({ config, heading: "$5 *or* $6", text: "It costs $5 *or* $6." });
  assert.equal(await lab.element.locator(".brief").innerText(), "$5 *or* $6\n\nIt costs $5 *or* $6.");
});

test("text that is pasted with a picture of itself, as from a word processor, stays in its box", async (t) => {
  const { own } = await openBuilder(t);
  const isLeftToTheBox = await own("Explanation").evaluate((box) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "Some words");
    clipboardData.items.add(new File(["x"], "image.png"));
    const options = { bubbles: true, cancelable: true, composed: true, clipboardData };
    return box.dispatchEvent(new ClipboardEvent("paste", options));
  });
  assert.ok(isLeftToTheBox);
});
