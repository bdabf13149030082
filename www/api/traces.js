// A race's curves, in the form that the API and the element give them.

/**
 * One racer's curve, with an entry in each list for each point. Each score has a list under its key.
 * `batchSize` is there only for a rule that chooses its own, and `weights` only for a fit.
 * @typedef {{ iteration: number[], cost: number[], params: number[][], weights?: number[][], batchSize?: number[] } & Record<string, number[]>} Trace
 */

/**
 * The engine's curves, as plain lists under the names of their scores.
 * @internal
 * @param {import("#wasm").Columns[]} columns
 * @param {import("#wasm").About} about
 */
export function plainTraces(columns, { scores: names }) {
  return columns.map(
    ({ iteration, cost, batchSize, params, weights, scores }) =>
      /** @type {Trace} */ ({
        iteration: [...iteration],
        cost: [...cost],
        params: Array.from(iteration, (_, point) => params.map((column) => column[point])),
        ...(weights.length > 0 && {
          weights: Array.from(iteration, (_, point) => weights.map((column) => column[point])),
        }),
        ...(batchSize.length > 0 && { batchSize: [...batchSize] }),
        ...Object.fromEntries(names.map(({ key }, index) => [key, [...scores[index]]])),
      }),
  );
}
