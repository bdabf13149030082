// In a worker: carries a table of points from the moving image, or from the frames of a stack, to the fixed one.

import { mapPoints } from "../../api/align.js";
import { readTableAndText } from "../../api/table.js";
import { csvFile } from "../../formats/csv.js";
import { stemOf } from "../../formats/names.js";

/** @param {File} file */
export const isTable = (file) => /\.(csv|tsv|txt)$/i.test(file.name);

/**
 * A cell keeps its text, since 007 may be a name. A number with a sign or a comma is written as a number, because
 * the new file has decimal points, and marks text that starts like a formula.
 * @param {import("../../api/table-cells.js").Cell} cell
 * @param {string} text
 */
const asWritten = (cell, text) => (typeof cell === "number" && /^\s*[-+−]|,/.test(text) ? cell : text);

/**
 * The table with two more columns, which are empty where a point has no place.
 * @param {File} file It has columns x and y. For a stack it also has frame, from 0, or ImageJ's slice, from 1.
 * @param {import("../../api/align.js").Alignment[]} results One for a pair, or one for each frame.
 */
export async function movePoints(file, results) {
  const { columns, rows, textAt } = await readTableAndText(file);
  const find = (/** @type {string} */ name) =>
    columns.findIndex((column) => column.trim().toLowerCase() === name);
  const [x, y] = [find("x"), find("y")];
  const [time, first] = find("frame") >= 0 ? [find("frame"), 0] : [find("slice"), 1];
  if (x < 0 || y < 0 || (results.length > 1 && time < 0)) {
    const wanted = results.length > 1 ? "x, y, and frame (from 0) or slice (from 1)" : "x and y";
    throw new Error(
      `${file.name} must have columns named ${wanted}. It has ${columns.slice(0, 12).join(", ")}.`,
    );
  }
  const moved = rows.map((row, at) => {
    const result = results.length > 1 ? results[Number(row[time] ?? NaN) - first] : results[0];
    const point = [row[x], row[y]].filter((cell) => typeof cell === "number");
    const [place] =
      result?.matrix && point.length === 2 ? mapPoints(result, [point], { inverse: true }) : [[NaN, NaN]];
    return [
      ...row.map((cell, column) => asWritten(cell, textAt(at, column))),
      ...place.map((value) => (Number.isFinite(value) ? Number(value.toFixed(4)) : null)),
    ];
  });
  return {
    name: `${stemOf(file.name)}-aligned.csv`,
    blob: csvFile([[...columns, "x_aligned", "y_aligned"], ...moved]),
  };
}
