// npm test: builds, then runs the Rust, Python, WebAssembly, API and browser tests. With --slow, it runs tests/slow instead.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { run as runTests } from "node:test";
import { spec } from "node:test/reporters";
import { peersPython } from "../tests/support/peers.js";
import { ensureBrowsers, find } from "./lib/browsers.js";
import { installWheel } from "./lib/python.js";
import { attempt, root, run, say, stop } from "./lib/shell.js";
import { ensureWasmPack } from "./lib/toolchain.js";

/** The files that take longest, which start first so that none is left to run alone at the end. */
const LONGEST_FIRST = [
  "monkey",
  "package",
  "access",
  "align",
  "own-code",
  "hosts",
  "manual",
  "race",
  "share",
  "builder",
  "inside",
];

/**
 * Runs two files at a time. `node --test` would sort them by name.
 * @param {string[]} folders
 */
async function runNodeTests(...folders) {
  const files = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).flatMap((name) =>
      name.endsWith(".test.js") ? join(root, folder, name) : [],
    ),
  );
  const first = LONGEST_FIRST.map((name) => join(root, "tests/browser", `${name}.test.js`));
  const ordered = new Set([...first.filter((file) => files.includes(file)), ...files]);
  let hasFailed = false;
  const results = runTests({ files: [...ordered], concurrency: 2 }).on("test:fail", () => (hasFailed = true));
  await pipeline(results, new spec(), process.stdout, { end: false });
  if (hasFailed) stop("Some tests failed. Their messages are above.");
}

await import("./build.js");
ensureBrowsers();

if (process.argv.includes("--slow")) {
  say("The slow tests. They take over ten minutes.");
  await runNodeTests("tests/slow");
} else {
  say("Native Rust tests");
  run("cargo", ["test", "--locked", "--workspace", "--exclude", "descent-lab-python"]);

  say("Python tests");
  const { python, env } = installWheel({ profile: "dev" });
  if (!attempt(python, ["-m", "pytest", "--quiet", "-p", "no:cacheprovider", "python/tests"], env))
    stop("Some Python tests failed. Their messages are above.");

  ensureWasmPack();
  say("Rust tests in headless Chromium");
  const driver = ["--headless", "--chrome", "--chromedriver", find("chromedriver") ?? ""];
  run("wasm-pack", ["test", "--mode", "no-install", ...driver, "--", "--locked", "--test", "web"]);

  // Two test files need these, and must not install them at once.
  peersPython();
  say("API and browser tests");
  await runNodeTests("tests/browser", "tests/api");
}
