// The playground's own address. It holds the open experiment. Each entry of the tab's history names a work of the one
// document, and holds no copy of it, so Back and Forward always come to the latest state.

import { toJson } from "../../formats/config.js";
import { forLink, parseFragment, readLink, withParameters, writeLink } from "../../formats/link.js";
import { choicesFromLink, choicesInLink } from "../state/choices.js";
import { Recovery, digest } from "./recovery.js";

/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { How, Moment } from "../state/store.js" */

/** A frame shares its history with its host, so it adds no entries, and is known by the address that it began at. */
const isFramed = parent !== window;

export class Address extends Recovery {
  /** Counts the writes, so that a slow one does not overwrite a later one. */
  #writes = 0;
  /** Counts the moves through the history that have yet to show. Meanwhile the entry is not that of what shows. */
  #moves = 0;
  /** @type {unknown} The document that showed when the address was refused. Until it changes, the address stays to be mended. */
  #shownAtRefusal;

  /**
   * @param {import("../app.js").App} app
   * @param {AbortSignal} signal
   */
  constructor(app, signal) {
    const [{ name = location.href } = {}] = performance.getEntriesByType("navigation");
    super(app, digest(isFramed ? name : location.pathname), signal);
    addEventListener("popstate", () => this.#follow(), { signal });
  }

  /**
   * Opens what this entry held, or else what the address names. If it names nothing, or is refused, the page opens
   * as usual and says why.
   * @param {() => Promise<boolean>} openUsual
   */
  async openOr(openUsual) {
    const { app } = this;
    if ((await this.restore()) || (await app.attempt(() => this.#read(openUsual)))) return true;
    const { refusal } = app.store;
    const isOpen = await openUsual();
    if (refusal) this.#keepRefused(refusal);
    return isOpen;
  }

  /** @param {Moment} stored */
  placeIn(stored) {
    return isFramed ? super.placeIn(stored) : (history.state?.place ?? undefined);
  }

  /**
   * Going to another experiment or page is a new entry of the history. An edit is not.
   * @param {Moment | undefined} left
   * @param {How} how
   */
  onTaken(left, { isFromAddress }) {
    const { id, page } = this.app.document;
    if (this.#moves > 0 || (id === left?.document.id && page === left.document.page)) return;
    const isNewEntry = left && !isFromAddress && !isFramed;
    this.#mark(isNewEntry ? "pushState" : "replaceState");
    if (isNewEntry) this.settle();
  }

  settle() {
    super.settle();
    if (this.app.document !== this.#shownAtRefusal) this.#write();
  }

  /**
   * @param {"pushState" | "replaceState"} how
   * @param {string} [hash]
   */
  #mark(how, hash = location.hash) {
    const place = super.placeIn(this.app.moment);
    history[how]({ place }, "", Object.assign(new URL(location.href), { hash }));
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
    const [place, { hash }] = [history.state?.place, location];
    this.#writes++;
    this.#moves++;
    const isOpen =
      (place && (await app.navigation.returnTo(place))) ||
      (await app.attempt(() => this.#read(async () => true, hash)));
    if (--this.#moves > 0) return;
    this.#shownAtRefusal = isOpen ? undefined : app.document;
    this.#mark("replaceState");
    this.settle();
  }

  /** @param {() => Promise<boolean>} openRace Opens a race to stand behind a lab's own page. */
  async #read(openRace, hash = location.hash) {
    const { app } = this;
    const { name, value, parameters } = parseFragment(hash);
    const how = { isFromAddress: true, followsDefaults: true };
    const open = async (/** @type {Experiment} */ experiment) => {
      const choices = choicesFromLink(app.course, experiment, parameters);
      // A view that cannot be shown must not keep the experiment from opening.
      return (
        (await app.navigation.open(experiment, { ...how, choices })) || app.navigation.open(experiment, how)
      );
    };
    if (name === "config") return open(await readLink(value));
    if (name === "lesson") return open(app.course.experimentOf(value));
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
    const { carried } = forLink(whole, app.hasOwnImages(whole));
    const isUntouched = asOpened && carried && toJson(asOpened) === toJson(document.experiment);
    const shown = choicesInLink(app.course, whole, app.choices);
    const race = async () =>
      isUntouched ? `#lesson=${lesson}` : carried ? writeLink(carried).catch(() => "") : "";
    const hash = document.page
      ? `#${document.page}`
      : await race().then((hash) => hash && withParameters(hash, shown));
    if (write === this.#writes && this.#moves === 0) this.#mark("replaceState", hash);
  }
}
