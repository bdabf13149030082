// Each kind of host plays a lesson to the same end; and the examples work.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createRace, init } from "../../dist/index.js";
import { PLAYGROUND, launch, open, serve } from "../support/browser.js";
import { eventually, labIn } from "../support/lab.js";
import { COURSE } from "../support/lessons.js";

await init();
const race = createRace(COURSE.find("valley").config);
race.step(200);
const END = race.runs.map(({ params }) => params);

const library = await serve();
const HEAD = '<!doctype html><link rel="icon" href="data:,">';
const ELEMENT = `${HEAD}<script src="${library}/dist/descent-lab.js"></script><descent-lab lesson="valley"></descent-lab>`;
const frame = (
  attributes,
) => `${HEAD}<script>addEventListener("message", ({ data }) => (window.told ??= []).push(data))</script>
  <iframe src="${library}/dist/index.html#lesson=valley" width="1200" height="700" ${attributes}></iframe>`;
const origin = await serve({
  "/script": ELEMENT,
  "/iframe": frame(""),
  "/sandbox": frame('sandbox="allow-scripts"'),
  "/no-workers": {
    body: ELEMENT,
    headers: {
      "content-security-policy": `default-src 'none'; img-src data:; script-src ${library} 'wasm-unsafe-eval'`,
    },
  },
  "/no-wasm": { body: ELEMENT, headers: { "content-security-policy": `script-src ${library}` } },
});
const browser = await launch();

async function visit(t, path) {
  const page = await open(t, browser, origin + path);
  return { page, lab: await labIn(/iframe|sandbox/.test(path) ? page.frameLocator("iframe") : page) };
}

for (const path of ["/script", "/iframe", "/sandbox", "/no-workers"]) {
  test(`${path} plays a lesson, runs a study and aligns a pair`, async (t) => {
    const { page, lab } = await visit(t, path);
    await lab.openWorkbench();
    assert.deepEqual(
      (await lab.playToEnd()).runs.map(({ params }) => params),
      END,
    );
    for (const name of ["Many runs", "Run the study"]) await lab.press(name);
    await lab.element.getByText("50 of 50 done").waitFor();
    for (const name of ["Align my images", "Satellite bands"]) await lab.press(name);
    await lab.element.getByText("with confidence").waitFor();
    const problems = page.problems.filter((problem) => path !== "/no-workers" || !/worker/.test(problem));
    assert.deepEqual([problems, page.workers().length > 0], [[], path !== "/no-workers"]);
  });
}

test("a host that forbids WebAssembly gets a plain message", async (t) => {
  const page = await open(t, browser, `${origin}/no-wasm`);
  await page.getByText(/forbids WebAssembly.*wasm-unsafe-eval/).waitFor();
});

test("a frame tells its height, pauses when its slide is left, and shows what it may not copy or save", async (t) => {
  const { page, lab } = await visit(t, "/sandbox");
  await lab.openWorkbench();
  await eventually(async () => {
    const height = Math.ceil(await lab.element.evaluate((lab) => lab.getBoundingClientRect().height));
    assert.equal(
      await page.evaluate(() => window.told.findLast(({ subject }) => subject === "lti.frameResize").height),
      height,
    );
  });

  // The clock starts slowly, so at this speed the first step would take seconds to come.
  await lab.step(50);
  await lab.field("Speed").selectOption("0.1");
  await lab.until("progress", () => lab.press("Play"));
  await page.evaluate(() => window.frames[0].postMessage("slide:stop", "*"));
  await lab.button("Play").waitFor();
  assert.ok((await lab.iteration()) < 200);

  const shown = (pattern) =>
    eventually(async () => assert.match(await lab.field("To copy by hand").inputValue(), pattern));
  for (const name of ["Share", "Copy link"]) await lab.press(name);
  await shown(/index.html#config=3\./);
  await lab.press("Standings as CSV");
  await shown(/^racer,status/);
  await lab.press("Plot as PNG");
  await lab.element.getByAltText(/to copy or save by hand/).waitFor();
});

test("the course page's question reacts to the finish", async (t) => {
  const page = await open(t, browser, `${library}/examples/course.html`);
  await page.getByRole("radio", { name: "SGD" }).check();
  await page.locator("#race").scrollIntoViewIfNeeded();
  const { runs } = await (await labIn(page, "#race")).playToEnd();
  const isRight = runs[0].scores.mismatch < runs[1].scores.mismatch;
  assert.match(
    await page.locator("#answer").textContent(),
    isRight ? /^Right\. SGD/ : /^Not this time\. Adam/,
  );
  assert.deepEqual(page.problems, []);
});

test("in the reveal.js deck, a chart is right under scaling, and leaving a slide stops its race", async (t) => {
  const page = await open(t, browser, `${library}/examples/slides.html`, {
    viewport: { width: 900, height: 600 },
  });
  // A slide moves while it comes in, and a frame is there before its page is. So each is waited for.
  const turn = async () => {
    await page.evaluate(() => window.Reveal.next());
    await page.evaluate(() => Promise.allSettled(document.getAnimations().map(({ finished }) => finished)));
  };
  await page.waitForFunction(() => window.Reveal?.isReady());
  await turn();
  const element = await labIn(page);
  const { iteration } = await element.until("progress", () => element.element.locator(".crosshair").click());
  assert.ok(Math.abs(iteration - 100) <= 1);
  await element.field("Timeline").press("ArrowRight");
  assert.equal(await page.evaluate(() => window.Reveal.getIndices().h), 1);

  await turn();
  const framed = await labIn(page.frameLocator("iframe"));
  await framed.openWorkbench();
  await framed.step(100);
  await framed.field("Speed").selectOption("0.1");
  await framed.until("progress", () => framed.press("Play"));
  await turn();
  await framed.element.locator(".transport .primary", { hasText: "Play" }).waitFor({ state: "attached" });
  assert.ok((await framed.iteration()) < 1000);
  assert.deepEqual(page.problems, []);
});

test("the one-file page starts under a policy with a nonce, and under one that forbids workers", async (t) => {
  const body = readFileSync(new URL(PLAYGROUND), "utf8").replace(/^\s*<script/gm, '<script nonce="abc"');
  const under = (workers) => ({
    body,
    headers: {
      "content-security-policy": `script-src 'nonce-abc' 'wasm-unsafe-eval'; worker-src ${workers}`,
    },
  });
  const origin = await serve({ "/1": under("blob:"), "/0": under("'none'") });
  for (const workers of [1, 0]) {
    const page = await open(t, browser, `${origin}/${workers}`);
    const lab = await labIn(page);
    await lab.step(3);
    assert.equal(await lab.element.evaluate((lab) => lab.iteration), 3);
    await eventually(() => assert.equal(page.workers().length, workers));
  }
});

test("a host page in an older encoding shows the quotation marks, dots and Greek as they were written", async (t) => {
  const script = readFileSync(new URL("../../dist/descent-lab.js", import.meta.url));
  const origin = await serve({
    "/lab.js": { body: script, headers: { "content-type": "text/javascript" } },
    "/page": {
      body: `${HEAD}<script src="/lab.js"></script><descent-lab lesson="grab"></descent-lab>`,
      headers: { "content-type": "text/html; charset=windows-1252" },
    },
  });
  const lab = await labIn(await open(t, browser, `${origin}/page`));
  await lab.text("“Efficiency analysis of");
  await lab.openWorkbench();
  await lab.element.getByText("step η", { exact: true }).first().waitFor();
});
