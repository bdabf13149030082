// How time and memory grow when one size of a job is ten times the usual.

import assert from "node:assert/strict";
import { draw, landscape } from "../tests/support/pictures.js";
import { cpuClock, median } from "./timing.js";

/** @import { Row } from "./timing.js" */

let copies = 0;

/** A copy of the package with an engine of its own, and that engine's memory, which only ever grows. */
async function freshEngine() {
  const api = await import(`../dist/index.js?copy=${copies++}`);
  const { instantiate } = WebAssembly;
  let memory;
  WebAssembly.instantiate = async (...args) => {
    const instance = await instantiate(...args);
    memory = instance.exports?.memory ?? memory;
    return instance;
  };
  await api.init().finally(() => (WebAssembly.instantiate = instantiate));
  return { api, memory };
}

/** Builds a race, runs it, and returns its first and last score. */
function race({ createRace }, problem, iterations) {
  const race = createRace({ seed: 1, problem, optimizers: [{ kind: "adam" }] });
  const score = () => Object.values(race.measure()[0])[0];
  const first = score();
  race.step(iterations);
  // A longer CRF curve has more points, each a pass over the data, which would be more than ten times the job.
  if (problem.kind === "registration") race.trace();
  const last = score();
  race.free();
  return [first, last];
}

/** Aligns a movie whose frames sway by a pixel, and returns the last one's error before and after. */
function movie({ registerStack }, count, options) {
  const [scene, size] = [landscape(1), { width: 96, height: 96 }];
  const both = [0, 1].map((shift) => draw(size, (x, y) => scene(x - shift, y)));
  const frames = Array.from({ length: count }, (_, at) => both[at % 2]);
  return [1, Math.abs(registerStack(frames, options).at(-1).motion.shiftX - 1)];
}

/** Infers the end of a long chain, and returns how far it is from the stationary distribution before and after. */
function chain({ createGraph }, count) {
  const nodes = Array.from({ length: count }, (_, at) => ({ name: `x${at}`, states: ["a", "b"] }));
  const factors = nodes
    .slice(1)
    .map(({ name }, at) => ({ nodes: [`x${at}`, name], table: [0.9, 0.1, 0.3, 0.7] }));
  const { marginals } = createGraph({ nodes, factors }).infer();
  return [0.25, Math.abs(marginals[`x${count - 1}`][0] - 0.75)];
}

/** @typedef {(api: any, times: number) => number[] | Promise<number[]>} Job */

/** @type {[string, Job][]} */
const JOBS = [
  ["a movie, 10 × the frames", (api, times) => movie(api, 200 * times, {})],
  [
    "a movie that may bend, 10 × the frames",
    (api, times) => movie(api, 100 * times, { model: "deformable" }),
  ],
  ["a graph, 10 × the nodes", (api, times) => chain(api, 2000 * times)],
  [
    "a registration, 10 × the pixels",
    (api, times) => {
      const zoom = Math.sqrt(times);
      return race(api, { kind: "registration", size: Math.round(256 * zoom), radius: 32 * zoom }, 4000);
    },
  ],
  ["a registration, 10 × the iterations", (api, times) => race(api, { kind: "registration" }, 2000 * times)],
  [
    "a registration, 10 × 100,000 iterations",
    (api, times) => race(api, { kind: "registration" }, 1e5 * times),
  ],
  [
    "a CRF, 10 × the pixels",
    (api, times) => {
      const side = Math.round(32 * Math.sqrt(times));
      return race(api, { kind: "crf", width: side, height: side }, 300);
    },
  ],
  [
    "a CRF, 10 × the images",
    (api, times) => race(api, { kind: "crf", imageCount: 100 * times }, 300 * times),
  ],
  [
    "a study, 10 × the realizations",
    async ({ study }, times) => {
      const optimizers = ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam"].map((kind) => ({
        kind,
      }));
      const options = { realizations: 50 * times, workers: 0 };
      const { racers } = await study({ seed: 1, problem: { kind: "registration" }, optimizers }, options);
      return [racers[0].curve.median[0], racers[0].curve.median.at(-1)];
    },
  ],
];

/** @param {Job} job @param {number} times */
async function measure(job, times) {
  const [{ api, memory }, runs] = [await freshEngine(), []];
  // The first run warms the engine up.
  for (let round = 0; round < 4; round++) {
    const elapsed = cpuClock();
    const [first, last] = await job(api, times);
    runs.push({ ms: elapsed() });
    assert.ok(last < 0.2 * first, `the score went only from ${first} to ${last}`);
  }
  return { ms: median(runs.slice(1)), mb: memory.buffer.byteLength / 2 ** 20 };
}

/** @returns {Promise<Row[]>} */
export async function benchGrowth() {
  const rows = [];
  for (const [name, job] of JOBS) {
    const [usual, large] = [await measure(job, 1), await measure(job, 10)];
    const [time, memory] = [large.ms / usual.ms, large.mb / usual.mb].map((growth) => growth.toFixed(1));
    const check = `it converged, in ${time} × the time and ${memory} × the memory`;
    rows.push({ work: `Growth: ${name}`, ...large, check, beside: "the usual size", besideMs: usual.ms });
  }
  return rows;
}
