// Compiles the crate to WebAssembly, and packs it as a module that the bundles can hold.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { attempt, root, run, say, stop } from "./shell.js";
import { TARGET } from "./toolchain.js";

export const BINARY = join(root, "build/wasm/descent_lab_bg.wasm");

/** @param {{ quick: boolean }} options `quick` keeps the names of functions, for a profiler. */
export function buildWasm({ quick }) {
  say("Compiling the engine to WebAssembly");
  // Panic messages name source files. They should not name the folders of whoever built them.
  const flags = ["-Ctarget-feature=+simd128", `--remap-path-prefix=${homedir()}=~`].join("\x1f");
  const args = ["build", "--release", "--locked", "--lib", "--target", TARGET];
  if (!attempt("cargo", args, { CARGO_ENCODED_RUSTFLAGS: flags }))
    stop("The crate did not compile. See above.");

  const compiled = resolve(
    root,
    process.env.CARGO_TARGET_DIR ?? "target",
    TARGET,
    "release/descent_lab.wasm",
  );
  const payload = join(root, "build/payload.js");
  const stamp = `// ${createHash("sha256").update(readFileSync(compiled)).digest("hex")} ${quick ? "quick" : "full"}\n`;
  if (existsSync(payload) && readFileSync(payload, "utf8").startsWith(stamp)) return;

  const strip = [
    "--omit-default-module-path",
    "--remove-producers-section",
    ...(quick ? [] : ["--remove-name-section"]),
  ];
  run("wasm-bindgen", [compiled, "--target", "web", "--out-dir", "build/wasm", ...strip]);
  // The engine is inlined as base64, which a server's gzip handles badly. xz is a fifth smaller than gzip.
  run("cargo", ["run", "--quiet", "--locked", "--package", "pack", "--", BINARY, `${BINARY}.xz`]);
  writeFileSync(payload, `${stamp}export default "${readFileSync(`${BINARY}.xz`, "base64")}";\n`);
}
