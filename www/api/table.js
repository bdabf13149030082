// Reads a table as people save it. The engine does the reading.

import { MOST_TABLE_BYTES } from "#limits";
import { bindings, init } from "./init.js";

/** @import { TableHandle, Understood } from "#wasm" */
/** @typedef {number | string | null} Cell */
/** @typedef {Blob | ArrayBuffer | Uint8Array | string} TableSource A file, its bytes, or the text itself. */

/**
 * @typedef {object} Table
 * @property {string[]} columns The name of each column.
 * @property {Cell[][]} rows A cell for each column: a number, text, or null where it is missing.
 * @property {Understood} understood How it was read, with its missing cells and every row that was skipped.
 */

/**
 * @typedef {object} TableOptions Whatever is left out is worked out from the table.
 * @property {string} [separator] One character. A space stands for any run of spaces and tabs. By default it is
 *   the tab, semicolon, bar, comma or space that gives the most rows the same count of cells.
 * @property {boolean} [header] Whether the first row that is not skipped names the columns. By default it does
 *   if it has words where later rows have numbers, holds years, or counts 0, 1, 2.
 * @property {"." | ","} [decimal] The decimal mark. By default it is that under which more cells are numbers.
 * @property {string[]} [missing] The texts that stand for a missing cell. An empty cell always does. By default they
 *   are N/A, NaN, null, ?, a point, a spreadsheet's errors, and also -, NA and None unless they are categories.
 * @property {number[]} [skip] The rows to skip, by the number of their line, from 1. No others are then skipped. By
 *   default they are titles, units, comments, ruled lines, repeated headers, and notes and totals at the end.
 * @property {string} [encoding] A name such as "shift_jis", for a file in neither Unicode nor Windows-1252.
 */

/** @param {TableSource} source */
async function bytesOf(source) {
  const { size, byteLength = size } = Object(source);
  if (typeof source !== "string" && !(byteLength >= 0))
    throw new Error("readTable takes a file, its bytes, or text");
  // The engine would refuse it too, but only once it had been copied there.
  if (byteLength > MOST_TABLE_BYTES)
    throw new Error(`it is over ${MOST_TABLE_BYTES / 1e6} MB, which is the limit`);
  if (source instanceof Uint8Array) return source;
  // A byte-order mark keeps the option `encoding` from applying to what is text already.
  const isBare = typeof source === "string" && !source.startsWith("\ufeff");
  return new Uint8Array(await new Blob([isBare ? "\ufeff" : "", source]).arrayBuffer());
}

/**
 * Reads a table into the engine, takes something from it, and frees it.
 * @internal
 * @template Result
 * @param {TableSource} source
 * @param {TableOptions} options
 * @param {(table: TableHandle) => Result} take
 * @param {{ canAsk?: boolean }} [how] With `canAsk`, what could be read in two ways is a doubt, and no error.
 */
export async function withTable(source, options, take, { canAsk = false } = {}) {
  await init();
  /** @type {TableHandle | undefined} */
  let table;
  try {
    table = new (bindings().TableHandle)(await bytesOf(source), options, canAsk);
    return take(table);
  } catch (cause) {
    const { message } = /** @type {Error} */ (cause);
    throw new Error(`${Object(source).name ?? "The table"} cannot be read: ${message}.`, { cause });
  } finally {
    table?.free();
  }
}

/**
 * The first `count` rows of a table in the engine, which has `width` columns.
 * @internal
 * @param {TableHandle} table
 * @param {number} count
 * @param {number} width
 */
export function rowsOf(table, count, width) {
  const cells = table.cells(count);
  const { numbers, indices, texts } = cells;
  cells.free();
  /** @type {Cell[][]} */
  const rows = [];
  for (let at = 0, other = 0; at < numbers.length;) {
    const row = new Array(width);
    for (let column = 0; column < width; column++, at++)
      row[column] = Number.isNaN(numbers[at]) ? (texts[indices[other++]] ?? null) : numbers[at];
    rows.push(row);
  }
  return rows;
}

/** @type {(table: TableHandle) => Table} */
function plain(table) {
  const { columns, rowCount, understood } = table.info();
  return { columns, rows: rowsOf(table, rowCount, columns.length), understood };
}

/**
 * Reads a table. Rejects with the cause if it cannot be read, and names the option to give if it could be read in
 * two ways.
 *
 * A number may have marks between thousands, a currency sign, a percent sign (12% is 0.12), and brackets or a last
 * minus for a negative amount. Dates, and bounds such as <0.1, stay text. Empty rows, and empty columns with no name,
 * are dropped. A short row is filled with missing cells, unless spaces separate them. R's row names become a first
 * column, and columns with no header are called Column 1, Column 2 and so on.
 * @param {TableSource} source
 * @param {TableOptions} [options]
 * @returns {Promise<Table>}
 */
export function readTable(source, options = {}) {
  return withTable(source, options, plain);
}
