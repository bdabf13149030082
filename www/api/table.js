// Reads a table as people save it from a spreadsheet.

import Papa from "papaparse";
import { MOST_FEATURES, MOST_ROWS } from "#limits";
import { cellReader } from "./table-cells.js";

/** @typedef {import("./table-cells.js").Cell} Cell */

/**
 * @typedef {object} Table
 * @property {string[]} columns The name of each column.
 * @property {Cell[][]} rows A cell for each column: a number, text, or null where it is missing.
 */

const MOST_BYTES = 400e6;
/** The separator and the header are judged from this many rows at the top. */
const FIRST_ROWS = 100;
/** A comma comes late, since it may also be a decimal mark. */
const SEPARATORS = ["\t", ";", "|", ","];

/** @param {Uint8Array} bytes */
function decode(bytes) {
  const start = String.fromCharCode(...bytes.subarray(0, 1000));
  if (start.startsWith("\xff\xfe")) return new TextDecoder("utf-16le").decode(bytes);
  if (start.startsWith("\xfe\xff")) return new TextDecoder("utf-16be").decode(bytes);
  if (start.includes("\0")) throw new Error("it is not text. From a spreadsheet, save it as CSV");
  const text = new TextDecoder().decode(bytes);
  // Excel's plain CSV is in the old Windows encoding, which is almost never valid UTF-8.
  return text.includes("\ufffd") ? new TextDecoder("windows-1252").decode(bytes) : text;
}

/**
 * The first separator that splits most of the top rows, or "" if the table has one column.
 * @param {string} text
 */
function separatorOf(text) {
  const top = text.slice(0, 1e6);
  const partsMost = (/** @type {string} */ delimiter) => {
    const { data } = Papa.parse(top, { delimiter, preview: FIRST_ROWS, skipEmptyLines: "greedy" });
    return 2 * data.filter((row) => /** @type {string[]} */ (row).length > 1).length > data.length;
  };
  return SEPARATORS.find(partsMost) ?? "";
}

const filled = (/** @type {Cell[]} */ row) => row.filter((cell) => cell !== null).length;
const isText = (/** @type {Cell | undefined} */ cell) => typeof cell === "string";

/**
 * The index of the header, or -1 if there is none, and that of the first row of data.
 * @param {Cell[][]} top
 */
function findHeader(top) {
  const width = Math.max(...top.map(filled));
  const columns = [...Array(Math.max(...top.map((row) => row.length))).keys()];
  const count = (/** @type {number} */ column, /** @type {string} */ type) =>
    top.filter((row) => typeof row[column] === type).length;
  const body = top.slice(top.length >> 1);
  const numeric = columns.filter(
    (column) =>
      count(column, "number") > 0 && 2 * body.filter((row) => isText(row[column])).length < body.length,
  );
  const isTitle = (/** @type {Cell[]} */ row) => width > 1 && filled(row) === 1 && row.some(isText);
  // Columns may be named by years, or by 0, 1, 2 as pandas names them.
  const isCounting = (/** @type {Cell[]} */ row) =>
    numeric.length > 2 &&
    numeric.every(
      (column, at) => Number.isInteger(row[column]) && row[column] === Number(row[numeric[0]]) + at,
    );
  const isWords = (/** @type {Cell[]} */ row) =>
    numeric.filter((column) => isText(row[column])).length >
    numeric.filter((column) => typeof row[column] === "number").length;

  const first = Math.max(
    0,
    top.findIndex((row) => !isTitle(row)),
  );
  if (numeric.length === 0) return { header: first, start: first + 1 };
  if (isCounting(top[first]) && !top.slice(first + 1).some(isCounting))
    return { header: first, start: first + 1 };
  // Notes may stand above the header, and units below it. So the header is the fullest row of words.
  const isFull = (/** @type {Cell[]} */ row) => filled(row) >= Math.max(1, width - 1);
  const named = top.findIndex((row) => !isTitle(row) && isWords(row) && isFull(row));
  const isAbove = (/** @type {Cell[]} */ row) =>
    isText(row.find((cell) => cell !== null)) && (isWords(row) || filled(row) < width || filled(row) < 3);
  if (named < 0 || !top.slice(0, named).every(isAbove)) return { header: -1, start: first };
  let start = named;
  while (start < top.length && isWords(top[start])) start++;
  const isUnits = (/** @type {Cell[]} */ row) =>
    row.every((cell) => cell === null || /^[([]/.test(String(cell)));
  const words = [...top.keys()].slice(named, start).filter((at) => at === named || !isUnits(top[at]));
  return { header: words.reduce((best, at) => (filled(top[at]) >= filled(top[best]) ? at : best)), start };
}

/**
 * @param {string} text
 * @param {"." | "," | undefined} decimal
 * @returns {Table & { textAt: (row: number, column: number) => string }}
 */
function parse(text, decimal) {
  const body = text
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .replace(/^"?sep=."?\n/, "");
  const delimiter = separatorOf(body);
  /** @type {Papa.ParseResult<string[]>} */
  const { data, errors } = Papa.parse(body, {
    delimiter: delimiter || "\t",
    newline: "\n",
    preview: 2 * MOST_ROWS + FIRST_ROWS,
  });
  if (errors.length > 0)
    throw new Error(`row ${(errors[0].row ?? 0) + 1} has a quotation mark that is not closed`);
  const lines = [...data.keys()].filter(
    (line) => data[line].some((cell) => cell.trim()) && !/^#\s/.test(data[line][0]),
  );
  if (lines.length === 0) throw new Error("it is empty");
  if (lines.length > MOST_ROWS + FIRST_ROWS || data.length >= 2 * MOST_ROWS + FIRST_ROWS)
    throw new Error(`it has over ${MOST_ROWS} rows, which is the limit`);
  if (lines.some((line) => data[line].length > MOST_FEATURES + 1))
    throw new Error(`it has over ${MOST_FEATURES} features and a target, which is the limit`);

  const read = cellReader(
    lines.map((line) => data[line]),
    delimiter,
    decimal,
  );
  const cells = lines.map((line) => data[line].map(read));
  const { header, start } = findHeader(cells.slice(0, FIRST_ROWS));
  const names = header < 0 ? [] : data[lines[header]].map((name) => name.trim().normalize());
  const width = header < 0 ? (cells[start]?.length ?? 0) : names.length;
  // A note under the table, or a row of totals, is no row of data.
  const isFooter = (/** @type {Cell[]} */ row) =>
    (width > 1 && filled(row) === 1 && isText(row[0])) || /^(grand )?(total|sum)s?:?$/i.test(String(row[0]));
  let end = cells.length;
  while (end > start && isFooter(cells[end - 1])) end--;
  const rows = cells.slice(start, end);
  if (rows.length === 0) throw new Error("it has no rows under its header");
  if (rows.length > MOST_ROWS) throw new Error(`it has over ${MOST_ROWS} rows, which is the limit`);
  const long = rows.findIndex((row) => row.length > width && filled(row.slice(width)) > 0);
  if (long >= 0) {
    const counts = `row ${lines[start + long] + 1} has ${rows[long].length} cells, but the table has ${width} columns`;
    throw new Error(`${counts}. A cell that holds the separator must stand in quotation marks`);
  }
  const kept = [...Array(width).keys()].filter(
    (column) => names[column] || rows.some((row) => (row[column] ?? null) !== null),
  );
  return {
    columns: kept.map((column, at) => names[column] || `Column ${at + 1}`),
    rows: rows.map((row) => kept.map((column) => row[column] ?? null)),
    textAt: (row, column) => data[lines[start + row]][kept[column]] ?? "",
  };
}

/**
 * Reads a table whose cells are separated by commas, semicolons or tabs. A title above the header and empty rows are
 * skipped. Rejects with the cause if the table cannot be read, or if its numbers could be read in two ways.
 * @param {Blob | ArrayBuffer | Uint8Array | string} source A file, its bytes, or the text itself.
 * @param {{ decimal?: "." | "," }} [options] The decimal mark, for a table that does not show which it has.
 * @returns {Promise<Table>}
 */
export async function readTable(source, { decimal } = {}) {
  const { columns, rows } = await readTableAndText(source, decimal);
  return { columns, rows };
}

/**
 * As `readTable`, with a function that gives a cell as it was written.
 * @param {Blob | ArrayBuffer | Uint8Array | string} source
 * @param {"." | ","} [decimal]
 */
export async function readTableAndText(source, decimal) {
  if (decimal !== undefined && decimal !== "." && decimal !== ",")
    throw new Error(`options.decimal is ${String(decimal)}, but must be "." or ","`);
  if (typeof source !== "string" && !(Object(source).size >= 0 || Object(source).byteLength >= 0))
    throw new Error("readTable takes a file, its bytes, or text");
  const blob = new Blob([/** @type {BlobPart} */ (source)]);
  try {
    if (blob.size > MOST_BYTES) throw new Error(`it is over ${MOST_BYTES / 1e6} MB, which is the limit`);
    return parse(decode(new Uint8Array(await blob.arrayBuffer())), decimal);
  } catch (cause) {
    throw new Error(
      `${Object(source).name ?? "The table"} cannot be read: ${/** @type {Error} */ (cause).message}.`,
      { cause },
    );
  }
}
