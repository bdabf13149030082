// Starts the engine. Its WebAssembly is inside the bundle, so nothing is fetched.

import ownPayload from "#built/payload";
import instantiate, * as wasm from "#wasm";

/** @type {Promise<WebAssembly.Module> | undefined} */
let loading;
/** @type {WebAssembly.Memory | undefined} */
let memory;

/** @param {Payload} payload */
async function compile(payload) {
  const text = atob(payload);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  // A Blob would send the bytes to the browser's own process and back.
  const stream = /** @type {ReadableStream} */ (new Response(packed).body);
  return WebAssembly.compile(
    await new Response(stream.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer(),
  );
}

/** @param {WebAssembly.Module | Payload} code */
async function load(code) {
  const module = code instanceof WebAssembly.Module ? code : await compile(code);
  ({ memory } = await instantiate({ module_or_path: module }));
  return module;
}

/**
 * Starts the engine, and gives its compiled code, which threads share.
 * @internal
 * @param {WebAssembly.Module | Payload} [code] A worker is sent the code, compiled if another thread has done that.
 */
export function compiled(code = ownPayload) {
  return (loading ??= load(code));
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
