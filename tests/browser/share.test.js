// Links, saved experiments and exports.

import assert from "node:assert/strict";
import { test } from "node:test";
import { csvParse } from "d3-dsv";
import { readImage } from "../../dist/index.js";
import { launch } from "../support/browser.js";
import { fixture } from "../support/formats.js";
import { eventually, playground, workbench } from "../support/lab.js";

const browser = await launch();
const paramsOf = ({ runs }) => runs.map(({ params }) => params);

/** Changes the first racer's step at iteration 40. */
async function changeMidRun(lab) {
  await lab.step(40);
  const { config } = await lab.edit(() => lab.type("Step size of SGD", 9));
  assert.deepEqual(config.changes, [{ racer: 0, iteration: 40, set: { stepSize: 9 } }]);
  return config;
}

test("the address, a copied link and a saved file each restore the run, with its mid-run change", async (t) => {
  const { page, lab } = await workbench(t, browser, "race", {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const config = await changeMidRun(lab);
  await lab.press("Share");
  await lab.press("Copy link");
  await lab.element.getByText("Copied.").waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await eventually(() => assert.equal(page.url(), link));
  const file = await lab.download("Save experiment");
  const end = paramsOf(await lab.playToEnd());

  // A chat program has taken the sentence's full stop for a part of the link.
  const linked = await playground(t, browser, `${new URL(link).hash}.`);
  assert.equal(await linked.lab.iteration(), 40, "it opens where it was shared");
  assert.deepEqual([await linked.lab.config(), paramsOf(await linked.lab.playToEnd())], [config, end]);

  await lab.openLesson("A long valley");
  await lab.press("Share");
  const resaved = `\uFEFF${JSON.stringify(JSON.parse(file), null, 2).replaceAll("\n", "\r\n")}`;
  await lab.edit(() => lab.pick("Open experiment", { "race.json": resaved }));
  assert.deepEqual([await lab.config(), paramsOf(await lab.playToEnd())], [config, end]);
});

// These files were made by format 1's first release. Never change them: every later version must open them.
test("the link and the file of format 1 open whole", async (t) => {
  const wanted = JSON.parse(fixture("results.json"));
  const isNear = (got, want) =>
    got
      .flat()
      .forEach((param, at) =>
        assert.ok(Math.abs(param - want.flat()[at]) < 1e-4, `${param} is not ${want.flat()[at]}`),
      );
  const { lab } = await playground(t, browser, fixture("link.txt"));
  assert.equal((await lab.config()).changes.length, 1);
  isNear(paramsOf(await lab.playToEnd()), wanted.link);

  await lab.press("Share");
  await lab.pick("Open experiment", { "old.json": fixture("experiment.json") });
  await lab.edit(() => lab.press("Run this code"));
  const { problem, optimizers, changes } = await lab.config();
  assert.deepEqual([problem.images.fixed.width, optimizers[1].kind, changes.length], [24, "custom", 1]);
  isNear(paramsOf(await lab.playToEnd()), wanted.file);
});

test("a damaged or newer link or file gets a message, and the work stays", async (t) => {
  const { page, lab } = await workbench(t, browser, "race");
  const config = await changeMidRun(lab);
  const [link, file] = [fixture("link.txt"), fixture("experiment.json")];
  const go = (hash) => page.evaluate((hash) => (location.hash = hash), hash);
  await lab.press("Share");
  const tries = [
    [() => go(link.slice(0, -20)), /link.*damaged or cut short/],
    [() => go(link.replace("=1.", "=9.")), /link.*newer/],
    [() => lab.pick("Open experiment", { "cut.json": file.slice(0, 300) }), /cut.json.*damaged/],
    [
      () => lab.pick("Open experiment", { "new.json": file.replace('"version":1', '"version":4') }),
      /new.json.*newer/,
    ],
    [() => go(`config=${JSON.stringify({ ...config, sead: 1 })}`), /sead/],
  ];
  for (const [attempt, message] of tries) {
    await attempt();
    await lab.refusal(message);
    assert.deepEqual([await lab.config(), await lab.iteration()], [config, 40]);
  }
  const fresh = await playground(t, browser, link.slice(0, -20));
  await fresh.lab.refusal(/damaged or cut short/);
});

test("code from a file runs only once the reader agrees", async (t) => {
  const { page, lab } = await workbench(t, browser, "valley");
  const logged = [];
  page.on("console", (message) => logged.push(message.text()));
  const optimizers = [
    { kind: "sgd" },
    { kind: "custom", code: 'console.log("it ran");\nconst step = ({ x }) => ({ x });' },
  ];
  const file = JSON.stringify({
    format: "descent-lab",
    version: 1,
    config: { problem: { kind: "surface" }, optimizers },
  });
  await lab.press("Share");
  await lab.pick("Open experiment", { "a.json": file });
  assert.equal(await lab.element.locator("pre").textContent(), optimizers[1].code);
  assert.equal((await lab.edit(() => lab.press("Go on without it"))).config.optimizers.length, 1);
  await lab.step(1);
  assert.deepEqual(logged, []);

  await lab.pick("Open experiment", { "a.json": file });
  await Promise.all([page.waitForEvent("console"), lab.press("Run this code")]);
  await lab.element.getByText("Code never travels in a link").waitFor();
});

test("labels stay text in the page, the link and the CSV", async (t) => {
  const labels = ["<img src=x onerror=console.error(1)>", "=1+1"];
  const { page, lab } = await workbench(t, browser, "valley");
  for (const [racer, name] of ["SGD", "Momentum"].entries()) {
    await lab.press(`Edit ${name}`);
    await lab.edit(() => lab.type(`Name of ${name}`, labels[racer]));
  }
  const { runs } = await lab.playToEnd();
  await lab.element.locator(".crosshair").hover();
  assert.equal(await lab.element.locator("img").count(), 0);

  await lab.press("Share");
  const rows = csvParse(String(await lab.download("Curves as CSV")).replace("\uFEFF", ""));
  assert.deepEqual([...new Set(rows.map(({ racer }) => racer))], [labels[0], "'=1+1", "Nesterov"]);
  assert.deepEqual([rows.at(-1).iteration, rows.at(-1).value].map(Number), [200, runs[2].scores.value]);
  for (const name of ["Plot as PNG", "Picture as PNG"]) {
    const { width, data } = await readImage(await lab.download(name));
    assert.ok(width > 700 && new Set(data).size > 50, "the PNG has a picture");
  }

  await eventually(() => assert.match(page.url(), /#config=/));
  const linked = await playground(t, browser, new URL(page.url()).hash);
  assert.deepEqual(await linked.lab.element.locator(".racer .name span").allTextContents(), [
    ...labels,
    "Nesterov",
  ]);
});

test("an exported plot has its title, its axes and the names of its lines", async (t) => {
  const { page, lab } = await workbench(t, browser, "race");
  await lab.step(20);
  await lab.press("Share");
  const wordsIn = async (name) =>
    page.evaluate(
      (svg) =>
        [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("text")]
          .map((text) => text.textContent)
          .join(" "),
      String(await lab.download(name)),
    );
  assert.match(await wordsIn("Plot as SVG"), /Mismatch.*Iterations.*Adagrad/s);
  assert.match(await wordsIn("Picture as SVG"), /Moving image.*Adagrad/s);
  await lab.press("Landscape");
  await lab.text("is lower");
  assert.match(await wordsIn("Plot as SVG"), /The objective over.*shift x.*shift y.*Adagrad/s);
  await lab.press("Inside");
  await lab.text("The way downhill");
  assert.match(await wordsIn("Plot as SVG"), /θ.*The way downhill.*sample.*full/s);
});

test("an exported map is all vectors, and looks as its canvas does", async (t) => {
  const { page, lab } = await playground(t, browser, "#lesson=valley");
  await lab.press("Share");
  await lab.text("drag me");
  const box = await lab.element.locator(".surface .plot").boundingBox();
  const svg = String(await lab.download("Picture as SVG"));
  assert.doesNotMatch(svg, /<image/);
  // Chromium draws the SVG by its own means, so the two agree only if the geometry is the same.
  const difference = await lab.element.locator(".surface .plot").evaluate(
    async (plot, { svg, x, y, width, height }) => {
      const copy = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
      for (const words of copy.querySelectorAll("text")) words.remove();
      Object.entries({ viewBox: [x, y, width, height].join(" "), width, height }).forEach((pair) =>
        copy.setAttribute(...pair),
      );
      const image = Object.assign(new Image(), {
        src: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`,
      });
      await image.decode();
      const [shown, exported] = [plot.querySelectorAll("canvas"), [image]].map((layers) => {
        const context = new OffscreenCanvas(width, height).getContext("2d");
        Object.assign(context, { fillStyle: "#fff" }).fillRect(0, 0, width, height);
        for (const layer of layers) context.drawImage(layer, 0, 0);
        return context.getImageData(0, 0, width, height).data;
      });
      const share = (test) => shown.filter(test).length / shown.length;
      return {
        drawn: share((value) => value < 128),
        differing: share((value, at) => Math.abs(value - exported[at]) > 64),
      };
    },
    { svg, ...box },
  );
  assert.ok(difference.differing < difference.drawn / 10, JSON.stringify(difference));
  assert.deepEqual(page.problems, []);
});
