// What the command tells: results on standard output, and troubles and progress on standard error.

/**
 * @typedef {object} Entry What came of one input.
 * @property {string} input
 * @property {"aligned" | "no-match" | "error"} status
 * @property {string} message
 * @property {string[]} outputs
 */

const BAR_WIDTH = 30;

export class Reporter {
  /** @type {Entry[]} */
  #entries = [];
  #asJson;
  #bar = "";

  /** @param {boolean} asJson */
  constructor(asJson) {
    this.#asJson = asJson;
  }

  /**
   * Shows a bar, if a terminal is there to show it.
   * @param {string} words
   * @param {number} done From 0 to 1.
   */
  progress(words, done) {
    const filled = "#".repeat(Math.round(done * BAR_WIDTH)).padEnd(BAR_WIDTH, "-");
    this.#showBar(`${words} [${filled}] ${Math.round(100 * done)}%`);
  }

  /** @param {Entry & Record<string, unknown>} entry */
  add(entry) {
    this.#entries.push(entry);
    if (entry.status !== "aligned") this.warn(`${entry.input}: ${entry.message}`);
    else if (!this.#asJson) {
      this.#showBar("");
      console.log(printable(`${entry.input}: ${entry.message} Wrote ${entry.outputs.join(", ")}`));
    }
  }

  /**
   * @param {string} input
   * @param {unknown} error
   */
  fail(input, error) {
    this.add({ input, status: "error", message: /** @type {Error} */ (error).message, outputs: [] });
  }

  /** @param {string} message */
  warn(message) {
    this.#showBar("");
    console.error(printable(message));
  }

  /** Ends the report, and says whether all went well. */
  finish() {
    this.#showBar("");
    if (this.#asJson) console.log(JSON.stringify(this.#entries, null, 2));
    return this.#entries.every(({ status }) => status === "aligned");
  }

  /** @param {string} bar */
  #showBar(bar) {
    if (process.stderr.isTTY && bar !== this.#bar) process.stderr.write(`\r\x1b[K${bar}`);
    this.#bar = bar;
  }
}

/** A file's name may hold characters that a terminal would obey. @param {string} text */
const printable = (text) => text.replace(/\p{Cc}/gu, "?");
