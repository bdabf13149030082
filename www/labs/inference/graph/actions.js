// The changes that a user makes to a graph and to the question that is asked of it. The engine makes each edit.

import { withoutRacers } from "../../../formats/config.js";
import { keep, setExperiment } from "../../../ui/state/document.js";

/** @import { App } from "../../../ui/app.js" */
/** @import { Config } from "../../../api/types.js" */
/** @import { Settings } from "../../../ui/state/document.js" */
/** @typedef {"infer" | "decode" | "learn"} Task */

/** @type {Record<Task, Config["optimizers"]>} The racers that a task starts with. */
const FIRST_RACERS = {
  infer: [{ kind: "lbp" }, { kind: "gibbs" }],
  decode: [{ kind: "icm" }, { kind: "annealing" }, { kind: "lp" }],
  learn: [{ kind: "sgd" }, { kind: "adam" }, { kind: "lbfgs" }],
};
/** The methods that some graphs refuse, for their width, their lack of arrows or their tables. */
const MAY_BE_REFUSED = [
  "elimination",
  "junctionTree",
  "exact",
  "exactSamples",
  "forward",
  "rejection",
  "swap",
];

/** @type {(problem: Settings) => Task} */
export const taskOf = ({ kind, task = "infer" }) => (kind === "learning" ? "learn" : task);

/** The graph that shows, which a config may leave to its default. @param {App} app */
const runningGraph = ({ runner }) => /** @type {Settings | undefined} */ (runner.config?.problem)?.graph;

/**
 * Sets some of the problem's settings.
 * @param {App} app
 * @param {(problem: Settings) => Settings | Promise<Settings>} settingsFor It is given the problem as it then stands.
 * @param {{ key: string, gesture?: object, refit?: (config: Config) => Config }} how `key` is the control that it counts
 *   as, and `refit` adapts the racers.
 */
function set(app, settingsFor, { key, gesture, refit = (config) => config }) {
  /** @type {import("../../../ui/state/document.js").Action} */
  const action = async (document) => {
    const { config } = document.experiment;
    const settings = Object.entries({ ...config.problem, ...(await settingsFor(config.problem)) });
    const problem = /** @type {Config["problem"]} */ (
      Object.fromEntries(settings.filter(([, value]) => value !== undefined))
    );
    return setExperiment({ config: refit({ ...config, problem }) })(document);
  };
  return app.edit(action, { isAllowed: app.canSet(key), gesture });
}

/** @type {(config: Config) => Config} An order of elimination names nodes, which may be gone. */
const withoutOrders = (config) => ({
  ...config,
  optimizers: config.optimizers.map((racer) => ("first" in racer ? { ...racer, first: "" } : racer)),
});

/**
 * @param {App} app
 * @param {import("#wasm").Edit} edit
 * @param {object} [gesture]
 */
export function editGraph(app, edit, gesture) {
  const edited = async (/** @type {Settings} */ { kind, graph = runningGraph(app), evidence }) => {
    const next = await app.runner.call((session) =>
      session.ask("inference", "edited", { graph, evidence }, edit),
    );
    return kind === "learning" ? { graph: next.graph } : next;
  };
  const refit = ["rename", "removeNode"].includes(edit.kind) ? withoutOrders : undefined;
  return set(app, edited, { key: "graph", gesture, refit });
}

/**
 * Fixes a node's state, or frees the node if it has that state already.
 * @param {App} app
 * @param {string} name
 * @param {string} state
 */
export function toggleEvidence(app, name, state) {
  const toggled = (/** @type {Settings} */ { evidence }) => {
    const known = new Map(Object.entries(evidence ?? {}));
    if (known.has(name) && String(known.get(name)) === state) known.delete(name);
    else known.set(name, state);
    return { evidence: Object.fromEntries(known) };
  };
  return set(app, toggled, { key: "evidence" });
}

/** @param {App} app */
export const clearEvidence = (app) => set(app, () => ({ evidence: undefined }), { key: "evidence" });

/**
 * Goes to another graph. Racers that cannot run on it leave the race.
 * @param {App} app
 * @param {string | import("#config").GraphSpec} graph
 */
export async function openGraph(app, graph) {
  const settings = () => ({ graph, evidence: undefined, samples: undefined });
  const refit = (/** @type {Config} */ config) => {
    const rest = withoutRacers(config, ({ kind }) => MAY_BE_REFUSED.includes(kind));
    return rest.optimizers.length > 0 ? rest : { ...rest, optimizers: FIRST_RACERS[taskOf(config.problem)] };
  };
  const isOpen =
    (await set(app, settings, { key: "graph", refit: withoutOrders })) ||
    (await set(app, settings, { key: "graph", refit }));
  if (isOpen) app.choose({ view: { node: 0 } });
}

/**
 * Asks another question of the same graph. Each task's own settings and racers are kept for a return to it.
 * @param {App} app
 * @param {Task} task
 * @param {Settings} [settings] More settings of the problem.
 */
export function openTask(app, task, settings = {}) {
  return app.edit((document) => {
    const { experiment, drafts } = document;
    const { config, length } = experiment;
    const { graph = runningGraph(app), evidence } = /** @type {Settings} */ (config.problem);
    const left = keep("graph", { [taskOf(config.problem)]: { id: document.id, config, length, drafts } })(
      document,
    );
    const kept = left.kept.graph[task]?.id === document.id ? left.kept.graph[task] : undefined;
    const before = kept?.config.problem;
    const problem =
      task === "learn"
        ? { ...(before?.graph === graph && before), kind: "learning", graph, ...settings }
        : {
            kind: "graph",
            task,
            graph,
            evidence: evidence ?? (before?.graph === graph ? before.evidence : {}),
            ...settings,
          };
    const next = { optimizers: FIRST_RACERS[task], ...kept?.config, seed: config.seed, problem };
    return { ...setExperiment({ config: next, length: kept?.length })(left), drafts: kept?.drafts ?? [] };
  });
}

/**
 * Opens a model, or samples to learn the present one's tables from.
 * @param {App} app
 * @param {File} file
 */
export function openFile(app, file) {
  const ask = async (/** @type {string} */ name) => {
    try {
      return await app.runner.call((session) => session.ask("inference", name, file), false);
    } catch (cause) {
      throw new Error(`Cannot read ${file.name}: ${/** @type {Error} */ (cause).message}.`, { cause });
    }
  };
  return app.attempt(async () =>
    /\.(csv|tsv)$/i.test(file.name)
      ? openTask(app, "learn", { samples: await ask("samplesIn") })
      : openGraph(app, await ask("graphIn")),
  );
}
