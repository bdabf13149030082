// npm test: builds, then runs the Rust, WebAssembly, API and browser tests. With --slow, it runs tests/slow instead.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ensureBrowsers, find } from "./lib/browsers.js";
import { root, run, say } from "./lib/shell.js";
import { ensureWasmPack } from "./lib/toolchain.js";

/** @param {string[]} folders */
function runNodeTests(...folders) {
  const files = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).flatMap((name) =>
      name.endsWith(".test.js") ? join(folder, name) : [],
    ),
  );
  run(process.execPath, ["--test", "--test-concurrency=2", "--test-reporter=spec", ...files]);
}

await import("./build.js");
ensureBrowsers();

if (process.argv.includes("--slow")) {
  say("The slow tests. They take over ten minutes.");
  runNodeTests("tests/slow");
} else {
  say("Native Rust tests");
  run("cargo", ["test", "--locked"]);

  ensureWasmPack();
  say("Rust tests in headless Chromium");
  const driver = ["--headless", "--chrome", "--chromedriver", find("chromedriver") ?? ""];
  run("wasm-pack", ["test", "--mode", "no-install", ...driver, "--", "--locked", "--test", "web"]);

  say("API and browser tests");
  runNodeTests("tests/api", "tests/browser");
}
