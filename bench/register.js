// Times `align` in the built WebAssembly, on one thread, and checks its answers.
//
//   node bench/register.js [FOLDER] [--alone] [--each]
//
// FOLDER holds cases.json, or registration/{cases,troubles,real}/cases.json. That is a list of pairs, whose images
// `fixed` and `moving` are 8-bit grey PNG files beside it. A pair gives its truth in one of two ways:
//
// - { name, group, matrix }, where an unrelated pair has a null matrix. Its error is the mean over the image.
// - { id, kind, points }, where each point is [xFixed, yFixed, xMoving, yMoving] and an unrelated pair has none.
//   Its error is the median. With a `floor`, the points are a person's, and the best matrix misses them by that much.
//
// With --alone the peers are left out. With --each every pair is printed.

import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { align, init, readImage } from "../dist/index.js";
import { ensurePackages } from "../scripts/lib/toolchain.js";
import { HARD_KINDS, hardPair } from "../tests/support/hard-pairs.js";
import { draw, errorOf, landscape, pairOf, similarity } from "../tests/support/pictures.js";
import { missesOf, quantile } from "../tests/support/scoring.js";
import { elastix, openCv } from "./register-peers.js";
import { SIFT, timePeer } from "./python.js";
import { beside, cpuClock, plainYardstick, repeat, runAlone, timed } from "./timing.js";

/** @import { Row } from "./timing.js" */

/** The error under which a pair is solved, and that from which an answer is wrong and not just inexact. */
function boundsOf({ floor, group }) {
  if (typeof floor === "number") return [1, 2].map((times) => times * Math.max(3, 1.5 * floor));
  // The truth of a pair from two seasons is itself a few tenths off.
  return [group === "satellite" ? 1.5 : 1, 3];
}

const median = (numbers) => quantile(numbers, 0.5);
const medianMs = (attempts) => median(attempts.map(({ ms }) => ms));
const isRelated = ({ matrix, points }) => Boolean(matrix ?? points?.length);
const related = (attempts) => attempts.filter(({ pair }) => isRelated(pair));
const unrelated = (attempts) => attempts.filter(({ pair }) => !isRelated(pair));

/** Scores `motion`, which is a result, a matrix, or null for a refusal. */
function score(pair, motion, ms) {
  let error = motion && Infinity;
  if (motion && pair.matrix) error = errorOf(motion.matrix ?? motion, pair.matrix, pair.fixed);
  else if (motion && isRelated(pair)) error = median(missesOf(motion, pair.points));
  const [solved, wrong] = boundsOf(pair);
  const isSolved = isRelated(pair) ? error !== null && error < solved : motion === null;
  return { pair, ms, error, isSolved, isWrong: error !== null && !(error < wrong) };
}

function ours(pair) {
  const { ms, result } = timed(() => align(pair.fixed, pair.moving));
  return {
    ...score(pair, result.matrix && result, ms),
    isBent: result.model === "deformable",
    outcome: result.reason ?? result.model,
  };
}

async function theirs(peer, pair) {
  const elapsed = cpuClock();
  const matrix = await peer(pair.fixed, pair.moving);
  return score(pair, matrix, elapsed());
}

function summary(attempts) {
  const [some, others] = [related(attempts), unrelated(attempts)];
  const solved = some.filter(({ isSolved }) => isSolved);
  return [
    some.length > 0 && `${solved.length}/${some.length} solved`,
    solved.length > 0 && `median ${median(solved.map(({ error }) => error)).toPrecision(2)} px`,
    some.length > 0 && `${some.filter(({ isWrong }) => isWrong).length} wrong`,
    others.length > 0 && `${others.filter(({ isSolved }) => isSolved).length}/${others.length} refused`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** The rows for our attempts on one set. Throws if an answer is wrong. */
function rowsOf(set, attempts, { each, yardstickMs }) {
  const nameOf = ({ pair }) => pair.name ?? pair.id;
  for (const one of each ? attempts : []) {
    console.log(nameOf(one), one.isSolved ? "solved" : "FAILED", one.outcome, one.error, `${one.ms} ms`);
  }
  const wrong = attempts.filter(({ isWrong }) => isWrong).map(nameOf);
  if (wrong.length > 0) throw new Error(`align called these aligned, but is wrong: ${wrong.join(", ")}`);
  const row = (work, ms, members) => ({
    work: `align, ${set}: ${work}`,
    ms,
    check: summary(members),
    ...(yardstickMs && {
      beside: `the plain CRF (${(ms / yardstickMs).toPrecision(2)} of it)`,
      besideMs: yardstickMs,
    }),
  });
  const [refused, bent] = [unrelated(attempts), attempts.filter(({ isBent }) => isBent)];
  return [
    row("median", medianMs(related(attempts)), attempts),
    ...(refused.length > 0 ? [row("no match", medianMs(refused), refused)] : []),
    ...(bent.length > 0 ? [row("bending", medianMs(bent), bent)] : []),
  ];
}

/** SIFT's attempts at the `entries` of a folder, whose images are those of our `own` attempts. */
function bySift(folder, entries, own) {
  const paths = entries.map(({ fixed, moving }) => [fixed, moving].map((name) => resolve(folder, name)));
  const { result } = timePeer(
    `${SIFT}
def attempt(paths):
    images, began = [cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in paths], time.process_time()
    matrix = match(*images)
    return [None if matrix is None else matrix.tolist(), 1000 * (time.process_time() - began)]
def work():
    with open("paths.json") as paths:
        return [attempt(pair) for pair in json.load(paths)]`,
    { "paths.json": JSON.stringify(paths) },
    1,
  );
  return result.map(([matrix, ms], k) => score(own[k].pair, matrix, ms));
}

/** @returns {Promise<Row[]>} */
async function onFolder(folder, options) {
  const read = (name) => readFileSync(join(folder, name));
  const entries = JSON.parse(read("cases.json"));
  // The peers in WebAssembly are set up for similarities, which only the pairs with a matrix are.
  const withPeers = !options.alone && entries.some(({ matrix }) => matrix);
  if (withPeers) ensurePackages(fileURLToPath(new URL(".", import.meta.url)));
  const peers = withPeers ? { "@itk-wasm/elastix": await elastix(), "OpenCV.js, ORB": await openCv() } : {};
  const programs = [ours, ...Object.values(peers).map((peer) => (pair) => theirs(peer, pair))];
  const attempts = programs.map(() => []);
  for (const [index, entry] of entries.entries()) {
    const [fixed, moving] = await Promise.all(
      [entry.fixed, entry.moving].map((name) => readImage(read(name))),
    );
    // The programs take turns, so that a change in load falls on all. Each has one run to warm up.
    for (const [k, attempt] of programs.entries()) {
      if (index === 0) await attempt({ ...entry, fixed, moving });
      attempts[k].push(await attempt({ ...entry, fixed, moving }));
    }
  }

  const [own, ...others] = attempts;
  const rows = rowsOf(basename(folder), own, options);
  const named = Object.keys(peers).map((name, k) => [name, others[k]]);
  if (!options.alone) named.push(["OpenCV's SIFT, natively", bySift(folder, entries, own)]);
  const besidePeers = named.map(([name, theirs]) =>
    beside(rows[0], `${name} (${summary(theirs)})`, medianMs(related(theirs))),
  );
  const kindOf = ({ pair }) => pair.group ?? pair.kind;
  const byKind = [...new Set(related(own).map(kindOf))].map((kind) => {
    const members = own.filter((attempt) => kindOf(attempt) === kind);
    return { work: `align, ${kind}`, ms: medianMs(members), check: summary(members) };
  });
  return [...rows, ...besidePeers, ...byKind];
}

/** The generated pairs, with seeds that the tests do not use. */
function onHardPairs(options) {
  const attempts = HARD_KINDS.flatMap((kind) => [101, 102, 103].map((seed) => ours(hardPair(kind, seed))));
  return rowsOf("generated", attempts, options);
}

/** The pairs that need no folder: a name, a side, and what is done to the moving picture. */
const DRAWN = [
  ["320 × 320", 320, (shade) => shade],
  ["ten times the pixels", 1012, (shade) => shade],
  ["a hundred times the pixels", 3200, (shade) => shade],
  ["another modality", 320, (shade) => Math.cos(shade / 25)],
  ["unrelated, so a whole search", 320, null],
];

/** @returns {Row[]} */
function onDrawnPairs() {
  return DRAWN.map(([name, side, change]) => {
    const size = { width: side, height: side };
    const matrix = similarity(size, { degrees: 117, scale: 0.9, shift: [20, -15] });
    const [fixed, moved] = pairOf(landscape(1, Math.max(4, side / 200)), size, matrix);
    const moving = change ? { ...size, data: moved.data.map(change) } : draw(size, landscape(2));
    const attempts = repeat(5, () => ours({ fixed, moving, matrix: change && matrix }));
    const check = summary(attempts.slice(0, 1));
    if (!attempts[0].isSolved) throw new Error(`register failed on "${name}": ${check}`);
    return { work: `align, ${name}`, ms: medianMs(attempts), check };
  });
}

/**
 * Throws if an answer is wrong. Installs the peers, if they are needed and missing.
 * @param {string} [folder]
 * @param {{ alone?: boolean, each?: boolean }} [options]
 * @returns {Promise<Row[]>}
 */
export async function benchRegister(folder, options = {}) {
  await init();
  if (folder && existsSync(join(folder, "cases.json"))) return onFolder(folder, options);
  const rows = [...onDrawnPairs(), ...onHardPairs(options)];
  if (!folder) return rows;
  const { plain } = await plainYardstick(folder);
  const yardstickMs = medianMs(repeat(3, () => timed(() => plain.sgd())));
  for (const set of ["cases", "troubles", "real"]) {
    rows.push(...(await onFolder(join(folder, "registration", set), { ...options, yardstickMs })));
  }
  return rows;
}

await runAlone(import.meta.url, () => {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { alone: { type: "boolean" }, each: { type: "boolean" } },
  });
  return benchRegister(positionals[0], values);
});
