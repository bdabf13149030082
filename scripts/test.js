// npm test: builds, then runs the Rust, WebAssembly, API and browser tests.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ensureBrowsers, find } from "./lib/browsers.js";
import { root, run, say } from "./lib/shell.js";
import { ensureWasmPack } from "./lib/toolchain.js";

await import("./build.js");
ensureWasmPack();
ensureBrowsers();

say("Native Rust tests");
run("cargo", ["test", "--locked"]);

say("Rust tests in headless Chromium");
const driver = ["--headless", "--chrome", "--chromedriver", find("chromedriver") ?? ""];
run("wasm-pack", ["test", "--mode", "no-install", ...driver, "--", "--locked", "--test", "web"]);

say("API and browser tests");
const files = ["tests/api", "tests/browser"].flatMap((folder) =>
  readdirSync(join(root, folder)).flatMap((name) => (name.endsWith(".test.js") ? join(folder, name) : [])),
);
run(process.execPath, ["--test", "--test-concurrency=2", "--test-reporter=spec", ...files]);
