// Writes tables and plots to a folder, and keeps a document's copies of the tables true.

import { csvFormatRows } from "d3-dsv";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { plot } from "./plot.js";

export class Report {
  #folder;
  /** Each table as Markdown. @type {Map<string, string>} */
  #tables = new Map();

  /** @param {string} folder */
  constructor(folder) {
    this.#folder = folder;
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "README.md"), "# Results\n\n`docs/findings.md` explains these.\n");
  }

  /**
   * @param {string} name
   * @param {string[]} header
   * @param {(string | number)[][]} rows
   */
  table(name, header, rows) {
    const markdown = [header, header.map(() => "---"), ...rows]
      .map((row) => `| ${row.join(" | ")} |`)
      .join("\n");
    this.#tables.set(name, markdown);
    writeFileSync(
      join(this.#folder, `${name}.csv`),
      `${csvFormatRows([header, ...rows.map((row) => row.map(String))])}\n`,
    );
    this.#add(name, markdown);
  }

  /**
   * @param {string} name
   * @param {Parameters<typeof plot>[0]} points
   * @param {Parameters<typeof plot>[1]} words
   */
  async plot(name, points, words) {
    writeFileSync(join(this.#folder, `${name}.svg`), await plot(points, words));
    this.#add(name, `![${words.title}](${name}.svg)`);
  }

  /**
   * The names of the tables that differ in a document, where each follows the line `<!-- name -->`.
   * @param {string} path
   * @param {{ update: boolean }} options
   */
  compare(path, { update }) {
    const before = readFileSync(path, "utf8").replaceAll("\r\n", "\n");
    const block = (/** @type {string} */ name) => `<!-- ${name} -->\n${this.#tables.get(name)}\n`;
    if (update)
      writeFileSync(
        path,
        before.replace(/<!-- ([\w-]+) -->\n(\|.*\n)*/g, (_, name) => block(name)),
      );
    return [...this.#tables.keys()].filter((name) => !before.includes(block(name)));
  }

  /** @param {string} name @param {string} markdown */
  #add(name, markdown) {
    appendFileSync(join(this.#folder, "README.md"), `\n## ${name}\n\n${markdown}\n`);
  }
}
