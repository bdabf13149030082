// Finds or installs what the build needs. Tools go in the user's cache folder, which all clones share.
// This file runs before any package is installed, so it imports only Node's own modules.

import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { attempt, output, root, run, say, stop } from "./shell.js";

export const TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";
export const cache = join(
  process.env.XDG_CACHE_HOME ?? process.env.LOCALAPPDATA ?? join(homedir(), ".cache"),
  "descent-lab",
);
const manifest = readFileSync(join(root, "Cargo.toml"), "utf8");

/**
 * The folders that hold the programs which were installed into `prefix`. On Windows, cargo uses `bin`, and conda-forge
 * uses `Library/bin` too.
 * @param {string} prefix
 */
export function programFolders(prefix, platform = process.platform) {
  return (platform === "win32" ? ["bin", "Library/bin"] : ["bin"]).map((folder) => join(prefix, folder));
}

/** @param {string} prefix */
function putFirstOnPath(prefix) {
  process.env.PATH = [...programFolders(prefix), process.env.PATH].join(delimiter);
}

/** Installs the npm packages of `folder`, unless they are newer than its lock file. */
export function ensurePackages(folder = root) {
  const installed = statSync(join(folder, "node_modules/.package-lock.json"), { throwIfNoEntry: false });
  if (installed && installed.mtimeMs >= statSync(join(folder, "package-lock.json")).mtimeMs) return;
  say("Installing the npm packages");
  const args = ["ci", "--prefix", folder, "--include=dev", "--ignore-scripts", "--loglevel=error"];
  run("npm", args, "The npm packages could not be installed. Check your connection, and try again.");
}

/**
 * Installs packages from conda-forge, and says whether it could.
 * @param {string} folder
 * @param {string[]} packages
 */
function fromConda(folder, packages) {
  const manager = ["micromamba", "mamba", "conda"].find((name) => output(name, ["--version"]));
  if (!manager) return false;
  say(`Installing ${packages[0]} from conda-forge into ${folder}`);
  return attempt(manager, ["create", "-q", "-y", "-p", folder, "-c", "conda-forge", ...packages]);
}

function hasRust() {
  const minor = (/** @type {string | undefined} */ text) => Number(text?.match(/1\.(\d+)/)?.[1]);
  const library = output("rustc", ["--print", "target-libdir", "--target", TARGET]);
  const needed = minor(manifest.match(/rust-version = .*/)?.[0]);
  return library !== undefined && existsSync(library) && minor(output("rustc", ["--version"])) >= needed;
}

function ensureRust() {
  if (hasRust()) return;
  const conda = join(cache, `rust-${CONDA_RUST}`);
  if (!existsSync(conda) && output("rustup", ["--version"])) {
    say("Adding Rust's WebAssembly target with rustup");
    if (attempt("rustup", ["target", "add", TARGET]) && hasRust()) return;
  }
  putFirstOnPath(conda);
  if (hasRust()) return;
  if (fromConda(conda, [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`]) && hasRust()) return;
  stop(
    `A recent Rust with the ${TARGET} target is needed. Install rustup (https://rustup.rs) or run ` +
      `"rustup update", or install micromamba. Then run this command again.`,
  );
}

/**
 * Builds a tool with cargo, unless it is there.
 * @param {string} program
 * @param {string} crate
 * @param {string} [version]
 */
function ensureCargoTool(program, crate, version) {
  const isThere = () => output(program, ["--version"])?.endsWith(version ?? "");
  if (isThere()) return;
  const folder = join(cache, version ? `${program}-${version}` : program);
  putFirstOnPath(folder);
  if (isThere()) return;
  say(`Building ${crate} into ${folder}. This takes a few minutes, once.`);
  const args = ["install", "--locked", crate, "--root", folder, ...(version ? ["--version", version] : [])];
  // The tool runs for a second at a time, so a quick build matters more than a quick tool.
  if (!attempt("cargo", args, { CARGO_PROFILE_RELEASE_OPT_LEVEL: "0", CARGO_PROFILE_RELEASE_LTO: "off" })) {
    stop(`${crate} could not be built. It needs a connection and a C compiler (on Debian, build-essential).`);
  }
}

/** Makes sure of all that the build needs, and puts it on the PATH of this process. */
export function ensureToolchain() {
  ensurePackages();
  ensureRust();
  ensureCargoTool("wasm-bindgen", "wasm-bindgen-cli", manifest.match(/wasm-bindgen = "=(.*)"/)?.[1]);
}

export function ensureWasmPack() {
  const conda = join(cache, "wasm-pack-conda");
  // It goes last on the PATH, so that nothing that comes with it hides the user's Rust.
  process.env.PATH = [process.env.PATH, ...programFolders(conda)].join(delimiter);
  const isThere = output("wasm-pack", ["--version"]) || existsSync(join(cache, "wasm-pack"));
  if (!isThere) fromConda(conda, ["wasm-pack"]);
  ensureCargoTool("wasm-pack", "wasm-pack");
}
