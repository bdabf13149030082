// The one-file page runs this before its own script. It starts the race's worker, which then unpacks the engine while
// that script is compiled, so the first picture comes about a fifth sooner. `state/bridge.js` takes the worker over.

/** The page's script runs after this many milliseconds, even if the worker has not started. */
const LONGEST_WAIT = 200;

const SOURCE = `addEventListener("message", ({ data: payload }) => {
  postMessage("started");
  const engine = (${descentLabEngine})();
  engine.compiled(payload).catch(() => {});
  engine.serve();
}, { once: true });`;

const refused = () => (globalThis.descentLabWorker = null);

/** It settles when the worker has the payload, or has failed. A browser refuses a worker either at once or later. */
const started = new Promise((resolve) => {
  const worker = new Worker(URL.createObjectURL(new Blob([SOURCE], { type: "text/javascript" })));
  globalThis.descentLabWorker = worker;
  worker.onmessage = resolve;
  worker.onerror = () => resolve(refused());
  setTimeout(resolve, LONGEST_WAIT);
}).catch(refused);

// A worker cannot start while the page's thread is busy. So the page's script is held back, as text, until it has.
addEventListener("DOMContentLoaded", async () => {
  await started;
  const held = /** @type {HTMLScriptElement} */ (document.querySelector("script[data-held]"));
  held.replaceWith(Object.assign(document.createElement("script"), { text: held.text, nonce: held.nonce }));
});
