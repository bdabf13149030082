// <descent-lab> in someone else's page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, open, serve } from "../support/browser.js";
import { fixture } from "../support/formats.js";
import { eventually, frames, labIn } from "../support/lab.js";

const SCRIPT = '<!doctype html><link rel="icon" href="data:,"><script src="/dist/descent-lab.js"></script>';
const SMALL = { seed: 1, problem: { kind: "surface" }, optimizers: [{ kind: "sgd" }] };

const origin = await serve({
  "/empty": SCRIPT,
  "/two": `${SCRIPT}<descent-lab id="a" lesson="valley" layout="workbench"></descent-lab><descent-lab id="b" lesson="valley"></descent-lab>`,
  "/ten": SCRIPT + '<descent-lab lesson="race"></descent-lab>'.repeat(10),
  "/styled": `${SCRIPT}<style>html { font-size: 40px } body { margin: 0; direction: rtl; text-transform: uppercase; line-height: 5 }
    * { color: red; letter-spacing: 9px; font-style: italic } button, canvas, div { display: none }</style><descent-lab lesson="valley"></descent-lab>`,
  "/plain": `${SCRIPT}<style>body { margin: 0 }</style><descent-lab lesson="valley"></descent-lab>`,
  "/flex": `${SCRIPT}<div style="display: flex"><descent-lab lesson="valley"></descent-lab></div>
    <div style="display: flex; flex-direction: column; align-items: center"><descent-lab lesson="valley"></descent-lab></div>`,
  "/old-browser": `<script>delete window.WebAssembly</script>${SCRIPT}<descent-lab></descent-lab>`,
  "/format-1": fixture("snippet.html"),
});
const browser = await launch(["--js-flags=--expose-gc", "--enable-precise-memory-info"]);

test("its properties, methods and events are as documented", async (t) => {
  const page = await open(t, browser, `${origin}/empty`);
  const seen = await page.evaluate(async (config) => {
    const [lab, events] = [Object.assign(document.createElement("descent-lab"), { config }), []];
    for (const type of ["progress", "finish", "configchange"])
      document.addEventListener(type, () => events.push(type));
    lab.setAttribute("length", 20);
    document.body.append(lab);
    await lab.ready;
    const filled = lab.config.problem.shape;
    await lab.step(20);
    const iteration = lab.iteration;
    lab.config = { ...config, seed: 5 };
    await lab.ready;
    lab.play();
    lab.pause();
    await new Promise((resolve) => setTimeout(resolve, 500));
    const refusal = await lab.step(-1).catch((error) => error.message);
    return {
      filled,
      iteration,
      events,
      after: [lab.config.seed, lab.iteration],
      refusal,
      api: typeof window.DescentLab.register,
    };
  }, SMALL);
  assert.deepEqual(seen, {
    filled: "valley",
    iteration: 20,
    events: ["configchange", "progress", "finish", "configchange"],
    after: [5, 0],
    refusal: "count is -1, but must be a whole number from 0 to 1000000000",
    api: "function",
  });
  assert.deepEqual(page.problems, []);
});

test("two share nothing, and the host's address and keys are left alone", async (t) => {
  const page = await open(t, browser, `${origin}/two#lesson=race`);
  const [a, b] = [await labIn(page, "#a"), await labIn(page, "#b")];
  await page.evaluate(() =>
    addEventListener("keydown", ({ key, defaultPrevented }) =>
      (window.keys ??= []).push([key, defaultPrevented]),
    ),
  );
  await a.edit(() => a.type("Angle", 30));
  await a.step(5);
  assert.deepEqual([(await b.config()).problem.angle, await b.iteration()], [0, 0]);
  await a.field("Timeline").press("ArrowRight");
  await a.button("Step").press("PageDown");
  assert.deepEqual(await page.evaluate(() => window.keys), [["PageDown", false]]);
  assert.equal(page.url(), `${origin}/two#lesson=race`);
  assert.equal(
    await page.evaluate(() => document.styleSheets.length + document.adoptedStyleSheets.length),
    0,
  );
});

test("the host's CSS changes no size and no style inside", async (t) => {
  const looks = async (path) => {
    const page = await open(t, browser, origin + path);
    const { element } = await labIn(page);
    await element.locator(".panel canvas[role=img]").waitFor();
    await frames(page, 3);
    return element.locator(".root *").evaluateAll((parts) =>
      parts.map((part) => {
        const [{ x, y, width, height }, { color, font, display }] = [
          part.getBoundingClientRect(),
          getComputedStyle(part),
        ];
        return [part.tagName, x, y, width, height, color, font, display].join();
      }),
    );
  };
  assert.deepEqual(await looks("/styled"), await looks("/plain"));
});

test("it takes a width in a flex container", async (t) => {
  const page = await open(t, browser, `${origin}/flex`);
  await labIn(page);
  for (const element of await page.locator("descent-lab").all())
    assert.ok((await element.boundingBox()).width > 1000);
});

test("a bad config, or a browser that lacks something, gets a message in place", async (t) => {
  const page = await open(t, browser, `${origin}/empty`);
  const causes = [
    [{ config: "{seed: 1}" }, /config is not JSON/],
    [{ config: JSON.stringify({ ...SMALL, problem: { kind: "surface", shap: 1 } }) }, /shap/],
    [{ lesson: "nope" }, /no lesson "nope"/],
    [{ panels: "curve" }, /panels must be some of/],
    [{ controls: "smoothin" }, /controls.*smoothin.*smoothing/],
  ];
  for (const [attributes, cause] of causes) {
    const message = await page.evaluate((attributes) => {
      const lab = document.createElement("descent-lab");
      for (const pair of Object.entries(attributes)) lab.setAttribute(...pair);
      document.body.replaceChildren(lab);
      return lab.ready.catch((error) => error.message);
    }, attributes);
    assert.match(message, cause);
    await page.getByRole("alert").filter({ hasText: cause }).waitFor();
  }
  assert.deepEqual(page.problems, []);
  const old = await open(t, browser, `${origin}/old-browser`);
  await old.getByText(/needs WebAssembly/).waitFor();
});

test("the snippet of format 1 opens whole", async (t) => {
  const lab = await labIn(await open(t, browser, `${origin}/format-1`));
  await lab.element.getByRole("heading", { name: "Week 4" }).waitFor();
  const wanted = JSON.parse(fixture("results.json")).link.flat();
  const { runs } = await lab.playToEnd();
  runs.flatMap(({ params }) => params).forEach((param, at) => assert.ok(Math.abs(param - wanted[at]) < 1e-4));
});

test("of ten, only those in view start; one that is scrolled away rests", async (t) => {
  const page = await open(t, browser, `${origin}/ten`, { viewport: { width: 1280, height: 600 } });
  await page.getByRole("button", { name: "Play" }).waitFor();
  assert.equal(page.workers().length, 1);
  const first = await labIn(page);
  await first.until("progress", () => first.press("Play"));
  await page.locator("descent-lab").last().scrollIntoViewIfNeeded();
  await page.locator("descent-lab").last().getByRole("button", { name: "Play" }).waitFor();
  // A frame that was asked for before may come at any time. A race that did not rest would end, and fail below.
  await eventually(async () => {
    const iteration = await first.iteration();
    await frames(page, 20);
    assert.equal(await first.iteration(), iteration);
  });
  assert.ok(page.workers().length <= 3);
  await first.until("progress", () => first.element.scrollIntoViewIfNeeded());
});

test("adding and removing one 100 times leaves no worker, no element and no growth", async (t) => {
  const page = await open(t, browser, `${origin}/empty`);
  const cycle = (count) =>
    page.evaluate(
      async ([count, config]) => {
        const left = [];
        for (let turn = 0; turn < count; turn++) {
          const lab = Object.assign(document.createElement("descent-lab"), { config });
          document.body.append(lab);
          // Some go at once, some while they start, and some while they play.
          if (turn % 4 === 1)
            await new Promise(requestAnimationFrame).then(() => lab.play().catch(() => {}) && null);
          if (turn % 4 === 2)
            await lab
              .step(1)
              .then(() => lab.play())
              .then(() => new Promise(requestAnimationFrame));
          if (turn % 4 === 3) lab.ready.catch(() => {});
          lab.remove();
          left.push(new WeakRef(lab));
        }
        for (let round = 0; round < 4; round++)
          await new Promise((resolve) => setTimeout(resolve, 100)).then(() =>
            window.gc({ type: "major", execution: "async" }),
          );
        return { alive: left.filter((lab) => lab.deref()).length, heap: performance.memory.usedJSHeapSize };
      },
      [count, SMALL],
    );
  const [before, after] = [await cycle(12), await cycle(100)];
  await Promise.all(page.workers().map((worker) => worker.waitForEvent("close")));
  assert.ok(after.alive <= 1, `${after.alive} elements are alive`);
  assert.ok(after.heap - before.heap < 1e6, `the heap grew by ${after.heap - before.heap} bytes`);
  assert.deepEqual(page.problems, []);
});

test("one that is put back goes on from where it was", async (t) => {
  const page = await open(t, browser, `${origin}/plain`);
  const iteration = await page.evaluate(async () => {
    const lab = document.querySelector("descent-lab");
    await lab.step(7);
    lab.remove();
    await new Promise(requestAnimationFrame);
    document.body.append(lab);
    await lab.step(1);
    return lab.iteration;
  });
  assert.equal(iteration, 8);
});
