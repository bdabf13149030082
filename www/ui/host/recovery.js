// Brings an element's document back after a reload, and warns before work that is in no file is left.

import { newId } from "../state/shelf.js";
import { loadForTab, saveForTab } from "./storage.js";

/** @import { App } from "../app.js" */
/** @import { Moment } from "../state/store.js" */

/** Saving waits for this many milliseconds of quiet, so that a drag is saved once. */
const QUIET = 200;

/**
 * A short name for a long text, by the FNV-1a hash.
 * @param {string} text
 */
export function digest(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** @typedef {Moment & Pick<App["navigation"], "saved" | "givenOut"> & { writer: string }} Stored */

export class Recovery {
  /** @type {Moment | undefined} The last one that was sent to storage. */
  #sent;
  /** @type {unknown} The last document that storage has taken. */
  #stored;
  #timer = 0;
  /** Tells what this page stored from what another in the tab did. */
  #writer = newId();

  /**
   * @param {App} app
   * @param {string} slot
   * @param {AbortSignal} signal
   */
  constructor(app, slot, signal) {
    this.app = app;
    /** The name under which the document is kept. */
    this.slot = slot;
    addEventListener("pagehide", () => this.save(), { signal });
    // The browser may have kept this page asleep, while another page in the tab took the work further.
    addEventListener("pageshow", ({ persisted }) => persisted && this.restore(), { signal });
    addEventListener("beforeunload", (event) => this.#wouldLoseWork() && event.preventDefault(), { signal });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Notes that the document, the time or the choices may have changed. */
  changed() {
    if (!this.app.store.document) return;
    const [{ document, time, choices }, sent] = [this.app.moment, this.#sent];
    const { isPlaying } = this.app.player;
    const isSameView = Object.entries(choices ?? {}).every(
      ([key, value]) => Object(sent?.choices)[key] === value,
    );
    // The time moves all through a play, and is saved when that stops or the page is left.
    const isSent = document === sent?.document && isSameView && (isPlaying || time === sent.time);
    if (isSent || (isPlaying && this.#timer)) return;
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.settle(), QUIET);
  }

  /** The user has paused. */
  settle() {
    this.#timer = 0;
    this.save();
  }

  async save() {
    if (!this.app.store.document) return;
    const moment = (this.#sent = this.app.moment);
    const { saved, givenOut } = this.app.navigation;
    /** @type {Stored} */
    const stored = { ...moment, saved, givenOut, writer: this.#writer };
    if (await saveForTab(this.slot, stored)) this.#stored = moment.document;
  }

  /**
   * The work and the page that a reload comes back to.
   * @param {Moment} stored
   * @returns {{ work: string, page: string } | undefined}
   */
  placeIn({ document }) {
    return { work: document.id, page: document.page };
  }

  /** Opens what was kept, and says whether it could. If not, whatever opens next has the kept work on its shelf. */
  async restore() {
    /** @type {Stored | undefined} */
    const stored = await loadForTab(this.slot);
    if (!stored || stored.writer === this.#writer) return false;
    const { navigation } = this.app;
    Object.assign(navigation, { earlier: stored, saved: stored.saved, givenOut: stored.givenOut });
    const place = this.placeIn(stored);
    return place !== undefined && navigation.returnTo(place, stored);
  }

  /** Closing the tab loses what is in no file. Where storage is forbidden, so does a reload. */
  #wouldLoseWork() {
    const { store, navigation } = this.app;
    if (!store.document) return false;
    const isStored = store.document === this.#stored;
    return navigation.hasUnsavedWork || (!isStored && Object.keys(store.document.kept).length > 0);
  }
}
