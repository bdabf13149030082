// What the text of a table's cell stands for.

/** @typedef {number | string | null} Cell */

/** What spreadsheets, R, pandas and databases write for a missing value. */
const MISSING = /^(|na|n\/a|nan|null|<na>|\\n|[-–—?.]|#(n\/a|div\/0!|value!|ref!|num!))$/i;
/** Digits and marks, with any sign, currency, exponent and percent sign. */
const NUMBER = /^([-+−–(]?)\s?[$€£¥]?\s?([-−]?)([.,]?\d[\d.,'’\s]*?)(e[-+−]?\d+)?\s?[$€£¥]?(%?)(\)?)$/i;
/** Digits under each decimal mark. Thousands may be separated by the other mark, a space or an apostrophe. */
const DIGITS = {
  ".": /^(\d*|[1-9]\d{0,2}([,'’\s]\d{3})+)(\.\d*)?$/,
  ",": /^(\d*|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d*)?$/,
};
/** Once one decimal mark leads by this many numbers, the rest of a long table is not looked at. */
const DECISIVE_LEAD = 100;
const WHOLE = /^-?\d+$/;
const WITH_POINT = /^-?\d+\.\d+$/;

/** The parts of a number. Digits may be full-width, and a minus may follow them. @param {string} text */
const asNumber = (text) =>
  text
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace(/^(.*\d)-$/, "-$1")
    .match(NUMBER);

/**
 * The table's decimal mark. Most numbers can be read under only one mark, and they decide how 1,234 is read.
 * @param {string[][]} rows
 * @param {string} separator
 * @returns {"." | ","}
 */
function decimalMark(rows, separator) {
  const votes = { ".": 0, ",": 0 };
  let doubtful = "";
  for (const row of rows) {
    for (const cell of row) {
      const digits = WHOLE.test(cell) ? undefined : asNumber(cell.trim())?.[3];
      if (!digits) continue;
      const [isPoint, isComma] = [DIGITS["."].test(digits), DIGITS[","].test(digits)];
      if (isPoint !== isComma) votes[isPoint ? "." : ","]++;
      else if (isPoint && /[.,]/.test(digits)) doubtful ||= cell.trim();
    }
    if (Math.abs(votes["."] - votes[","]) > DECISIVE_LEAD) break;
  }
  if (votes["."] !== votes[","]) return votes["."] > votes[","] ? "." : ",";
  // Semicolons separate cells where the comma is the decimal mark.
  const usual = separator === ";" ? "," : ".";
  if (!doubtful || doubtful.includes(usual) || separator === ",") return usual;
  const fix = "Say which decimal mark it has, or save it with no marks between thousands";
  throw new Error(`the mark in ${doubtful} could be a decimal one, or part thousands. ${fix}`);
}

/**
 * A function that reads the cells of these rows.
 * @param {string[][]} rows
 * @param {string} separator
 * @param {"." | ","} [decimal]
 * @returns {(text: string) => Cell}
 */
export function cellReader(rows, separator, decimal = decimalMark(rows, separator)) {
  return (written) => {
    if (WHOLE.test(written) || (decimal === "." && WITH_POINT.test(written))) return Number(written);
    const text = written.trim();
    if (MISSING.test(text)) return null;
    const [, sign, innerSign, digits, exponent = "e0", percent, closing] = asNumber(text) ?? [];
    if (!digits || !DIGITS[decimal].test(digits) || (sign === "(") !== (closing === ")"))
      return text.normalize();
    const plain = digits
      .split(decimal)
      .map((part) => part.replace(/\D/g, ""))
      .join(".");
    const size = Number(`${plain}e${Number(exponent.slice(1).replace("−", "-")) - (percent ? 2 : 0)}`);
    // Accountants put a negative amount in brackets.
    return innerSign || (sign && sign !== "+") ? -size : size;
  };
}
