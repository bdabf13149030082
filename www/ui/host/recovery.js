// Brings an element's document and its place on the timeline back after a reload, or warns that it cannot.

import { allCode } from "../../formats/experiment.js";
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

export class Recovery {
  /** @type {Moment | undefined} The last one that was sent to storage. */
  #sent;
  /** @type {unknown} The last document that storage has taken. */
  #stored;
  #timer = 0;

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
    addEventListener("beforeunload", (event) => this.#wouldLoseWork() && event.preventDefault(), { signal });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Notes that the document or the time may have changed. */
  changed() {
    const { document } = this.app.store;
    const { time, isPlaying } = this.app.player;
    // The time moves all through a play, and is saved when that stops or the page is left.
    const isSent = document === this.#sent?.document && (isPlaying || time === this.#sent?.time);
    if (!document || isSent || (isPlaying && this.#timer)) return;
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.settle(), QUIET);
  }

  /** The user has paused. */
  settle() {
    this.#timer = 0;
    this.save();
  }

  /** @param {Moment} [moment] It is the present one by default. */
  async save(moment = { document: this.app.document, time: this.app.player.time }) {
    if (!moment.document) return;
    this.#sent = moment;
    if (await saveForTab(this.slot, moment)) this.#stored = moment.document;
  }

  /**
   * Opens what was kept, and says whether it could. What the labs hold now stays.
   * @param {Moment} [known] The moment, if this page still has it.
   */
  async restore(known) {
    /** @type {Moment | undefined} */
    const moment = known ?? (await loadForTab(this.slot));
    if (!moment) return false;
    const how = { time: moment.time, isOpening: true, isFromAddress: true };
    return this.app.store.dispatch(
      (now) => ({ ...moment.document, kept: now?.kept ?? moment.document.kept }),
      how,
    );
  }

  /** Whether the document holds what no address does, and is neither in storage nor in a file. */
  #wouldLoseWork() {
    const { app } = this;
    const { document } = app.store;
    if (!document || document === this.#stored) return false;
    const { experiment, drafts, kept } = document;
    if (drafts.some(Boolean) || Object.keys(kept).length > 0) return true;
    const isOwn = experiment.response || allCode(experiment).length > 0 || app.hasOwnImages(experiment);
    return Boolean(isOwn) && experiment !== app.saved;
  }
}
