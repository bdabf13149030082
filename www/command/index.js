// The `descent-lab` command under Node. All its work is in crates/cli.
//
// That work does not pause, so it runs in a worker. This thread stays free to print, and to clear up after a signal.

import { rmSync } from "node:fs";
import { constants } from "node:os";
import { Worker, isMainThread, parentPort, workerData } from "node:worker_threads";
import { bindings, init } from "../api/init.js";
import { nodeSystem } from "./system.js";

/** @typedef {["stdout" | "stderr" | "temporary", string] | ["status", number]} Message */

if (isMainThread) {
  const request = { words: process.argv.slice(2), isTerminal: process.stderr.isTTY };
  const worker = new Worker(new URL(import.meta.url), { workerData: request });
  /** @type {string[]} */
  const temporaries = [];
  worker.on("message", (/** @type {Message} */ [kind, content]) => {
    if (kind === "status") process.exitCode ??= content;
    else if (kind === "temporary") temporaries.push(content);
    else process[kind].write(content);
  });
  // A reader that has had enough, such as `head`, does not stop the work.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", ({ code }) => void (code === "EPIPE" || (process.exitCode = 1)));
  }
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => void ((process.exitCode = 128 + constants.signals[signal]), worker.terminate()));
  }
  process.once("exit", () => temporaries.forEach((path) => rmSync(path, { force: true })));
} else {
  const tell = (/** @type {Message} */ message) => parentPort?.postMessage(message);
  await init();
  tell(["status", bindings().runCommand(workerData.words, nodeSystem(tell, workerData.isTerminal))]);
}
