// The results of a race, a study and a tuning, as tables to export.

/** @import { StudyResult, TuneResult } from "../api/study.js" */
/** @import { Table } from "../formats/csv.js" */
/** @import { Race } from "./app.js" */

/** A fit's weights in the table's units, or else the parameters. @param {import("#wasm").About} about */
const paramNames = ({ weights, params }) => (weights.length > 0 ? weights : params);

/** @type {(race: Race, traces: import("#wasm").Columns[]) => Table} */
export function curvesTable({ setup: { about }, labels }, traces) {
  const rows = traces.flatMap(({ iteration, cost, scores, params, weights }, racer) =>
    Array.from(iteration, (_, point) => [
      labels[racer],
      ...[iteration, cost, ...scores, ...(weights.length > 0 ? weights : params)].map(
        (column) => column[point],
      ),
    ]),
  );
  return [
    ["racer", "iteration", "cost", ...about.scores.map(({ key }) => key), ...paramNames(about)],
    ...rows,
  ];
}

/** @type {(race: Race) => Table} */
export function standingsTable({ setup: { about }, frame, labels, latest }) {
  const rows = frame.runs.map(({ status, iteration, cost, params, weights }, racer) => [
    ...[labels[racer], status, iteration, cost],
    ...about.scores.map((_, score) => latest(racer, score)),
    ...(weights ?? params),
  ]);
  return [
    ["racer", "status", "iteration", "cost", ...about.scores.map(({ key }) => key), ...paramNames(about)],
    ...rows,
  ];
}

/** @type {(result: StudyResult, race: Race) => Record<string, Table>} */
export function studyTables({ racers, times, clock, score, done }, { setup }) {
  return {
    summary: [
      [
        "racer",
        "runs",
        "failed",
        "medianIterations",
        "medianCost",
        "finalMedian",
        "finalMean",
        "finalSd",
        "medianReached",
      ],
      ...racers.map(({ label, failed, medianIterations, medianCost, finalScore, medianReached }) => [
        label,
        done,
        failed,
        medianIterations,
        medianCost,
        finalScore?.median,
        finalScore?.mean,
        finalScore?.sd,
        medianReached,
      ]),
    ],
    curves: [
      ["racer", clock, "mean", "lowerQuartile", "median", "upperQuartile"],
      ...racers.flatMap(({ label, curve }) =>
        times.map((time, at) => [
          label,
          time,
          curve.mean[at],
          curve.low[at],
          curve.median[at],
          curve.high[at],
        ]),
      ),
    ],
    runs: [
      ["racer", "realization", "status", "failed", "iterationsToGoal", score, "reached"],
      ...racers.flatMap(({ label, runs }) =>
        runs.map((run) => [
          label,
          run.realization,
          run.status,
          run.failed,
          run.iterations,
          run.scores[setup.primaryScore],
          run.reached,
        ]),
      ),
    ],
  };
}

/** @type {(result: TuneResult, race: Race) => Table} */
export function tuningTable({ racers }, { setup }) {
  const rows = racers.flatMap(({ label, steps, stepSize: best, outcome }) =>
    steps.map(({ stepSize, time, scores, failed }) => [
      label,
      stepSize,
      time,
      scores[setup.primaryScore],
      failed,
      outcome === "found" && stepSize === best,
    ]),
  );
  return [["racer", "stepSize", "timeToGoal", "finalScore", "failed", "isBest"], ...rows];
}
