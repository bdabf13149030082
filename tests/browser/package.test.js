// The tarball in an empty project: in Node, in a bare page, and under strict TypeScript.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { writeImage } from "../../dist/index.js";
import { root } from "../../scripts/lib/shell.js";
import { launch, open, serve } from "../support/browser.js";
import { landscape, pairOf, similarity } from "../support/pictures.js";
import { RACE, RACE_IN_PAGE, RACE_RESULT, projectWithPackage } from "../support/project.js";

const project = await projectWithPackage();

const size = { width: 128, height: 96 };
const pair = pairOf(landscape(1), size, similarity(size, { degrees: 20 }));
for (const [side, name] of ["fixed.png", "moving.png"].entries())
  project.write(name, (await writeImage({ ...pair[side], bitDepth: 8 })).bytes);

const read = (...path) => readFileSync(join(...path), "utf8");
const installed = (name) => ({
  body: read(project.folder, "node_modules/descent-lab/dist", name),
  headers: { "content-type": "text/javascript" },
});
const HEAD = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">';
const pages = { "/index.js": installed("index.js") };
const [origin, browser] = [await serve(pages), await launch()];

test("it runs in Node and in a bare page, with no UI code and no dependency", async (t) => {
  assert.equal(await project.node(RACE), RACE_RESULT);
  assert.doesNotMatch(pages["/index.js"].body, /customElements|attachShadow|uplot/i);
  const installed = readdirSync(join(project.folder, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed, ["descent-lab"]);
  pages["/bare"] =
    `${HEAD}<script type="module">${RACE_IN_PAGE.replace('"descent-lab"', '"/index.js"')}</script>`;
  const page = await open(t, browser, `${origin}/bare`);
  await page.waitForFunction(() => document.title);
  assert.deepEqual([await page.title(), page.problems], [RACE_RESULT, []]);
});

test("npx finds the command, and it aligns a pair", async () => {
  const npx = (...args) => project.run("npm", ["exec", "--no", "--", "descent-lab", ...args]);
  assert.match(await npx("--help"), /align FIXED MOVING/);
  await npx("align", "fixed.png", "moving.png", "--out", "aligned");
  assert.ok(readdirSync(join(project.folder, "aligned")).some((name) => name.endsWith(".png")));
});

test("strict TypeScript takes right uses, and refuses wrong ones", async () => {
  project.write(
    "use.ts",
    `${RACE}
    import { register, study, type Config } from "descent-lab";
    import "descent-lab/element";
    const config: Config = { problem: { kind: "crf", l2: 1 }, optimizers: [{ kind: "adam", beta1: 0.8 }] };
    const failed: number = (await study(config, { realizations: 2 })).racers[0].failed;
    const found = register(new ImageData(9, 9), { width: 1, height: 1, data: [failed] });
    if (found.status === "aligned") found.matrix[0][0].toFixed();
    document.querySelector("descent-lab")!.addEventListener("finish", ({ detail }) => detail.runs[0].label.length);
    // @ts-expect-error: SGD has no momentum
    createRace({ problem: { kind: "surface" }, optimizers: [{ kind: "sgd", momentum: 0.9 }] });
    // @ts-expect-error: there is no such pair
    createRace({ problem: { kind: "registration", images: "cats" }, optimizers: [] });`,
  );
  for (const module of ["nodenext", "preserve"]) {
    const options = ["--strict", "--noEmit", "--target", "es2022", "--module", module];
    assert.equal(
      await project.run(process.execPath, [
        join(root, "node_modules/typescript/bin/tsc"),
        ...options,
        "use.ts",
      ]),
      "",
    );
  }
});

test("the Node example prints its table", async () => {
  assert.match(await project.node(read(root, "examples/compare.js")), /SGD.*\d+[^]*Nesterov[^]*Adam/);
});

test("publishing keeps each version, and puts the newest at the root", async () => {
  const tag = `v${JSON.parse(read(root, "package.json")).version}`;
  const publish = (tag) => project.run(process.execPath, [join(root, "scripts/publish.js"), "site", tag]);
  await assert.rejects(publish("v0.0.0"), /must match/);
  await publish(tag);
  assert.ok(read(project.folder, "site/index.html") === read(root, "dist/index.html"));
  project.write(`site/${tag}/index.html`, "as released");
  await publish(tag);
  assert.equal(read(project.folder, "site", tag, "index.html"), "as released");
});
