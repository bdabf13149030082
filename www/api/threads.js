// Workers, alike in a browser and in Node.

import { expose, releaseProxy, wrap } from "comlink";
import nodeEndpoint from "comlink/dist/esm/node-adapter.mjs";

/** Node's worker threads, or undefined in a browser. An import would make bundlers look for them. */
const nodeThreads = globalThis.process?.getBuiltinModule?.("node:worker_threads");

/**
 * In a worker, answers the calls of the thread that started it.
 * @param {object} service
 */
export function answerCalls(service) {
  expose(service, nodeThreads?.parentPort ? nodeEndpoint(nodeThreads.parentPort) : undefined);
}

/** How many threads can run at once. */
export function coreCount() {
  return nodeThreads
    ? globalThis.process.getBuiltinModule("node:os").availableParallelism()
    : navigator.hardwareConcurrency;
}

/**
 * @template Api
 * @typedef {object} Thread
 * @property {import("comlink").Remote<Api>} remote
 * @property {<T>(call: Promise<T>) => Promise<T>} guard Makes a call reject if the worker ends before it answers.
 * @property {() => void} stop
 */

/** Why a call has no answer: its worker could not start, died, or was stopped. */
export class WorkerEnded extends Error {}

/** @type {Map<string, string>} There are only a few scripts, and making a URL for one takes several milliseconds. */
const urls = new Map();

/** @param {string} source */
function urlOf(source) {
  const url = urls.get(source) ?? URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  urls.set(source, url);
  return url;
}

/** @param {string} source */
function newWorker(source) {
  return nodeThreads
    ? new nodeThreads.Worker(source, { eval: true, execArgv: [] })
    : new Worker(urlOf(source));
}

/**
 * Starts a worker from the text of a classic script, which is the one kind that every host allows.
 * @template Api
 * @param {string} source
 * @returns {Thread<Api>}
 */
export function startThread(source) {
  /** @type {Set<(error: Error) => void>} */
  const waiting = new Set();
  /** @type {WorkerEnded | undefined} */
  let ending;
  const end = (/** @type {{ message?: string }} */ { message }) => {
    ending ??= new WorkerEnded(message ?? "The worker could not start");
    for (const reject of waiting) reject(ending);
  };

  const worker = newWorker(source);
  if ("on" in worker) worker.on("error", end).on("exit", () => end({ message: "The worker has ended" }));
  else worker.addEventListener("error", end);

  /** @type {import("comlink").Remote<Api>} */
  const remote = wrap("on" in worker ? nodeEndpoint(worker) : worker);
  let isStopped = false;
  return {
    remote,
    guard: (call) =>
      new Promise((resolve, reject) => {
        if (ending) reject(ending);
        waiting.add(reject);
        call.then(resolve, reject).finally(() => waiting.delete(reject));
      }),
    stop() {
      // Until it is released, Comlink holds the worker, and through it all that was waiting on it.
      if (!isStopped) remote[releaseProxy]();
      isStopped = true;
      worker.terminate();
      end({ message: "The worker was stopped" });
    },
  };
}
