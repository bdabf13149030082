// Starts the engine. Its WebAssembly is inside the bundle, so nothing is fetched.

import payload from "#built/payload";
import { XzReadableStream } from "xz-decompress";
import instantiate, * as wasm from "#wasm";

/** @type {Promise<WebAssembly.Module> | undefined} */
let loading;
/** @type {WebAssembly.Memory | undefined} */
let memory;

async function compile() {
  const text = atob(payload);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const unpacked = new XzReadableStream(new Blob([packed]).stream());
  return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
}

/** @param {WebAssembly.Module | undefined} known */
async function load(known) {
  const module = known ?? (await compile());
  ({ memory } = await instantiate({ module_or_path: module }));
  return module;
}

/**
 * Starts the engine, and gives its compiled code, which threads share.
 * @internal
 * @param {WebAssembly.Module} [known] That code, if another thread has compiled it.
 */
export function compiled(known) {
  return (loading ??= load(known));
}

/** Starts the engine. Await it once before the other functions; calling it again costs nothing. */
export async function init() {
  await compiled();
}

/** The most memory that the engine has needed at once on this thread. */
export function engineBytes() {
  return memory?.buffer.byteLength ?? 0;
}

/**
 * The engine's bindings. Throws if it has not been started.
 * @internal
 */
export function bindings() {
  if (!memory) throw new Error("Descent Lab is not started: call `await init()` first");
  return wasm;
}
