// The element as an anywidget module, which Jupyter, Colab, marimo and MyST can show. The build puts it after the
// element's own code. Arrays cross as `{ float32: bytes }`, since JSON is slow for them and has no NaN.

import { includes, isObject } from "../formats/members.js";

/** @typedef {{ name: "open" | "play" | "pause" | "step", number: number, count?: number, length?: number, time?: number }} Command */

/**
 * @typedef {object} Model What is kept in step with Python. In MyST there is no Python, and so no `state`.
 * @property {(key: string) => any} get
 * @property {(key: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(event: string, listener: (message: any) => void) => void} on Its listeners go when the view does.
 */

/** Results go back to Python after this many milliseconds of quiet, so that a drag or a play sends them once. */
const QUIET = 150;
/** Jupyter closes a kernel's socket on a message of 10 MiB. This many numbers stay well under that, even as text. */
const MOST_NUMBERS = 200_000;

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

/** @type {(value: any) => number} */
const numbersIn = (value) =>
  ArrayBuffer.isView(value)
    ? Object(value).length
    : value instanceof Object
      ? Object.values(value).reduce((sum, part) => sum + numbersIn(part), 0)
      : 1;

/**
 * A config for Python, which has the data that it gave and the recordings already. Data that the reader has put in
 * on the page go too, unless they are too large.
 * @param {any} config
 * @param {any} given
 */
function forPython({ problem, optimizers, ...rest }, given) {
  const lighter = (/** @type {[string, unknown]} */ [key, value]) => {
    if (!isObject(value)) return [key, value];
    if (given?.problem?.[key] && includes(value, given.problem[key])) return [key, { asGiven: true }];
    return [key, numbersIn(value) > MOST_NUMBERS ? null : pack(value)];
  };
  /** Which of the given racers a recorded one replays, since it may have been renamed, copied or moved up. */
  const origin = (/** @type {any} */ { recording }, /** @type {number} */ at) =>
    recording === undefined
      ? undefined
      : [at, ...(given?.optimizers?.keys() ?? [])].find(
          (one) => given?.optimizers?.[one]?.recording === recording,
        );
  return {
    ...rest,
    problem: Object.fromEntries(Object.entries(problem).map(lighter)),
    optimizers: optimizers.map((/** @type {object} */ racer, /** @type {number} */ at) => ({
      ...racer,
      recording: origin(racer, at),
    })),
  };
}

/**
 * Curves with few enough points to send. Each keeps its last.
 * @param {Record<string, unknown[]>[]} curves
 */
function thinned(curves) {
  const stride = Math.ceil(numbersIn(curves) / MOST_NUMBERS);
  const thin = (/** @type {unknown[]} */ all) =>
    all.filter((_, at) => at % stride === 0 || at === all.length - 1);
  return curves.map((curve) =>
    Object.fromEntries(Object.entries(curve).map(([key, all]) => [key, thin(all)])),
  );
}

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

  /** The numbers of the last command that was begun, and of the last that was done. */
  let [begun, done, timer] = [0, 0, 0];
  let queue = Promise.resolve();
  /** @type {any} */
  let given;
  const send = (/** @type {object} */ state) => {
    model.set("state", state);
    model.save_changes();
  };
  const gather = async () => {
    const [curves, { config, length, time } = {}] = [thinned(await lab.trace()), lab.experiment];
    if (begun === done)
      send({ done, curves, runs: lab.runs, config: forPython(config, given), length, wanted: time });
  };
  const report = () => {
    clearTimeout(timer);
    timer = window.setTimeout(() => gather().catch(() => {}), QUIET);
  };
  const draw = () => lab.drawPaths(model.get("paths"));
  /** @param {Command} command */
  const obey = async ({ name, count, length, time }) => {
    if (name !== "open") return lab[name](count);
    for (const [key, value] of Object.entries({ length, time }))
      if (value !== undefined) lab.setAttribute(key, String(value));
    lab.config = given = unpack(model.get("given_config")) ?? undefined;
    await draw();
  };
  const follow = () => {
    for (const command of /** @type {Command[]} */ (model.get("commands"))) {
      if (command.number <= begun) continue;
      const number = (begun = command.number);
      queue = queue
        .then(() => obey(command))
        .then(report, ({ message }) => send({ done: number, error: message }))
        .then(() => void (done = number));
    }
  };
  el.append(lab);
  if (model.get("state")) {
    model.on("change:paths", draw);
    model.on("change:commands", follow);
    for (const type of ["configchange", "progress", "finish"]) lab.addEventListener(type, report);
    follow();
  }
  return () => {
    clearTimeout(timer);
    lab.remove();
  };
}

export default { render };
