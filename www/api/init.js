// Starts the engine. Its WebAssembly is inside the bundle, so nothing is fetched.

import payload from "#built/payload";
import instantiate, * as wasm from "#wasm";

/** @type {Promise<WebAssembly.Module> | undefined} */
let loading;
let isReady = false;

async function load() {
  const text = atob(payload);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  const module = await WebAssembly.compile(await new Response(unpacked).arrayBuffer());
  await instantiate({ module_or_path: module });
  isReady = true;
  return module;
}

/** The compiled engine, which workers share. */
export function compiled() {
  return (loading ??= load());
}

/** Starts the engine. Await it once before the other functions; calling it again costs nothing. */
export async function init() {
  await compiled();
}

/** The engine's bindings. Throws if it has not been started. */
export function bindings() {
  if (!isReady) throw new Error("Descent Lab is not started: call `await init()` first");
  return wasm;
}
