// From a table and a choice of its columns to the data of a fit. It touches no DOM.

/** @import { Table } from "../../api/table.js" */

/**
 * @typedef {object} Chosen A table that was opened, and which of its columns are used.
 * @property {string} name
 * @property {Table} table
 * @property {number} target
 * @property {number[]} features
 */

/** A column of text with more different values than this is taken for names, however many rows it has. */
const MOST_USUAL_CLASSES = 10;

/**
 * What a column holds. Text in which most rows differ is names, which predict nothing.
 * @param {Table} table
 * @param {number} column
 * @returns {"numbers" | "classes" | "names" | "row numbers" | "mostly empty"}
 */
export function contentOf({ rows }, column) {
  const cells = rows.map((row) => row[column]).filter((cell) => cell !== null);
  if (2 * cells.length <= rows.length) return "mostly empty";
  const texts = cells.filter((cell) => typeof cell === "string");
  // A stray word among numbers is for the engine to refuse, which says where it is.
  if (2 * texts.length <= cells.length) {
    const isCounting =
      column === 0 && rows.length > 2 && cells.every((cell, row) => cell === Number(cells[0]) + row);
    return isCounting ? "row numbers" : "numbers";
  }
  // Classes repeat, so a short table can show only a few.
  const mostClasses = Math.min(texts.length / 2, Math.sqrt(texts.length) + 2, MOST_USUAL_CLASSES);
  return new Set(texts).size > Math.max(2, mostClasses) ? "names" : "classes";
}

/**
 * The first choice for a table: its last column of numbers or classes is the target, and the others are features.
 * @param {string} name
 * @param {Table} table
 * @returns {Chosen}
 */
export function firstChoice(name, table) {
  const contents = table.columns.map((_, column) => contentOf(table, column));
  const holding = (/** @type {string[]} */ ...kinds) =>
    [...contents.keys()].filter((column) => kinds.includes(contents[column]));
  const usable = [holding("numbers", "classes"), holding("numbers", "classes", "row numbers")].find(
    ({ length }) => length > 1,
  );
  if (!usable) throw new Error(`${name} needs two columns of numbers or classes: a feature and a target.`);
  return { name, table, target: usable[usable.length - 1], features: usable.slice(0, -1) };
}

/**
 * The settings of a fit to the chosen columns. A network stays, and otherwise the model follows the target.
 * @param {Chosen} chosen
 * @param {string | undefined} model
 */
export function settingsOf({ table: { columns, rows }, target, features }, model) {
  if (features.length === 0) throw new Error("A fit needs at least one feature.");
  const targets = rows.map((row) => row[target]);
  const known = targets.filter((cell) => cell !== null);
  const hasClasses = known.every((cell) => typeof cell === "string") || new Set(known).size === 2;
  return {
    model: model === "network" ? model : hasClasses ? "logistic" : "linear",
    data: {
      features: rows.map((row) => features.map((column) => row[column])),
      targets,
      names: features.map((column) => columns[column]),
      targetName: columns[target],
    },
  };
}

/**
 * The racers for data of another size. A batch may hold no more rows than there are, and a name that was given for
 * its old size would mislead, so each racer with a batch size of its own is named by it.
 * @param {import("#config").Optimizer[]} optimizers
 * @param {number} rows
 * @returns {import("#config").Optimizer[]}
 */
export function racersFor(optimizers, rows) {
  return optimizers.map((racer) => {
    if (!("batchSize" in racer) || !racer.batchSize) return racer;
    const fits = racer.batchSize <= rows;
    const isNamedByBatch = optimizers.some(
      (other) => "batchSize" in other && other.batchSize !== racer.batchSize,
    );
    const label = fits ? `Batch of ${racer.batchSize}` : "Usual batch";
    return { ...racer, batchSize: fits ? racer.batchSize : undefined, ...(isNamedByBatch && { label }) };
  });
}
