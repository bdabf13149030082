// What the benchmarks of the engine share.

import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

/**
 * @typedef {object} Row
 * @property {string} work
 * @property {number} ms The median time: CPU time, unless workers take part.
 * @property {string} check What showed that the answer is right.
 * @property {string} [beside]
 * @property {number} [besideMs]
 * @property {number} [ratio] How many times as fast the product is.
 * @property {number} [mb] The most memory that the engine held, in megabytes.
 */

/** Starts a clock of CPU time, which other load disturbs less than wall time. Calling it gives milliseconds. */
export function cpuClock() {
  const began = process.cpuUsage();
  return () => {
    const { user, system } = process.cpuUsage(began);
    return (user + system) / 1000;
  };
}

/**
 * The result of `work`, with its CPU time.
 * @template T
 * @param {() => T} work
 */
export function timed(work) {
  const elapsed = cpuClock();
  const result = work();
  return { ms: elapsed(), result };
}

/** @param {{ ms: number }[]} runs */
export const median = (runs) => runs.map(({ ms }) => ms).sort((a, b) => a - b)[runs.length >> 1];

/**
 * A row with the time of a `peer` that did the same work.
 * @param {Row} row
 * @param {string} peer
 * @param {number} ms
 * @returns {Row}
 */
export const beside = (row, peer, ms) => ({ ...row, beside: peer, besideMs: ms, ratio: ms / row.ms });

/** @type {<T>(count: number, work: () => T) => T[]} */
export const repeat = (count, work) => Array.from({ length: count }, work);

/**
 * The plain JavaScript CRF in `folder`, with the data that it is timed on.
 * @param {string} folder
 */
export async function plainYardstick(folder) {
  const { noisyX, plainCrf } = await import(pathToFileURL(resolve(folder, "reference/plain-crf.mjs")).href);
  const data = noisyX(1);
  return { data, plain: plainCrf(data) };
}

/**
 * Runs a benchmark and prints its rows, if its file is the one on the command line.
 * @param {string} url
 * @param {(folder?: string) => Promise<Row[]>} bench
 */
export async function runAlone(url, bench) {
  if (!process.argv[1] || url !== pathToFileURL(process.argv[1]).href) return;
  const rounded = ([key, value]) => [key, typeof value === "number" ? Number(value.toPrecision(3)) : value];
  const rows = await bench(process.argv[2]);
  console.table(rows.map((row) => Object.fromEntries(Object.entries(row).map(rounded))));
}
