// Tables as CSV.

import { csvFormatRows } from "d3-dsv";

/** @typedef {(string | number | boolean | null | undefined)[][]} Table Its first row is the header. */

/**
 * A spreadsheet runs text that starts like a formula. An apostrophe in front keeps it text.
 * @param {Table[0][0]} cell
 */
const asText = (cell) =>
  typeof cell === "string" && /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : String(cell ?? "");

/** @param {Table} table */
export function writeCsv(table) {
  return `${csvFormatRows(table.map((row) => row.map(asText)))}\n`;
}

/** The mark at its start tells a spreadsheet that the text is UTF-8. @param {string} text */
export const csvBlob = (text) => new Blob(["\uFEFF", text], { type: "text/csv" });

/** @param {Table} table */
export const csvFile = (table) => csvBlob(writeCsv(table));
