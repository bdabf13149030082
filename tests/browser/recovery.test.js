// Work outlasts a reload, Back and Forward, in its own tab and no other.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, open, serve } from "../support/browser.js";
import { fixture } from "../support/formats.js";
import { PLAYGROUND, eventually, labIn, playground, reloaded, workbench } from "../support/lab.js";

const browser = await launch();
const origin = await serve({
  "/embed":
    '<!doctype html><link rel="icon" href="data:,"><script src="/dist/descent-lab.js"></script><descent-lab lesson="valley" layout="workbench"></descent-lab>',
});
const DRAFT = "const step = ({ x }) => ({ x }); // not yet raced";

/** Opens the saved experiment of format 1, which has own images and code, with images large enough to be kept apart. */
async function openOwnWork(lab) {
  const saved = JSON.parse(fixture("experiment.json"));
  const image = {
    width: 64,
    height: 64,
    data: Array.from({ length: 4096 }, (_, at) => (at === 7 ? null : Math.sin(at / 50) + 1234.5)),
  };
  saved.config.problem.images = { fixed: image, moving: image };
  await lab.press("Share");
  await lab.pick("Open experiment", { "own.json": JSON.stringify({ ...saved, panels: undefined }) });
  await lab.edit(() => lab.press("Run this code"));
  await lab.element.locator(".racers li").nth(1).getByRole("button", { name: /^Edit/ }).click();
  await lab.field("Code").fill(DRAFT);
  await lab.step(12);
}

const isKept = (page) =>
  page.waitForFunction((draft) => Object.values(sessionStorage).some((text) => text.includes(draft)), DRAFT);

test("a reload brings back own images, code, a draft and the time; a new tab gets none of it", async (t) => {
  // It counts all that the profile has stored, so it needs one of its own.
  const { page, lab } = await playground(t, browser, "", {});
  await openOwnWork(lab);
  const config = await lab.config();
  await isKept(page);
  const again = await reloaded(page);
  assert.deepEqual([await again.config(), await again.iteration()], [config, 12]);
  assert.equal(await again.field("Code").inputValue(), DRAFT);

  const [url, next] = [page.url(), await page.context().newPage()];
  await page.close();
  await next.goto(url);
  assert.equal((await (await labIn(next)).config()).problem.images, "portrait");
  const stored = await next.evaluate(async () => {
    const answer = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const records = await answer(
      (await answer(indexedDB.open("descent-lab"))).transaction("parts").objectStore("parts").getAll(),
    );
    return [
      records.length,
      localStorage.length,
      records.some(({ data }) => new TextDecoder().decode(data).includes("1234.5")),
    ];
  });
  assert.deepEqual(stored, [2, 0, false], "what outlives the tab cannot be read");
});

test("Back and Forward go through lessons, links and pages, each as it was left", async (t) => {
  const { page, lab } = await workbench(t, browser, "valley");
  await lab.edit(() => lab.type("Angle", 30));
  await lab.step(7);
  const valley = await lab.config();
  await lab.openLesson("The step size");
  const stepSize = await lab.config();
  await lab.edit(() => page.evaluate((hash) => (location.hash = hash), fixture("link.txt")));
  await lab.text("Week 4");

  assert.deepEqual((await lab.edit(() => page.goBack())).config, stepSize);
  await lab.press("Align my images");
  await eventually(() => assert.match(page.url(), /#align$/));
  await lab.edit(() => page.goBack());
  await lab.text("One rule, three step sizes");
  const again = await reloaded(page);
  assert.deepEqual((await again.edit(() => page.goBack())).config, valley);
  assert.equal(await again.iteration(), 7);
  assert.deepEqual((await again.edit(() => page.goForward())).config, stepSize);
  await again.edit(() => page.goForward());
  await (await reloaded(page)).element.getByRole("heading", { name: "Align my images" }).waitFor();
});

test("work in an embed outlasts a reload of its host", async (t) => {
  const page = await open(t, browser, `${origin}/embed`);
  const lab = await labIn(page);
  await lab.edit(() => lab.type("Angle", 30));
  await lab.step(7);
  const again = await reloaded(page);
  assert.deepEqual([(await again.config()).problem.angle, await again.iteration()], [30, 7]);
});

test("the page warns before work that is in no file is left, whether or not storage is forbidden", async (t) => {
  for (const isForbidden of [true, false]) {
    const page = await open(t, browser, "about:blank");
    if (isForbidden)
      await page.addInitScript(() =>
        Object.defineProperty(window, "sessionStorage", { get: () => JSON.parse("forbidden") }),
      );
    await page.goto(PLAYGROUND);
    const wouldWarn = () =>
      page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
    const lab = await labIn(page);
    assert.equal(await wouldWarn(), false);
    await openOwnWork(lab);
    assert.equal(await wouldWarn(), true);
    await lab.edit(() => lab.press("Race this code"));
    await lab.download("Save experiment");
    assert.equal(await wouldWarn(), false);
    await lab.press("Write and embed…");
    await lab.field("Title").fill("Half done");
    await eventually(async () => assert.equal(await wouldWarn(), true));
    await lab.download("Save lesson file");
    if (!isForbidden) await eventually(async () => assert.equal(await wouldWarn(), false));
    assert.deepEqual(page.problems, []);
  }
});

test("a reload brings back a table that is too large for the tab's own storage, with its missing cells", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=line-fit");
  const rows = Array.from({ length: 12_000 }, (_, row) =>
    Array.from({ length: 8 }, (_, column) => Math.sin(row * (column + 1))).join(),
  );
  await lab.press("Your own data");
  await lab.edit(() =>
    lab.pick("Open a table", { "long.csv": ["a,b,c,d,e,f,g,h", ...rows, ",1,1,1,1,1,1,"].join("\n") }),
  );
  const lastTargets = (lab) => lab.element.evaluate((lab) => lab.config.problem.data.targets.slice(-2));
  const before = await lastTargets(lab);
  assert.equal(before[1], null);
  await page.waitForFunction(() => Object.values(sessionStorage).some((text) => text.includes("long.csv")));
  const again = await reloaded(page);
  assert.deepEqual(await lastTargets(again), before);
  await again.press("Your own data");
  await again.field("Target column").waitFor();
});
