// <descent-lab>: the whole app as one element.

import { render } from "lit";
import { App } from "./app.js";
import { THEMES } from "./draw/palette.js";
import { Address } from "./host/address.js";
import { checkControls, experimentIn } from "./host/attributes.js";
import { checkFeatures, missingFeature } from "./host/features.js";
import { talkToFrameHost } from "./host/frame.js";
import { keepOwnKeys } from "./host/keys.js";
import { styleSheet } from "./styles/index.js";
import { page, placeholder } from "./views/page.js";

/** @import { Config, FullConfig, Run } from "../api/types.js" */
/** @import { Scores } from "../api/race.js" */

/**
 * @typedef {object} Standings The detail of the `progress` and `finish` events.
 * @property {number} iteration The furthest that any racer has come.
 * @property {(Run & { label: string, scores: Scores })[]} runs
 */

const DARK = "(prefers-color-scheme: dark)";

export class DescentLabElement extends HTMLElement {
  static observedAttributes = [
    "lesson",
    "config",
    "length",
    "heading",
    "text",
    "panels",
    "controls",
    "theme",
  ];

  #root = this.attachShadow({ mode: "open" });
  #app = new App({ changed: () => this.#scheduleRender(), announce: (type) => this.#announce(type) });
  /** @type {Address | undefined} Only the playground's own page has one. */
  #address;
  /** @type {Config | undefined} Set by a script, in place of the attribute. */
  #givenConfig;
  /** @type {Promise<void> | undefined} The latest opening. It is undefined until the element is needed. */
  #opened;
  /** Whether the attributes have changed since the experiment was opened. */
  #isOutdated = true;
  #isRenderDue = false;
  /** A pause must also stop a `play` that is still waiting for the element to be ready. */
  #wantsToPlay = false;
  /** @type {AbortController | undefined} Ends all that the element listens to. */
  #connection;
  /** @type {import("lit").RootPart | undefined} */
  #rendered;

  constructor() {
    super();
    keepOwnKeys(this.#root);
    if (!missingFeature()) this.#root.adoptedStyleSheets = [styleSheet()];
    // A config that was set before the element was defined hides the accessor.
    const early = Object.getOwnPropertyDescriptor(this, "config");
    if (early && Reflect.deleteProperty(this, "config")) this.#givenConfig = early.value;
  }

  /**
   * Resolves once the race is set up, and rejects if it is refused. Asking for it starts an element that is out of view.
   * @returns {Promise<void>}
   */
  get ready() {
    return this.#start();
  }

  /**
   * The config with every default filled in, once `ready`. Setting it opens another race.
   * @returns {FullConfig | undefined}
   */
  get config() {
    return structuredClone(this.#app.lab.config);
  }

  /** @param {Config | undefined} config */
  set config(config) {
    this.#givenConfig = config;
    this.#outdate();
  }

  /** The furthest that any racer has come. */
  get iteration() {
    return Math.max(0, ...(this.#app.lab.player.frame?.runs.map((run) => run.iteration) ?? []));
  }

  /** Starts playing, from the beginning if the race is over. */
  async play() {
    this.#wantsToPlay = true;
    await this.ready;
    if (this.#wantsToPlay) this.#app.play();
  }

  pause() {
    this.#wantsToPlay = false;
    this.#app.lab.player.pause();
  }

  /** Pauses, and makes `count` steps. It resolves when they are shown. */
  async step(count = 1) {
    if (!Number.isInteger(count) || count < 0 || count > 1e9) {
      throw new Error(`count is ${count}, but must be a whole number from 0 to 1000000000`);
    }
    this.pause();
    await this.ready;
    await this.#app.lab.step(count);
  }

  /**
   * @internal
   * @param {string} name
   * @param {string | null} before
   * @param {string | null} after
   */
  attributeChangedCallback(name, before, after) {
    if (before === after) return;
    if (name === "theme") return this.#scheduleRender();
    if (this.#connection && (name === "config" || name === "lesson")) this.#givenConfig = undefined;
    this.#outdate();
  }

  /** @internal */
  connectedCallback() {
    if (this.#connection) return;
    const { signal } = (this.#connection = new AbortController());
    const observer = new IntersectionObserver((entries) => {
      const isSeen = Boolean(entries.at(-1)?.isIntersecting);
      this.#app.lab.player.rest(!isSeen);
      if (isSeen) this.#start();
    });
    observer.observe(this);
    signal.addEventListener("abort", () => observer.disconnect());
    matchMedia(DARK).addEventListener("change", () => this.#scheduleRender(), { signal });
    talkToFrameHost(() => this.pause(), signal);
    this.#rendered?.setConnected(true);
    this.#scheduleRender();
    if (!this.hasAttribute("standalone")) return;
    this.#address = new Address(this.#app, signal);
    this.#start();
  }

  /** @internal */
  async disconnectedCallback() {
    // An element that is only being moved is back by now.
    await null;
    if (this.isConnected) return;
    this.#connection?.abort();
    this.#connection = this.#opened = this.#address = undefined;
    this.#app.close();
    this.#rendered?.setConnected(false);
  }

  #outdate() {
    const wasStarted = this.#opened !== undefined;
    if (this.#isOutdated && wasStarted) return;
    [this.#isOutdated, this.#opened] = [true, undefined];
    if (wasStarted) this.#start();
  }

  #start() {
    if (this.#opened) return this.#opened;
    this.#opened = this.#open();
    // The error is shown in place, so a page need not handle it.
    this.#opened.catch(() => {});
    return this.#opened;
  }

  async #open() {
    const [app, connection] = [this.#app, this.#connection];
    const isOpen = await app.attempt(async () => {
      // This wait also lets attributes that are set together open one race.
      await checkFeatures();
      if (connection && connection !== this.#connection) return false;
      const isOutdated = this.#isOutdated;
      this.#isOutdated = false;
      app.lab.allowWork();
      if (!isOutdated && app.lab.experiment) return app.lab.reopen();
      const openOwn = () => this.#openOwn();
      return this.#address && !app.lab.experiment ? this.#address.openOr(openOwn) : openOwn();
    });
    if (!isOpen) throw new Error(app.lab.error || "The race was not opened");
  }

  /** Opens what the attributes say. Code in an attribute needs consent, since a host may let anyone write one. */
  async #openOwn() {
    const [app, experiment] = [this.#app, experimentIn(this, this.#givenConfig)];
    const isOpen = await (this.#givenConfig ? app.open(experiment) : app.openForeign(experiment));
    if (isOpen && app.lab.setup) checkControls(experiment, app.lab.setup);
    return isOpen;
  }

  /** @param {"progress" | "finish" | "configchange"} type */
  #announce(type) {
    const race = this.#app.race(THEMES.light);
    if (!race) return;
    if (type === "configchange") this.#address?.write();
    const detail =
      type === "configchange"
        ? { config: this.config }
        : { iteration: this.iteration, runs: scoredRuns(race) };
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }

  async #scheduleRender() {
    if (this.#isRenderDue) return;
    this.#isRenderDue = true;
    await null;
    this.#isRenderDue = false;
    if (!this.#connection) return;
    const chosen = this.getAttribute("theme");
    const isDark = chosen === "dark" || (chosen !== "light" && matchMedia(DARK).matches);
    const setting = { theme: THEMES[isDark ? "dark" : "light"], isStandalone: this.#address !== undefined };
    const { lab, consent } = this.#app;
    this.#rendered = render(
      lab.setup || lab.error || consent ? page(this.#app, setting) : placeholder(setting),
      this.#root,
    );
  }
}

/** @param {import("./app.js").Race} race */
function scoredRuns({ setup, frame, labels, latest }) {
  return frame.runs.map((run, racer) => ({
    ...structuredClone(run),
    label: labels[racer],
    scores: Object.fromEntries(setup.about.scores.map(({ key }, index) => [key, latest(racer, index)])),
  }));
}
