// Runs the built-in lessons as the page would, for the tests of their claims.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createRace, init, study } from "../../dist/index.js";
import { raceOf } from "../../www/formats/lesson.js";
import { Course } from "../../www/ui/course.js";

await init();

/** The course with no labs, since those need a DOM. */
export const COURSE = new Course([]);
export const LESSONS = COURSE.lessons;

/** The problems that take seconds at their lessons' sizes, by model, images or kind, made small. */
const SMALL = {
  wave: { size: 96 },
  bspline: { cells: 4, fullSize: 128 },
  crf: { width: 8, height: 8, imageCount: 12 },
  strokes: {
    image: { width: 32, height: 24, data: Array.from({ length: 32 * 24 }, (_, at) => (at % 32) + (at % 7)) },
    strokes: [0, 1, 2].map((label) => ({ label, radius: 60, points: [200 + 300 * label, 500] })),
  },
};

export function small({ problem, optimizers, ...rest }) {
  const smaller =
    SMALL[problem.model] ??
    SMALL[problem.kind === "registration" ? (problem.images ?? "wave") : problem.kind];
  const fitted = (racer) => (racer.batchSize > smaller?.imageCount ? { ...racer, batchSize: 12 } : racer);
  return { ...rest, problem: { ...problem, ...smaller }, optimizers: optimizers.map(fitted) };
}

/** The config and the length of a lesson's set-up, with some settings of its problem replaced. */
export function setUp(id, label, problem = {}) {
  const lesson = COURSE.find(id);
  const chosen = lesson.setups?.find((setUp) => setUp.label === label);
  assert.ok(chosen || !label, `${id} has no set-up "${label}"`);
  const { config, length } = raceOf(lesson, chosen);
  return { config: { ...config, problem: { ...config.problem, ...problem } }, length };
}

/** One run to a time, or to its end. A lesson with no length is run for 400 iterations, or a cost of 1000. */
export function run({ config, length }, time = length, { withTraces = true } = {}) {
  const race = createRace(config);
  if (race.config.clock === "cost") race.advanceTo(time ?? 1000);
  else race.step(time ?? 400);
  const result = { scores: race.measure(), runs: race.runs, traces: withTraces ? race.trace() : [] };
  race.free();
  return result;
}

const studies = new Map();

/** The racers of a study. */
export async function many({ config, length }, realizations = 50) {
  const key = JSON.stringify([config, length, realizations]);
  if (!studies.has(key)) studies.set(key, await study(config, { realizations, length, workers: 0 }));
  return studies.get(key).racers;
}

export const firstUnder = ({ iteration, mismatch, value }, goal) =>
  iteration[(mismatch ?? value).findIndex((score) => score < goal)];
export const near = (value, claimed, share = 0.2) =>
  assert.ok(Math.abs(value / claimed - 1) < share, `${value} is not ${claimed}`);
export const lowest = (values) => values.indexOf(Math.min(...values));
export const column = (list, key) => list.map((item) => item[key]);
export const each = (list, check) =>
  list.forEach((item, index) =>
    assert.ok(check(item, index), `at ${index}: ${JSON.stringify(item).slice(0, 80)}`),
  );

/** Makes a test of each lesson on some kinds of problem. `claims` has a function for each id but an assignment's. */
export function testClaims(kinds, claims) {
  for (const { id, setups = [] } of LESSONS.filter(
    ({ config, assignment }) => !assignment && kinds.includes(config.problem.kind),
  )) {
    test(`the claims of the lesson ${id} hold`, async () => {
      for (const { label } of setups) createRace(setUp(id, label).config).free();
      await claims[id]();
    });
  }
}

/** A config with every default written out, as the builder saves it, and a length that is quick to run. */
export function writtenOut(config, length) {
  const race = createRace(small(config));
  const full = race.config;
  race.free();
  const longest =
    { crf: 360, quadratic: 500, strokes: 90_000 }[config.problem.kind] ??
    (full.clock === "cost" ? 2500 : 120);
  return { config: full, length: Math.min(length ?? Infinity, longest) };
}
