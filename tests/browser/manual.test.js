// Every example of the manual runs against the installed tarball, and so does every one of the last release's.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/lib/shell.js";
import { launch, open, serve } from "../support/browser.js";
import { labIn, playground } from "../support/lab.js";
import { PAGES, RELEASED, examplesOf } from "../support/manual.js";
import { projectWithPackage } from "../support/project.js";

/** python/tests/test_manual.py runs the first, `cargo test --doc` the second, and the third is no program. */
const NOT_RUN_HERE = ["python", "rust", "text"];

const project = await projectWithPackage();
const samples = join(project.folder, "samples");
await project.run(process.execPath, [join(root, "tests/support/manual-files.js"), samples]);

const pages = {
  "/descent-lab.js": {
    body: readFileSync(join(project.folder, "node_modules/descent-lab/dist/descent-lab.js"), "utf8"),
    headers: { "content-type": "text/javascript" },
  },
};
const [origin, browser] = [await serve(pages), await launch()];

/** A folder of the project with only the sample files, so that no example depends on another. */
function freshFolder() {
  const folder = mkdtempSync(join(project.folder, "example-"));
  cpSync(samples, folder, { recursive: true });
  return folder;
}

const RUNNERS = {
  /** A comment after a `console.log` gives what it prints. */
  async js(t, code) {
    const folder = freshFolder();
    writeFileSync(join(folder, "example.js"), code);
    const promised = [...code.matchAll(/console\.log.* \/\/ (.*)/g)].map(([, printed]) => printed);
    assert.equal(await project.run(process.execPath, ["example.js"], folder), promised.join("\n"));
  },

  async html(t, code) {
    pages["/example"] = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">${code}`;
    const page = await open(t, browser, `${origin}/example`);
    await (await labIn(page)).playToEnd();
    if (code.includes("#result"))
      assert.match(await page.locator("#result").textContent(), /SGD: .*Momentum: /);
    assert.deepEqual(page.problems, []);
  },

  /** A lesson file opens on the page under its title. */
  async markdown(t, code) {
    const { lab } = await playground(t, browser);
    await lab.press("Share");
    await lab.edit(() => lab.pick("Open experiment", { "lesson.md": code }));
    const { lesson } = await lab.element.evaluate((lab) => lab.experiment);
    assert.equal(lesson.title, code.match(/^title: (.*)/m)[1]);
  },

  /** The command succeeds, and writes to the folder that it is given. */
  async sh(t, code) {
    for (const line of code.trim().split("\n")) {
      const command = line.replace(/ +#.*/, "");
      // `npm test` is what runs this, and tests/slow/serving.test.js runs `npm start`.
      if (["npm start", "npm test"].includes(command)) continue;
      const words = command.replace(/^npx /, "").split(" ");
      assert.equal(words[0], "descent-lab", `no test runs ${command}`);
      const folder = freshFolder();
      await project.run("npm", ["exec", "--no", "--", ...words], folder);
      assert.notDeepEqual(readdirSync(join(folder, words[words.indexOf("--out") + 1])), []);
    }
  },
};

/** One released example takes `fixed` and `moving` as given. */
const GIVEN_IMAGES = `for (const name of ["fixed", "moving"]) {
  const [{ readImage }, { readFile }] = [await import("descent-lab"), await import("node:fs/promises")];
  globalThis[name] = await readImage(await readFile(name + ".png"));
}\n`;

const released = examplesOf(RELEASED).map((example) =>
  example.language === "js" && !example.code.includes("readImage") && example.code.includes("moving")
    ? { ...example, code: GIVEN_IMAGES + example.code }
    : example,
);

for (const { name, language, code } of [...PAGES.flatMap(examplesOf), ...released]) {
  if (NOT_RUN_HERE.includes(language)) continue;
  test(`${name} runs`, (t) => {
    assert.ok(Object.hasOwn(RUNNERS, language), `no test runs examples in "${language}"`);
    return RUNNERS[language](t, code);
  });
}
