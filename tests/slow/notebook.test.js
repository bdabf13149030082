// The wheel, installed outside the checkout, plays the example notebook in a real JupyterLab.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { on } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { createRace } from "../../dist/index.js";
import { pythonWith } from "../../scripts/lib/python.js";
import { root } from "../../scripts/lib/shell.js";
import { launch, open } from "../support/browser.js";
import { eventually, labIn } from "../support/lab.js";
import { setUp } from "../support/lessons.js";

const browser = await launch();

/** Cells that follow the example's own. They print what the test compares. */
const CHECKS = [
  'import json\nprint("CURVES", json.dumps([curve["value"].tolist() for curve in lab.curves]))',
  'print("OWN", np.array_equal(own.config["problem"]["images"]["fixed"]["data"], fixed.astype("f4").ravel()), round(own.runs[0]["params"][0]))',
  `masks = (np.random.default_rng(1).random((3, 6, 8)) > 0.5).astype(int)
crf = Lab({"problem": {"kind": "crf", "data": {"observed": masks + 0.1, "labels": masks}}, "optimizers": [{"kind": "sgd"}]})
bad = Lab({"problem": {"kind": "surface", "shap": 1}, "optimizers": [{"kind": "sgd"}]})
display(crf, bad)`,
  'crf.config = crf.config | {"seed": 77}\nbad.runs',
  'print("SEED", crf.config["seed"], crf.config["problem"]["data"]["width"])',
];

/** Starts JupyterLab on a loopback port, with only the wheel's copy of the package. Gives the notebook's address. */
async function startJupyter(t) {
  const python = pythonWith("jupyter", ["jupyterlab", "anywidget", "numpy"]);
  const folder = mkdtempSync(join(tmpdir(), "descent-lab-"));
  const pip = (...args) =>
    execFileSync(python, ["-m", "pip", "--quiet", "--disable-pip-version-check", ...args], { cwd: folder });
  pip("wheel", "--no-deps", join(root, "python"));
  pip(
    "install",
    "--no-deps",
    "--target",
    "site",
    readdirSync(folder).find((name) => name.endsWith(".whl")),
  );
  const notebook = JSON.parse(readFileSync(join(root, "examples/notebook.ipynb"), "utf8"));
  const cells = notebook.cells.filter(({ cell_type: type }) => type === "code");
  notebook.cells = [
    ...cells,
    ...CHECKS.map((source, index) => ({ ...cells[0], source, id: `check-${index}` })),
  ];
  writeFileSync(join(folder, "lab.ipynb"), JSON.stringify(notebook));

  const quiet = [
    "--LabApp.news_url=",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
  ];
  const options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", ...quiet];
  const env = { HOME: folder, PATH: dirname(python), PYTHONPATH: join(folder, "site") };
  const server = spawn(python, ["-m", "jupyterlab", ...options], { cwd: folder, env, detached: true });
  t.after(() => (process.kill(-server.pid, "SIGKILL"), rmSync(folder, { recursive: true, maxRetries: 5 })));
  for await (const [output] of on(server.stderr, "data", { close: ["end"] })) {
    const [, address, token] = String(output).match(/(http:\/\/127\S+\/lab)(\?token=\w+)/) ?? [];
    if (address) return `${address}/tree/lab.ipynb${token}`;
  }
  assert.fail("JupyterLab printed no address");
}

test("the example notebook plays, and its curves are Node's", async (t) => {
  const page = await open(t, browser, await startJupyter(t), { viewport: { width: 1400, height: 6000 } });
  await page.getByText("| Idle").waitFor();
  const cell = (index) => page.locator(".jp-CodeCell").nth(index);
  const run = async (index) => {
    await cell(index).locator(".cm-content").click();
    await page.keyboard.press("Control+Enter");
  };
  // Results reach Python a moment after the page has them, so a cell that reads them is run until they are there.
  const printed = (index, check) =>
    eventually(async () => {
      await run(index);
      await cell(index).locator(".jp-OutputArea-output").first().waitFor();
      check(await cell(index).locator(".jp-OutputArea").textContent());
    });

  await run(0);
  const lab = await labIn(cell(0));
  await lab.playToEnd();
  const race = createRace(setUp("valley").config);
  race.step(200);
  await printed(1, (text) => assert.match(text, /SGD 201 .*Nesterov 201/s));
  await printed(4, (text) =>
    assert.deepEqual(
      JSON.parse(text.split("CURVES")[1]),
      race.trace().map(({ value }) => value),
    ),
  );
  await run(2);
  await lab.text("My descent");
  assert.equal(await lab.iteration(), 200, "drawing a path leaves the race alone");

  await run(3);
  await (await labIn(cell(3))).playToEnd();
  await printed(5, (text) => assert.match(text, /OWN True 6/));
  await run(6);
  await labIn(cell(6));
  await printed(7, (text) => assert.match(text, /ValueError.*shap/s));
  await printed(8, (text) => assert.match(text, /SEED 77 \[8, 8, 8\]/));
  if (process.env.SCREENSHOT)
    await page.screenshot({ path: process.env.SCREENSHOT, clip: { x: 0, y: 0, width: 1400, height: 1100 } });
  assert.deepEqual(
    page.requests.filter((url) => !url.startsWith("http://127.0.0.1")),
    [],
  );
});
