// What the paper says of the rules themselves, and two of its formulas as they are printed.

import { say } from "../lib/shell.js";
import { createRace, tune } from "./engine.js";
import { fixed } from "./numbers.js";

/** @import { Report } from "./report.js" */
/** @import { Config } from "../../www/api/types.js" */

/** Divides by 1 − d, and feeds that back. */
const PRINTED_ADAM = `function step({ x, gradient, state = { m: [0, 0], c: [0, 0] }, stepSize }) {
  const m = gradient.map((g, i) => (0.9 * state.m[i] + 0.1 * g) / 0.1);
  const c = gradient.map((g, i) => (0.999 * state.c[i] + 0.001 * g * g) / 0.001);
  if (!c.every(Number.isFinite)) throw new Error("overflow");
  return { x: x.map((value, i) => value - (stepSize * m[i]) / Math.sqrt(c[i] + 1e-8)), state: { m, c } };
}`;

/** Takes its gradient at α + βm. A custom rule gets the gradient at its x, so x is that point. */
const PRINTED_NESTEROV = `function step({ x, gradient, state = [0, 0], stepSize }) {
  const m = gradient.map((g, i) => 0.9 * state[i] + stepSize * g);
  return { x: x.map((value, i) => value - 0.9 * state[i] - m[i] + 0.9 * m[i]), state: m };
}`;

/**
 * Each racer's curve, and the iteration from which its height stays under a millionth.
 * @param {Config} config
 */
function descend(config) {
  const race = createRace(config);
  race.step(2000);
  const [traces, runs, { optimizers }] = [race.trace(), race.runs, race.config];
  race.free();
  return traces.map(({ value = [], iteration, params }, racer) => ({
    ...runs[racer],
    ...optimizers[racer],
    path: params,
    time: iteration[value.findLastIndex((height) => height >= 1e-6) + 1] ?? Infinity,
  }));
}

/** @param {Report} report */
async function lookAhead(report) {
  const panels = [0.02, 0.2, 1].map((stepSize) => ({
    panel: `η = ${stepSize}`,
    racers: descend({
      seed: 1,
      problem: { kind: "surface", condition: 20 },
      optimizers: [
        { kind: "sgd", stepSize },
        { kind: "momentum", stepSize },
        { kind: "nesterov", stepSize },
        { kind: "custom", label: "Nesterov as printed", code: PRINTED_NESTEROV, stepSize },
        { kind: "adam", stepSize },
        { kind: "custom", label: "Adam as printed", code: PRINTED_ADAM, stepSize },
      ],
    }),
  }));
  const rows = panels.map(({ panel, racers }) => [
    panel,
    ...racers.map(({ status, error, iteration, time }) =>
      status === "diverged" ? `${error ? "overflows" : "diverges"} at ${iteration}` : fixed(time),
    ),
  ]);
  report.table("valley", ["Step", ...panels[0].racers.map(({ label = "" }) => label)], rows);
  const across = panels.flatMap(({ panel, racers }) =>
    racers
      .slice(0, 3)
      .flatMap(({ label = "", path }) =>
        path.slice(0, 80).map(([, y], x) => ({ panel, racer: label, x, y })),
      ),
  );
  await report.plot("look-ahead", across, {
    title: "Momentum and Nesterov (the paper's figure 1)",
    x: { title: "Iteration" },
    y: { title: "Position across the valley" },
  });
}

/** The same bowl and start, turned together. @param {Report} report */
async function longBowl(report) {
  const rows = [];
  for (const angle of [0, 15, 45]) {
    const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
    const start = [-4 * cos - 2 * sin, -4 * sin + 2 * cos];
    const { config } = await tune(
      {
        seed: 1,
        problem: { kind: "surface", condition: 50, angle, start },
        optimizers: [{ kind: "sgd" }, { kind: "adagrad" }],
      },
      { realizations: 1, length: 2000, goal: 1e-6, workers: 0 },
    );
    rows.push([
      `${angle}°`,
      ...descend(config).map(({ time, stepSize }) => `${fixed(time)} at η = ${stepSize}`),
    ]);
  }
  report.table("bowl", ["Turned by", "SGD", "Adagrad"], rows);
}

/** @param {Report} report */
export async function ruleExperiments(report) {
  say("The rules on a valley");
  await lookAhead(report);
  await longBowl(report);
}
