// The playground's own address: it holds the experiment, so that a copied link replays the same run.

import { toJson } from "../../formats/experiment.js";
import { forLink, readLink, writeLink } from "../../formats/link.js";
import { experimentOf, findLesson } from "../../lessons/index.js";

/** @param {string} hash */
const show = (hash) => history.replaceState(null, "", Object.assign(new URL(location.href), { hash }));

export class Address {
  #app;
  /** Counts the writes, so that a slow one does not land on a later one. */
  #writes = 0;

  /**
   * @param {import("../app.js").App} app
   * @param {AbortSignal} signal
   */
  constructor(app, signal) {
    this.#app = app;
    addEventListener("hashchange", () => app.attempt(() => this.#open()), { signal });
    addEventListener("beforeunload", (event) => app.hasUnsavedWork && event.preventDefault(), { signal });
    // The whole page is the app, so files may be pasted or dropped anywhere on it.
    const take = (/** @type {Event} */ event, /** @type {DataTransfer | null} */ data) => {
      if (!data?.files.length || event.defaultPrevented) return;
      event.preventDefault();
      const files = [...data.files];
      if (/\.json$/i.test(files[0].name)) return void app.openFile(files[0]);
      if (!app.shows("menu")) return;
      app.choose({ isAligning: true });
      app.aligner.take(files);
    };
    addEventListener("paste", (event) => take(event, event.clipboardData), { signal });
    addEventListener("drop", (event) => take(event, event.dataTransfer), { signal });
    addEventListener("dragover", (event) => event.preventDefault(), { signal });
  }

  /**
   * Opens what the address names. If it names nothing, or is refused, the page opens as usual and says why.
   * @param {() => Promise<boolean>} openUsual
   */
  async openOr(openUsual) {
    const [app, { hash }] = [this.#app, location];
    if (await app.attempt(() => this.#open())) return true;
    const { error } = app.lab;
    const isOpen = await openUsual();
    if (hash === "#align") app.choose({ isAligning: true });
    // The address keeps what was refused, so that it can be mended.
    if (error) [app.lab.error, this.#writes] = [error, this.#writes + 1];
    if (error || hash === "#align") show(hash);
    app.changed();
    return isOpen;
  }

  /** Puts the open experiment in the address, or as much of it as a link can carry. */
  async write() {
    const write = ++this.#writes;
    const { whole, lab } = this.#app;
    const lesson = findLesson(lab.experiment?.lesson);
    const isUntouched =
      lesson &&
      lab.experiment?.config.problem === lesson.config.problem &&
      toJson(lab.experiment) === toJson(experimentOf(lesson.id));
    const carried = whole && forLink(whole).carried;
    const hash = isUntouched
      ? `#lesson=${lesson.id}`
      : carried
        ? await writeLink(carried).catch(() => "")
        : "";
    if (write === this.#writes) show(hash);
  }

  async #open() {
    const app = this.#app;
    const named = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
    const [config, lesson] = [named.get("config"), named.get("lesson")];
    if (named.has("align")) app.choose({ isAligning: true });
    if (config !== null) return app.open(await readLink(config), { followsDefaults: true });
    return lesson !== null && app.open(experimentOf(lesson));
  }
}
