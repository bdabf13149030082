// The element as an anywidget module, which Jupyter, Colab, marimo and MyST can show. The build puts it after the
// element's own code. Arrays cross as `{ float32: bytes }`, since JSON is slow for them and has no NaN.

/**
 * @typedef {object} Model What is kept in step with Python. In MyST there is no Python, and so no `state`.
 * @property {(key: string) => any} get
 * @property {(key: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(event: string, listener: (message: any) => void) => void} on Its listeners go when the view does.
 */

/** Results go back to Python after this many milliseconds of quiet, so that a drag or a play sends them once. */
const QUIET = 150;

/**
 * A copy of a value, with every part for which `replace` gives something replaced by that.
 * @param {any} value
 * @param {(part: any) => unknown} replace
 * @returns {any}
 */
function mapDeep(value, replace) {
  if (!(value instanceof Object)) return value;
  const inner = (/** @type {unknown} */ part) => mapDeep(part, replace);
  const entries = () => Object.entries(value).map(([key, part]) => [key, inner(part)]);
  return replace(value) ?? (Array.isArray(value) ? value.map(inner) : Object.fromEntries(entries()));
}

/** @param {unknown} value */
const unpack = (value) =>
  mapDeep(
    value,
    ({ float32: bytes }) =>
      bytes && new Float32Array(bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.byteLength)),
  );

/** @param {unknown} value */
const pack = (value) =>
  mapDeep(value, (part) =>
    ArrayBuffer.isView(part)
      ? { float32: new DataView(Float32Array.from(/** @type {Float32Array} */ (part)).buffer) }
      : undefined,
  );

/** @param {{ model: Model, el: HTMLElement }} view */
function render({ model, el }) {
  const lab = /** @type {import("./element.js").DescentLabElement} */ (document.createElement("descent-lab"));
  // JupyterLab would take keys that are typed in the element for its own commands.
  lab.dataset.lmSuppressShortcuts = "true";
  const { jpThemeLight } = document.body.dataset;
  if (jpThemeLight) lab.setAttribute("theme", jpThemeLight === "true" ? "light" : "dark");
  for (const [name, value] of Object.entries(model.get("attributes") ?? {})) lab.setAttribute(name, value);
  for (const textContent of model.get("lessons") ?? [])
    lab.append(Object.assign(document.createElement("script"), { type: "text/markdown", textContent }));

  let timer = 0;
  const send = (/** @type {object} */ state) => {
    model.set("state", state);
    model.save_changes();
  };
  const report = () => {
    clearTimeout(timer);
    const gather = async () => ({ curves: await lab.trace(), runs: lab.runs, config: pack(lab.config) });
    timer = window.setTimeout(() => gather().then(send, () => {}), QUIET);
  };
  const draw = () => lab.drawPaths(model.get("paths"));
  const open = () => {
    lab.config = unpack(model.get("given_config")) ?? undefined;
    lab.ready.then(draw).catch(({ message }) => send({ error: message }));
  };
  /** @type {Record<string, (count: number) => unknown>} */
  const commands = {
    open,
    play: () => lab.play(),
    pause: () => lab.pause(),
    step: (count) => lab.step(count),
  };
  el.append(lab);
  if (model.get("state")) {
    model.on("change:paths", draw);
    model.on("msg:custom", ({ command, count }) => commands[command](count));
    for (const type of ["configchange", "progress", "finish"]) lab.addEventListener(type, report);
    open();
  }
  return () => {
    clearTimeout(timer);
    lab.remove();
  };
}

export default { render };
