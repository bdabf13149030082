// What the Fit lab runs in the race's worker.

import { rowsOf, withTable } from "../../api/table.js";

/** @import { ColumnContent, FitColumns, RaceHandle, TableFit, TableInfo } from "#wasm" */
/** @import { Cell, TableOptions } from "../../api/table.js" */

/** @typedef {TableInfo & { contents: ColumnContent[], preview: Cell[][] }} Reading What was made of a table. */

const PREVIEW_ROWS = 4;

/**
 * Reads a table, and sets up a fit to it unless something is in doubt. Whatever was understood before an error is
 * given with it, so that the user can correct that.
 * @param {unknown} _race
 * @param {File} file
 * @param {TableOptions} options
 * @param {FitColumns} [columns]
 */
export async function openTable(_race, file, options, columns) {
  /** @type {{ reading?: Reading, fit?: TableFit, error?: string }} */
  const result = {};
  const take = (/** @type {import("#wasm").TableHandle} */ table) => {
    const info = table.info();
    const preview = rowsOf(table, PREVIEW_ROWS, info.columns.length);
    result.reading = { ...info, contents: table.contents(), preview };
    if (info.doubts.length === 0) result.fit = table.fit(columns);
  };
  await withTable(file, options, take, { canAsk: true }).catch(({ message }) => (result.error = message));
  return result;
}

/**
 * What each racer predicts for one row.
 * @param {RaceHandle} race
 * @param {Cell[]} row
 */
export const predict = (race, row) => race.runs().map((_, racer) => race.predict(racer, [row])[0]);
