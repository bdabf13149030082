// The page as other tools build and serve it: under Vite, and by `npm start`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as vite from "vite";
import { root } from "../../scripts/lib/shell.js";
import { launch, open } from "../support/browser.js";
import { labIn } from "../support/lab.js";
import { RACE_IN_PAGE, RACE_RESULT, projectWithPackage } from "../support/project.js";

const HEAD = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">';
const [project, browser] = [await projectWithPackage(), await launch()];

test("a Vite app uses the API and the element, in dev and built", async (t) => {
  project.write(
    "index.html",
    `${HEAD}<descent-lab lesson="valley"></descent-lab><script type="module" src="/main.js"></script>`,
  );
  project.write(
    "main.js",
    `import "descent-lab/element";\nimport { study } from "descent-lab";\n${RACE_IN_PAGE.replace("race.step", "await study(race.config, { realizations: 2 });\n$&")}`,
  );
  const config = {
    root: project.folder,
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
    preview: { host: "127.0.0.1", port: 0 },
  };
  const dev = await (await vite.createServer(config)).listen();
  t.after(() => dev.close());
  const check = async (server) => {
    const page = await open(t, browser, server.resolvedUrls.local[0]);
    await page.waitForFunction(() => document.title);
    assert.deepEqual([await page.title(), page.problems], [RACE_RESULT, []]);
    await (await labIn(page)).playToEnd();
    assert.equal(page.workers().length, 1, "the bundler left the worker's code whole");
    await page.close();
  };
  await check(dev);
  await vite.build(config);
  const built = await vite.preview(config);
  t.after(() => built.close());
  await check(built);

  // The downloaded page is made from the text of functions that the bundler has rewritten.
  const page = await open(t, browser, built.resolvedUrls.local[0]);
  const lab = await labIn(page);
  await lab.element.evaluate((lab) => lab.setAttribute("layout", "workbench"));
  for (const name of ["Share", "Write and embed…"]) await lab.press(name);
  project.write("saved.html", await lab.download("Download page"));
  const saved = await open(t, browser, pathToFileURL(join(project.folder, "saved.html")).href);
  await (await labIn(saved)).step(1);
  assert.deepEqual(saved.problems, []);
});

test("npm start serves the first lesson", async (t) => {
  const server = spawn("npm", ["start"], { cwd: root, env: { ...process.env, PORT: "0" }, detached: true });
  t.after(() => process.kill(-server.pid));
  for await (const [output] of on(server.stdout, "data", { close: ["end"] })) {
    const [address] = String(output).match(/http:\S+/) ?? [];
    if (address)
      return assert.equal(
        (await (await labIn(await open(t, browser, address))).config()).problem.images,
        "portrait",
      );
  }
  assert.fail("npm start printed no address");
});
