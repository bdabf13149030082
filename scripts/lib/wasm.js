// Compiles the crate to WebAssembly, and writes it as a module that the bundles can hold.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { attempt, root, run, say, stop } from "./shell.js";
import { TARGET } from "./toolchain.js";

export const BINARY = join(root, "build/wasm/descent_lab_bg.wasm");

/** @param {{ quick: boolean }} options `quick` compiles incrementally, and keeps the names of functions. */
export function buildWasm({ quick }) {
  say("Compiling the engine to WebAssembly");
  const profile = quick ? "quick" : "release";
  // Panic messages name source files. They should not name the folders of whoever built them.
  const flags = ["-Ctarget-feature=+simd128", `--remap-path-prefix=${homedir()}=~`].join("\x1f");
  const args = [
    "rustc",
    `--profile=${profile}`,
    "--locked",
    "--lib",
    "--crate-type=cdylib",
    `--target=${TARGET}`,
  ];
  if (!attempt("cargo", args, { CARGO_ENCODED_RUSTFLAGS: flags }))
    stop("The crate did not compile. See above.");

  const compiled = resolve(
    root,
    process.env.CARGO_TARGET_DIR ?? "target",
    TARGET,
    profile,
    "descent_lab.wasm",
  );
  const payload = join(root, "build/payload.js");
  const stamp = `// ${createHash("sha256").update(readFileSync(compiled)).digest("hex")} ${profile}\n`;
  if (existsSync(payload) && readFileSync(payload, "utf8").startsWith(stamp)) return;

  const strip = [
    "--omit-default-module-path",
    "--remove-producers-section",
    ...(quick ? [] : ["--remove-name-section"]),
  ];
  run("wasm-bindgen", [compiled, "--target", "web", "--out-dir", "build/wasm", ...strip]);
  // A server's gzip finds few repeats in base64, so the bytes are compressed first. `www/api/init.js` expands them.
  const gzipped = gzipSync(readFileSync(BINARY), { level: quick ? 1 : 9 });
  writeFileSync(payload, `${stamp}export default "${gzipped.toString("base64")}";\n`);
}
