// Quadratics in many dimensions, seen along their eigenvectors.

import { linesField } from "../../ui/views/lines-field.js";
import { readNumber } from "../../ui/words.js";
import { stage } from "./stage.js";

/** @typedef {NonNullable<import("../../ui/lab.js").Lab["fields"]>[string]} Field */

/** What is no number goes to the engine as it is, which says what is allowed. @param {string} line */
const numbersOf = (line) =>
  line
    .split(/[\s,[\]]+/)
    .filter(Boolean)
    .map((word) => readNumber(word) ?? word);

/** @type {(list: unknown) => string} */
const written = (list) => Array.from(/** @type {number[]} */ (list)).join(" ");

/** @type {Field} */
const listField = ({ app }, entry) =>
  linesField(
    app,
    entry,
    entry.value ? [written(entry.value)] : [],
    (lines) => (lines.length > 0 ? lines.flatMap(numbersOf) : undefined),
    "1 2 3",
  );

/** @type {Field} */
const matrixField = ({ app }, entry) => {
  const read = (/** @type {string[]} */ lines) =>
    lines
      .flatMap((line) => line.split("]"))
      .map(numbersOf)
      .filter(({ length }) => length > 0);
  return linesField(
    app,
    entry,
    /** @type {unknown[]} */ (entry.value ?? []).map(written),
    (lines) => (lines.length > 0 ? read(lines) : undefined),
    "2 1\n1 3",
  );
};

/** @type {import("../../ui/lab.js").Lab} */
export const quadraticLab = {
  key: "quadratic",
  stage,
  fields: { matrix: matrixField, eigenvalues: listField, linear: listField },
  controls: ["dimension", "condition", "spacing", "set"],
  subject: () => ["matrix", "eigenvalues", "linear"],
};
