// The playground's own address. It holds the experiment, and each entry of the tab's history has a document.

import { toJson } from "../../formats/config.js";
import { forLink, parseFragment, readLink, writeLink } from "../../formats/link.js";
import { Recovery, digest } from "./recovery.js";
import { newId } from "./storage.js";

/** @import { How, Moment } from "../state/store.js" */

/** A frame shares its history with its host, so it adds no entries, and is known by the address that it began at. */
const isFramed = parent !== window;

export class Address extends Recovery {
  /** @type {Map<string, Moment>} The entries that were left, so that Back works where storage is forbidden too. */
  #left = new Map();
  /** Counts the writes, so that a slow one does not overwrite a later one. */
  #writes = 0;
  /** @type {unknown} The document that showed when the address was refused. Until it changes, the address stays to be mended. */
  #shownAtRefusal;

  /**
   * @param {import("../app.js").App} app
   * @param {AbortSignal} signal
   */
  constructor(app, signal) {
    const [{ name = location.href } = {}] = performance.getEntriesByType("navigation");
    super(app, history.state?.entry ?? (isFramed ? digest(name) : newId()), signal);
    addEventListener("popstate", () => this.#follow(), { signal });
  }

  /**
   * Opens what this entry held, or else what the address names. If it names nothing, or is refused, the page opens
   * as usual and says why.
   * @param {() => Promise<boolean>} openUsual
   */
  async openOr(openUsual) {
    const { app } = this;
    this.#mark("replaceState");
    if ((await this.restore()) || (await app.attempt(() => this.#read(openUsual)))) return true;
    const { refusal } = app.store;
    const isOpen = await openUsual();
    if (refusal) this.#keepRefused(refusal);
    return isOpen;
  }

  /**
   * Going to another experiment or page is a new entry of the history. An edit is not.
   * @param {Moment | undefined} left
   * @param {How} how
   */
  onTaken(left, { isOpening, isFromAddress }) {
    const hasLeft = left && (isOpening || left.document.page !== this.app.document.page);
    if (!hasLeft || isFromAddress || isFramed) return;
    this.#leave(left);
    this.slot = newId();
    this.#mark("pushState");
    this.settle();
  }

  settle() {
    super.settle();
    if (this.app.document !== this.#shownAtRefusal) this.#write();
  }

  /** @param {Moment} moment */
  #leave(moment) {
    this.#writes++;
    this.#left.set(this.slot, moment);
    this.save(moment);
  }

  /**
   * @param {"pushState" | "replaceState"} how
   * @param {string} [hash]
   */
  #mark(how, hash = location.hash) {
    history[how]({ entry: this.slot }, "", Object.assign(new URL(location.href), { hash }));
  }

  /** @param {string} refusal */
  #keepRefused(refusal) {
    this.#writes++;
    this.#shownAtRefusal = this.app.document;
    this.app.refuse(refusal);
  }

  /** The reader has gone Back or Forward, or has typed an address. */
  async #follow() {
    const { app } = this;
    if (!app.store.document) return;
    this.#leave({ document: app.document, time: app.player.time });
    this.slot = history.state?.entry ?? newId();
    this.#shownAtRefusal = app.document;
    this.#mark("replaceState");
    if (!(await this.restore(this.#left.get(this.slot))))
      await app.attempt(() => this.#read(async () => true));
  }

  /** @param {() => Promise<boolean>} openRace Opens a race to stand behind a lab's own page. */
  async #read(openRace) {
    const { app } = this;
    const { name, value } = parseFragment(location.hash);
    const how = { isFromAddress: true };
    if (name === "config") return app.open(await readLink(value), { ...how, followsDefaults: true });
    if (name === "lesson") return app.open(app.course.experimentOf(value), how);
    if (!app.course.lab(name)?.page) return false;
    return (await openRace()) && app.edit((document) => ({ ...document, page: name }), how);
  }

  /** Puts the open experiment in the address, or as much of it as a link can carry. */
  async #write() {
    const write = ++this.#writes;
    const { app } = this;
    const { document, whole } = app;
    const { lesson } = document.experiment;
    const isBuiltIn = typeof lesson === "string" && app.lesson;
    const asOpened = isBuiltIn ? { ...app.course.experimentOf(lesson), time: undefined } : undefined;
    const isUntouched =
      asOpened &&
      asOpened.config.problem === document.experiment.config.problem &&
      toJson(asOpened) === toJson(document.experiment);
    const { carried } = forLink(whole, app.hasOwnImages(whole));
    const short = document.page ? `#${document.page}` : isUntouched ? `#lesson=${lesson}` : undefined;
    const hash = short ?? (carried ? await writeLink(carried).catch(() => "") : "");
    if (write === this.#writes) this.#mark("replaceState", hash);
  }
}
