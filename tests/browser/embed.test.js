// The embed builder's three outputs each give back the set-up.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, open, serve } from "../support/browser.js";
import { labIn } from "../support/lab.js";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const { version } = JSON.parse(read("package.json"));
const TITLE = `"Quotes", 'apostrophes' & </script><img src=x> <!-- é`;

const pages = {
  "/lab/": read("dist/index.html"),
  [`/lab/v${version}/index.html`]: read("dist/index.html"),
  [`/lab/v${version}/descent-lab.js`]: {
    body: read("dist/descent-lab.js"),
    headers: { "content-type": "text/javascript" },
  },
};
const origin = await serve(pages);
const browser = await launch();

test("the iframe, the element and the offline page each reproduce the set-up", async (t) => {
  const builder = await labIn(await open(t, browser, `${origin}/lab/#lesson=valley`));
  await builder.press("Edit SGD");
  await builder.edit(() => builder.type("Name of SGD", TITLE));
  await builder.step(10);
  await builder.edit(() => builder.type("Step λ of Momentum", 0.05));
  const [config, { runs }] = [await builder.config(), await builder.playToEnd()];

  for (const name of ["Share", "Embed…"]) await builder.press(name);
  await builder.type("Title", TITLE);
  await builder.element.getByRole("checkbox", { name: "Editing the racers" }).uncheck();
  await builder.element.getByRole("checkbox", { name: "Angle" }).uncheck();
  await builder.element.getByText("Students cannot reach this address").waitFor();
  await builder.element.locator(".preview").getByRole("heading", { name: TITLE }).waitFor();
  for (const [name, start] of [
    ["iframe", "<iframe"],
    ["element", "<script"],
  ]) {
    await builder.press(`Copy ${name}`);
    let snippet = "";
    while (!snippet.startsWith(start)) snippet = await builder.field("To copy by hand").inputValue();
    assert.ok(snippet.includes(`${origin}/lab/v${version}/`), "it pins the version");
    pages[`/${name}`] = `<!doctype html><link rel="icon" href="data:,">${snippet}`;
  }
  const folder = mkdtempSync(join(tmpdir(), "descent-lab-"));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "lab.html"), await builder.download("Download page"));

  for (const url of [`${origin}/iframe`, `${origin}/element`, pathToFileURL(join(folder, "lab.html")).href]) {
    const page = await open(t, browser, url, { offline: url.startsWith("file") });
    if (url.endsWith("iframe")) await page.frameLocator("iframe").locator("descent-lab").waitFor();
    const lab = await labIn(page.frames().at(-1));
    assert.deepEqual(await lab.config(), config);
    assert.equal(await lab.element.locator("h2").textContent(), TITLE);
    const counts = [lab.button("Share"), lab.button("Add racer"), lab.field("Angle"), lab.field("Shape")].map(
      (part) => part.count(),
    );
    assert.deepEqual(await Promise.all(counts), [0, 0, 0, 1]);
    assert.deepEqual((await lab.playToEnd()).runs, runs);
    assert.deepEqual(page.problems, []);
  }
});
