// The shapes that the engine returns. Those of a config are generated: see scripts/lib/config-types.js.

/** @typedef {import("#config").Config} Config */
/** @typedef {Required<Config>} FullConfig A config with every default filled in. */
/** @typedef {"running" | "converged" | "diverged" | "lost" | "stalled"} Status */

/**
 * @typedef {object} Run Where one racer stands.
 * @property {number[]} params
 * @property {number} iteration
 * @property {number} cost
 * @property {Status} status
 * @property {string} [error] What went wrong in a custom rule's code, with its line.
 */

/** @typedef {Record<string, number>} Scores `mismatch`, or `nll` and `pixelError`, or `value`. */

/**
 * @typedef {object} Trace One racer's curve: a list for each quantity, with an entry for each point.
 * @property {number[]} iteration
 * @property {number[]} cost
 * @property {number[][]} params
 * @property {number[]} [batchSize] Only for a rule that chooses its own.
 * @property {number[]} [mismatch]
 * @property {number[]} [value]
 * @property {number[]} [nll]
 * @property {number[]} [pixelError]
 * @property {number[]} [heldOutNll]
 * @property {number[]} [heldOutPixelError]
 */

/** @typedef {{ symbol: string, name: string, values: number[] }} Term */

/**
 * @typedef {object} StepReport The numbers of a racer's next step, in the optimizer's coordinates.
 * @property {number} iteration
 * @property {string[]} formula `{m}` is a term of `before`, and `{m'}` one of `after`.
 * @property {Term[]} before
 * @property {Term[]} after
 * @property {number[] | null} fullGradient
 * @property {number[]} change
 * @property {(number | null)[]} effectiveStep
 * @property {boolean} skipped
 * @property {boolean} projected The formula's result is then moved to the nearest allowed point.
 * @property {number[]} items
 */

/** @typedef {{ mean: number, sd: number, low: number, median: number, high: number }} Spread */

/**
 * @typedef {object} RacerSummary
 * @property {string} label
 * @property {{ mean: number[], median: number[], low: number[], high: number[] }} curve `low` and `high` are quartiles.
 * @property {number} failed Runs that diverged, got lost or never held the goal. Every figure includes them.
 * @property {number | null} medianIterations To converge; null when half or more failed.
 * @property {number | null} medianCost
 * @property {Spread | null} finalScore
 * @property {{ realization: number, status: Status, failed: boolean, iterations: number | null, scores: number[] }[]} runs
 */

/**
 * @typedef {object} StudyResult
 * @property {FullConfig} config
 * @property {number} realizations
 * @property {number} done
 * @property {boolean} cancelled
 * @property {"iteration" | "cost"} clock
 * @property {string} score The key of the score that the curves show.
 * @property {number[]} times
 * @property {number | null} goal
 * @property {RacerSummary[]} racers
 */

/**
 * @typedef {object} Tuned
 * @property {string} label
 * @property {number} stepSize
 * @property {boolean} atEdge
 * @property {{ stepSize: number, time: number | null, scores: number[], failed: number }[]} steps
 */

/**
 * @typedef {object} TuneResult
 * @property {FullConfig} config The config with the best steps put in.
 * @property {Tuned[]} racers
 * @property {number} done Jobs finished.
 * @property {number} total Jobs planned so far. It grows when the grid is widened.
 * @property {boolean} cancelled
 */

/**
 * @typedef {{ type: "number", min: number, max: number, whole: boolean }
 *   | { type: "numbers", min: number, max: number, names: string[] }
 *   | { type: "flag" }
 *   | { type: "text", longest: number }
 *   | { type: "choice", options: [string, string][] }
 *   | { type: "group", entries: Entry[] }} Allowed
 */

/**
 * @typedef {object} Entry One declared setting, with the value that it took.
 * @property {string} key
 * @property {string} label
 * @property {string} help
 * @property {Allowed} allowed
 * @property {string | null} nullMeans
 * @property {string | null} ownType
 * @property {[number, number, boolean] | null} slider Its ends, and whether it is logarithmic.
 * @property {boolean} active
 * @property {any} value
 * @property {any} default
 */

/** @typedef {{ key: string, label: string, unit: string }} Score */

/**
 * @typedef {object} About The facts of a problem.
 * @property {string[]} params
 * @property {Score[]} scores
 * @property {string} costUnit
 * @property {number} passCost
 * @property {number} items
 * @property {boolean} costlyScore
 * @property {number | null} goal
 */

export {};
