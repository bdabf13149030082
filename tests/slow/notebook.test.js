// The wheel plays the example notebook in a real JupyterLab, under Run All.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { createRace } from "../../dist/index.js";
import { installWheel, pythonWith } from "../../scripts/lib/python.js";
import { root } from "../../scripts/lib/shell.js";
import { launch, open } from "../support/browser.js";
import { eventually, labIn } from "../support/lab.js";
import { setUp } from "../support/lessons.js";

const browser = await launch();

/** Cells that follow the example's own. They print what the test compares. */
const CHECKS = [
  'import json\nprint("CURVES", json.dumps([curve["value"].tolist() for curve in lab.curves]))',
  'print("OWN", round(own.runs[0]["params"][0]))',
];

/** Starts JupyterLab on a loopback port, with only the wheel's copy of the package. Gives the notebook's address. */
async function startJupyter(t) {
  const python = pythonWith("jupyter", ["jupyterlab", "anywidget", "numpy", "tqdm", "pandas", "matplotlib"]);
  const folder = mkdtempSync(join(tmpdir(), "descent-lab-"));
  const { PYTHONPATH } = installWheel({ profile: "dev" }).env;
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
  const env = { HOME: folder, PATH: dirname(python), PYTHONPATH };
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

  await page.getByRole("menuitem", { name: "Run", exact: true }).click();
  await page.getByText("Run All Cells", { exact: true }).click();
  const output = (index, pattern) =>
    cell(index).locator(".jp-OutputArea").filter({ hasText: pattern }).waitFor();
  const race = createRace(setUp("valley").config);
  race.step(200);
  await output(1, /SGD 201 .*Nesterov 201/s);
  await output(5, "CURVES");
  const curves = JSON.parse((await cell(5).locator(".jp-OutputArea").textContent()).split("CURVES")[1]);
  race.trace().forEach(({ value }, racer) => assert.ok(Math.abs(curves[racer][50] / value[50] - 1) < 1e-9));
  const lab = await labIn(cell(0));
  await eventually(async () => assert.equal(await lab.iteration(), 200));
  await (await labIn(cell(2))).text("Mine");
  await (await labIn(cell(4))).playToEnd();
  await printed(6, (text) => assert.match(text, /OWN 6/));
  assert.equal(await page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').count(), 0);
  if (process.env.SCREENSHOT)
    await page.screenshot({ path: process.env.SCREENSHOT, clip: { x: 0, y: 0, width: 1400, height: 1100 } });
  assert.deepEqual(
    page.requests.filter((url) => !url.startsWith("http://127.0.0.1")),
    [],
  );
});
