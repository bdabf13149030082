// The built-in lessons that the reader has done. They are kept in this browser, or in memory where it forbids that.

const KEY = "descent-lab:done";

export class Progress {
  /** @type {Set<string>} The ids of the lessons. */
  done = new Set();
  isKept = true;

  #changed;

  /** @param {{ changed: () => void }} app */
  constructor({ changed }) {
    this.#changed = changed;
    this.#read();
  }

  /** @type {(id: string, isDone: boolean) => void} */
  mark(id, isDone) {
    // Another tab may have marked lessons since.
    this.#read();
    if (isDone) this.done.add(id);
    else this.done.delete(id);
    this.#write();
  }

  clear() {
    this.done.clear();
    this.#write();
  }

  #read() {
    try {
      if (this.isKept) this.done = new Set(localStorage.getItem(KEY)?.split(" "));
    } catch {
      this.isKept = false;
    }
  }

  #write() {
    try {
      if (this.done.size > 0) localStorage.setItem(KEY, [...this.done].join(" "));
      else localStorage.removeItem(KEY);
    } catch {
      this.isKept = false;
    }
    this.#changed();
  }
}
