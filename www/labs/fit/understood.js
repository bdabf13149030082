// What was understood of a table, with a control to correct each part.

import { html, nothing } from "lit";

import { lineField, select } from "../../ui/views/parts.js";
import { listed, number, readList } from "../../ui/words.js";

/** @import { Doubt, SkipReason, Understood } from "#wasm" */
/** @import { TableOptions } from "../../api/table.js" */
/** @typedef {(set: TableOptions) => unknown} Correct */

/** For each option that is chosen from a list: its label, and the words for each value. */
const CHOICES = {
  separator: ["Separator", { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces" }],
  header: ["First row", { true: "Names", false: "Data" }],
  decimal: ["Decimal mark", { ".": "Point: 1.5", ",": "Comma: 1,5" }],
  encoding: [
    "Encoding",
    {
      "UTF-8": "Unicode",
      "windows-1252": "Western",
      "windows-1250": "Central European",
      "windows-1251": "Cyrillic",
      macintosh: "Old Mac",
      Shift_JIS: "Japanese",
      GBK: "Chinese",
      "EUC-KR": "Korean",
    },
  ],
};
/** @type {Record<SkipReason, string>} */
const REASONS = {
  note: "a title or a note",
  units: "units",
  header: "the header again",
  summary: "a total or an average",
  asked: "as you asked",
};

/**
 * What could be read in two ways, with a button for each.
 * @param {Doubt[]} doubts
 * @param {Correct} correct
 */
export function questions(doubts, correct) {
  const capitalized = (/** @type {string} */ text) => text[0].toUpperCase() + text.slice(1);
  const ask = (/** @type {Doubt} */ { question, option, answers }) =>
    html`<p class="row">
      <span class="warning" role="status">${capitalized(question)}.</span>
      ${answers.map(({ meaning, value }) => html`<button @click=${() => correct({ [option]: value })}>${capitalized(meaning)}</button>`)}
    </p>`;
  return doubts.map(ask);
}

/** @type {(label: string, items: (string | number)[], commit: (items: string[]) => unknown) => unknown} */
const listField = (label, items, commit) =>
  lineField(label, items.join(", "), (text) => commit(readList(text)), "None");

/**
 * @param {Understood | undefined} understood It is undefined if the table could not be read.
 * @param {TableOptions} options
 * @param {Correct} correct
 */
export function corrections(understood, options, correct) {
  const choice = (/** @type {keyof typeof CHOICES} */ key) => {
    const [label, words] = /** @type {[string, Record<string, string>]} */ (CHOICES[key]);
    const value = String(understood?.[key] ?? options[key] ?? "");
    const all = Object.entries(value in words ? words : { [value]: value || "Not known", ...words });
    const commit = (/** @type {string} */ chosen) =>
      correct({ [key]: key === "header" ? chosen === "true" : chosen });
    return html`<label class="field"><span>${label}</span>${select(label, all, value, commit)}</label>`;
  };
  const { missing = [], skipped = [] } = understood ?? {};
  const marks = options.missing ?? missing.flatMap(({ text }) => text || []);
  const counts = missing.map(({ text, count }) => `${number(count)} ${text ? `marked “${text}”` : "empty"}`);
  const lines = options.skip ?? skipped.map(({ row }) => row);
  const skippedRow = (/** @type {Understood["skipped"][number]} */ { row, text, reason }) =>
    html`<li>
      Row ${row} is skipped (${REASONS[reason]}): “${text}”
      <button @click=${() => correct({ skip: lines.filter((line) => line !== row) })}>Use row ${row}</button>
    </li>`;
  return html`<div class="understood" role="group" aria-label="How the table is read">
      ${choice("separator")}${choice("header")}${choice("decimal")}
      ${listField("Marks of missing cells", marks, (missing) => correct({ missing }))}
      ${listField("Rows to skip", lines, (items) => correct({ skip: items.map(Number) }))}${choice("encoding")}
    </div>
    ${counts.length > 0 ? html`<small>Missing cells: ${listed(counts)}.</small>` : nothing}
    ${
      skipped.length > 0
        ? html`<ul class="skipped" tabindex="0" aria-label="Skipped rows">
            ${skipped.map(skippedRow)}
          </ul>`
        : nothing
    }`;
}
