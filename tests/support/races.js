// Small problems of each kind, for tests of the API.

import { createRace } from "../../dist/index.js";

/** The bowl ½‖x‖², whose gradient is x. */
export const bowl = (x) => ({ value: x.reduce((sum, value) => sum + (value * value) / 2, 0), gradient: x });

export const PROBLEMS = {
  registration: { kind: "registration", size: 64, radius: 12, fullSize: 128 },
  crf: { kind: "crf", width: 8, height: 8, imageCount: 6 },
  surface: { kind: "surface", shape: "rosenbrock", gradientNoise: 0.3 },
  function: { kind: "function", start: [3, -4, 1], evaluate: bowl },
};

/** A race with seed 1. A racer may be given as its kind alone. */
export function raceOn(problem, ...racers) {
  const optimizers = racers.map((racer) => (typeof racer === "string" ? { kind: racer } : racer));
  return createRace({ seed: 1, problem, optimizers });
}

/** The largest difference between two lists, relative to 1 + |expected|. */
export function gap(found, expected) {
  if (found.length !== expected.length) return Infinity;
  return Math.max(...expected.map((value, i) => Math.abs(found[i] - value) / (1 + Math.abs(value))));
}

/** For `assert.throws` and `assert.rejects`: an Error whose message holds each part. */
export const saying =
  (...parts) =>
  (error) =>
    error instanceof Error && parts.every((part) => error.message.includes(part));
