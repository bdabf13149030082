// Compiles the crate to WebAssembly, and packs it as a module that the bundles can hold.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { splitCode } from "../../www/api/wasm-streams.js";
import { attempt, root, run, say, stop } from "./shell.js";
import { TARGET } from "./toolchain.js";

export const BINARY = join(root, "build/wasm/descent_lab_bg.wasm");

/**
 * These take a tenth off the engine's code. Only small functions, and those marked `#[inline]`, are copied into
 * their callers, and only loops of a known length are unrolled.
 */
const SMALLER_CODE = [
  "-Cllvm-args=-inline-threshold=50",
  "-Cllvm-args=-unroll-runtime=false",
  "-Cllvm-args=-unroll-allow-partial=false",
];

/** @param {{ quick: boolean }} options `quick` keeps the names of functions, for a profiler. */
export function buildWasm({ quick }) {
  say("Compiling the engine to WebAssembly");
  // Panic messages name source files. They should not name the folders of whoever built them.
  const flags = ["-Ctarget-feature=+simd128", `--remap-path-prefix=${homedir()}=~`].join("\x1f");
  const args = [
    "rustc",
    "--release",
    "--locked",
    "--lib",
    "--crate-type=cdylib",
    "--target",
    TARGET,
    "--",
    ...SMALLER_CODE,
  ];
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
  writeFileSync(payload, `${stamp}export default ${JSON.stringify(pack(readFileSync(BINARY)))};\n`);
}

/**
 * The engine as `www/api/init.js` unpacks it. It is inlined as base64, in which a server's gzip finds no repeats,
 * so it is compressed here.
 * @param {Uint8Array} binary
 */
function pack(binary) {
  const end = endOfCode(binary);
  const streams = splitCode(binary.subarray(0, end));
  const [plain, packed] = [`${BINARY}.streams`, `${BINARY}.xz`];
  writeFileSync(plain, Buffer.concat([...streams, binary.subarray(end)]));
  run("cargo", ["run", "--quiet", "--locked", "--package", "pack", "--", plain, packed]);
  return {
    codeLength: end,
    streamLengths: streams.map(({ length }) => length),
    xz: readFileSync(packed, "base64"),
  };
}

/**
 * Where a module's code ends and its data begin. After a header of 8 bytes, each section is a byte that gives its
 * kind, then its length in groups of 7 bits, and then its content.
 * @param {Uint8Array} binary
 */
function endOfCode(binary) {
  const CODE = 10;
  let at = 8;
  for (let kind; kind !== CODE;) {
    kind = binary[at++];
    let length = 0;
    for (let shift = 0; shift === 0 || binary[at - 1] >= 0x80; shift += 7)
      length += (binary[at++] & 0x7f) << shift;
    at += length;
  }
  return at;
}
