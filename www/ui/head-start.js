// The one-file page runs this before it has read the rest of itself. It starts the race's worker, which then unpacks
// the engine while the page's own script is compiled. `state/bridge.js` takes the worker over.

const source = `const engine = (${descentLabEngine})();
addEventListener("message", ({ data }) => engine.compiled(data).catch(() => {}), { once: true });
engine.serve();`;

try {
  globalThis.descentLabWorker = new Worker(
    URL.createObjectURL(new Blob([source], { type: "text/javascript" })),
  );
  globalThis.descentLabWorker.onerror = () => (globalThis.descentLabWorker = undefined);
} catch {
  // Where workers are forbidden, the page finds that out again and does without.
}
