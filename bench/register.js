// Times `register` in the built WebAssembly, on one thread, and checks its answers.
//
//   node bench/register.js [FOLDER] [--alone]
//
// FOLDER holds cases.json, or registration/cases/cases.json: a list of { name, group, fixed, moving, matrix }.
// The images are 8-bit grey PNG files beside it, and an unrelated pair has a null matrix. A case may name its
// `model`. With --alone the peers are left out.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { init, readImage, register } from "../dist/index.js";
import { ensurePackages } from "../scripts/lib/toolchain.js";
import { draw, errorOf, landscape, pairOf, similarity } from "../tests/support/pictures.js";
import { elastix, openCv } from "./register-peers.js";
import { cpuClock, runAlone } from "./timing.js";

/** @import { Row } from "./timing.js" */

/** An answer that is this many pixels off is wrong, and not just inexact. */
const WRONG = 3;
/** The truth of a pair from two seasons is itself a few tenths off. */
const solvedUnder = ({ group }) => (group === "satellite" ? 1.5 : 1);

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const ours = (fixed, moving, model) => register(fixed, moving, { model }).matrix;

/** Runs `align` on one case. */
async function attempt(align, pair) {
  const elapsed = cpuClock();
  const matrix = await align(pair.fixed, pair.moving, pair.model);
  const ms = elapsed();
  const error = matrix && (pair.matrix ? errorOf(matrix, pair.matrix, pair.fixed) : Infinity);
  const isSolved = pair.matrix ? error !== null && error < solvedUnder(pair) : matrix === null;
  return { pair, ms, error, isSolved, isWrong: error !== null && !(error < WRONG) };
}

const medianMs = (attempts) => median(attempts.filter(({ pair }) => pair.matrix).map(({ ms }) => ms));

function summary(attempts) {
  const [related, unrelated] = [true, false].map((is) => attempts.filter(({ pair }) => !!pair.matrix === is));
  const solved = related.filter(({ isSolved }) => isSolved);
  return [
    related.length > 0 && `${solved.length}/${related.length} solved`,
    solved.length > 0 && `median ${median(solved.map(({ error }) => error)).toPrecision(2)} px`,
    related.length > 0 && `${related.filter(({ isWrong }) => isWrong).length} wrong`,
    unrelated.length > 0 &&
      `${unrelated.filter(({ isSolved }) => isSolved).length}/${unrelated.length} refused`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** @returns {Promise<Row[]>} */
async function onCases(given, withPeers) {
  const folder = existsSync(join(given, "cases.json")) ? given : join(given, "registration/cases");
  const read = (name) => readFileSync(join(folder, name));
  if (withPeers) ensurePackages(fileURLToPath(new URL(".", import.meta.url)));
  const peers = withPeers ? { "@itk-wasm/elastix": await elastix(), "OpenCV.js, ORB": await openCv() } : {};
  const programs = [ours, ...Object.values(peers)];
  const attempts = programs.map(() => []);
  for (const [index, entry] of JSON.parse(read("cases.json")).entries()) {
    const [fixed, moving] = await Promise.all(
      [entry.fixed, entry.moving].map((name) => readImage(read(name))),
    );
    // The programs take turns, so that a change in load falls on all. Each has one run to warm up.
    for (const [k, align] of programs.entries()) {
      if (index === 0) await align(fixed, moving);
      attempts[k].push(await attempt(align, { ...entry, fixed, moving }));
    }
  }

  const [own, ...others] = attempts;
  const wrong = own.filter(({ isWrong }) => isWrong).map(({ pair }) => pair.name);
  if (wrong.length > 0) throw new Error(`register called these aligned, but is wrong: ${wrong.join(", ")}`);
  const overall = { work: "register, median over the pairs", ms: medianMs(own), check: summary(own) };
  const besidePeers = Object.keys(peers).map((name, k) => ({
    ...overall,
    beside: `${name} (${summary(others[k])})`,
    besideMs: medianMs(others[k]),
    ratio: medianMs(others[k]) / overall.ms,
  }));
  const byGroup = [...new Set(own.map(({ pair }) => pair.group))].map((group) => {
    const members = own.filter(({ pair }) => pair.group === group);
    return { work: `register, ${group}`, ms: median(members.map(({ ms }) => ms)), check: summary(members) };
  });
  return [...(withPeers ? besidePeers : [overall]), ...byGroup];
}

/** The pairs that need no folder: a name, a side, and what is done to the moving picture. */
const DRAWN = [
  ["320 × 320", 320, (shade) => shade],
  ["ten times the pixels", 1012, (shade) => shade],
  ["a hundred times the pixels", 3200, (shade) => shade],
  ["another modality", 320, (shade) => Math.cos(shade / 25)],
  ["unrelated, so a whole search", 320, null],
];

/** @returns {Promise<Row[]>} */
async function onDrawnPairs() {
  const rows = [];
  for (const [name, side, change] of DRAWN) {
    const size = { width: side, height: side };
    const matrix = similarity(size, { degrees: 117, scale: 0.9, shift: [20, -15] });
    const [fixed, moved] = pairOf(landscape(1, Math.max(4, side / 200)), size, matrix);
    const moving = change ? { ...size, data: moved.data.map(change) } : draw(size, landscape(2));
    const attempts = [];
    while (attempts.length < 5)
      attempts.push(await attempt(ours, { fixed, moving, matrix: change && matrix }));
    const check = summary(attempts.slice(0, 1));
    if (!attempts[0].isSolved) throw new Error(`register failed on "${name}": ${check}`);
    rows.push({ work: `register, ${name}`, ms: median(attempts.map(({ ms }) => ms)), check });
  }
  return rows;
}

/**
 * Throws if an answer is wrong. Installs the peers, if there is a folder and they are missing.
 * @param {string} [folder]
 * @param {{ alone?: boolean }} [options]
 * @returns {Promise<Row[]>}
 */
export async function benchRegister(folder, { alone = false } = {}) {
  await init();
  const drawn = await onDrawnPairs();
  return [...(folder ? await onCases(folder, !alone) : []), ...drawn];
}

await runAlone(import.meta.url, () => {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { alone: { type: "boolean" } },
  });
  return benchRegister(positionals[0], values);
});
