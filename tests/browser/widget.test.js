// The page's side of the notebook widget, against a stand-in for the model that Jupyter keeps in step with Python.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch, open, serve } from "../support/browser.js";
import { labIn } from "../support/lab.js";

const browser = await launch();
const origin = await serve({
  "/notebook": `<!doctype html><link rel="icon" href="data:,"><main></main><script type="module">
    import widget from "/dist/widget.js";
    const [values, listeners] = [{ state: {}, paths: [], attributes: {} }, {}];
    const model = { get: (key) => values[key], set: (key, value) => (values[key] = value), save_changes() {}, on: (type, listener) => (listeners[type] = listener) };
    Object.assign(window, { values, listeners, show: () => widget.render({ model, el: document.querySelector("main") }) });
  </script>`,
});

const stateAfter = async (page, number) =>
  (
    await page.waitForFunction((number) => window.values.state.done === number && window.values.state, number)
  ).jsonValue();

test("steps that were asked for before the widget showed are made, and large images are not sent back", async (t) => {
  const page = await open(t, browser, `${origin}/notebook`);
  await page.evaluate(() => {
    const pixels = Float32Array.from({ length: 1200 * 1200 }, (_, at) =>
      at === 5 ? NaN : Math.sin(at / 90),
    );
    const image = { width: 1200, height: 1200, data: { float32: new DataView(pixels.buffer) } };
    const problem = { kind: "registration", images: { fixed: image, moving: image }, smoothing: 0 };
    const commands = [
      { name: "open", number: 1 },
      { name: "step", number: 2, count: 7 },
    ];
    Object.assign(window.values, { given_config: { problem, optimizers: [{ kind: "sgd" }] }, commands });
    window.show();
  });
  const state = await stateAfter(page, 2);
  assert.deepEqual([state.runs[0].iteration, state.config.problem.images], [7, { asGiven: true }]);
  assert.ok(JSON.stringify(state).length < 20_000);
  assert.deepEqual(page.problems, []);
});

test("a Python rule is replayed, and says so once the race is another", async (t) => {
  // On a round bowl the gradient is the point. Each step holds the step size, a digest of the gradient, the count of
  // further evaluations, and the next point.
  const steps = [
    [0.5, 4 + 2 * Math.SQRT2, 0, 2, 1],
    [0.5, 2 + Math.SQRT2, 2, 1, 0.5],
  ];
  const recording = Buffer.from(Float64Array.from(steps.flat()).buffer).toString("base64");
  const page = await open(t, browser, `${origin}/notebook`);
  await page.evaluate((recording) => {
    const optimizers = [{ kind: "recorded", stepSize: 0.5, recording }];
    const given_config = { problem: { kind: "surface", condition: 1, start: [4, 2] }, optimizers };
    Object.assign(window.values, {
      given_config,
      commands: [{ name: "open", number: 1, length: 2, time: 2 }],
    });
    window.show();
  }, recording);
  const { runs, config } = await stateAfter(page, 1);
  assert.deepEqual([runs[0].params, runs[0].cost, config.optimizers[0].recording], [[1, 0.5], 4, 0]);
  const lab = await labIn(page);
  assert.equal(await lab.field("Rule of a new racer").locator("[value=recorded]").count(), 0);
  await lab.press("Duplicate My rule");
  await page.waitForFunction(() => window.values.state.config.optimizers[1]?.recording === 0);
  await lab.press("Remove My rule 2");
  await lab.type("Step size of My rule", 0.3);
  await lab.text("the race has changed since Python ran it");
});
