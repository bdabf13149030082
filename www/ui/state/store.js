// Holds the document, and changes it one action at a time, with Undo and Redo. It touches no DOM.

/** @import { Choices } from "./choices.js" */
/** @import { Action, Document } from "./document.js" */

const MOST_UNDOS = 100;

/**
 * @typedef {object} How
 * @property {unknown} [gesture] Any value that stays the same through one drag, or one spell of typing. The actions
 *   of a gesture are one Undo, and one that is still waiting is dropped for the next, so each must set a whole value.
 * @property {number} [time] Where the timeline then stands. By default it stays where it is.
 * @property {boolean} [isOpening] Whether the experiment is another, and not an edit of the open one.
 * @property {boolean} [isFromAddress] Whether the address already names it, as after Back.
 * @property {boolean} [followsDefaults] Whether defaults that were written out follow the other settings from now on.
 * @property {Partial<Choices>} [choices] What the reader then looks at, if it is another experiment.
 */

/**
 * @typedef {object} Host
 * @property {(next: Document, how: How) => Promise<() => Document>} prepare Makes a document ready to run, or throws
 *   to refuse it. The function that it gives shows it, so that what shows and what runs change together.
 * @property {() => number} time
 * @property {(left: Moment | undefined, how: How) => void} onTaken
 * @property {() => void} changed
 */

/** @typedef {{ document: Document, time: number, choices?: Partial<Choices> }} Moment */

export class Store {
  /** @type {Document | undefined} */
  document;
  /** Why the last action was refused, or "". */
  refusal = "";

  #host;
  /** @type {Moment[]} */
  #past = [];
  /** @type {Moment[]} */
  #future = [];
  /** @type {unknown} The gesture of the last action that was taken. */
  #gesture;
  /** @type {Promise<boolean>} */
  #queue = Promise.resolve(true);
  /** @type {{ action: Action, how: How, isTaken: Promise<boolean> } | undefined} The last action, while it waits. */
  #waiting;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Resolves once the actions given so far are done. */
  get settled() {
    return this.#queue;
  }

  /**
   * Applies an action once the earlier ones are done, and says whether it was taken. If not, nothing changes.
   * @param {Action} action
   * @param {How} [how]
   */
  dispatch(action, how = {}) {
    // The action takes the place of one of the same gesture that is still waiting.
    if (how.gesture !== undefined && how.gesture === this.#waiting?.how.gesture)
      return Object.assign(this.#waiting, { action, how }).isTaken;
    /** @type {{ action: Action, how: How, isTaken: Promise<boolean> }} */
    const entry = {
      action,
      how,
      isTaken: this.inTurn(async () => {
        if (this.#waiting === entry) this.#waiting = undefined;
        const { gesture } = entry.how;
        const next = await entry.action(/** @type {Document} */ (this.document));
        if (next === this.document) return;
        await this.#take(next, entry.how, (left) => {
          const goesOn = gesture !== undefined && gesture === this.#gesture;
          if (!goesOn) this.#past = [...this.#past.slice(1 - MOST_UNDOS), left];
          this.#future = [];
        });
      }),
    };
    return (this.#waiting = entry).isTaken;
  }

  undo() {
    return this.inTurn(() => this.#travel(this.#past, this.#future));
  }

  redo() {
    return this.inTurn(() => this.#travel(this.#future, this.#past));
  }

  /**
   * Runs a task between actions, and says whether it succeeded. What it throws is shown as a refusal.
   * @param {() => Promise<unknown>} task
   */
  inTurn(task) {
    this.#waiting = undefined;
    const attempt = async () => {
      try {
        await task();
        this.refusal = "";
        return true;
      } catch (error) {
        this.refusal = /** @type {Error} */ (error).message;
        return false;
      } finally {
        this.#host.changed();
      }
    };
    return (this.#queue = this.#queue.then(attempt));
  }

  /**
   * Goes to the last moment of one list, and puts the present one on the other.
   * @param {Moment[]} from
   * @param {Moment[]} to
   */
  async #travel(from, to) {
    const moment = from.at(-1);
    if (!moment) return;
    await this.#take(moment.document, { time: moment.time }, (left) => {
      from.pop();
      to.push(left);
    });
  }

  /**
   * @param {Document} next
   * @param {How} how
   * @param {(left: Moment) => void} record
   */
  async #take(next, how, record) {
    const left = this.document && { document: this.document, time: this.#host.time() };
    const show = await this.#host.prepare(next, how);
    if (left) record(left);
    this.#gesture = how.gesture;
    this.document = show();
    this.#host.onTaken(left, how);
  }
}
