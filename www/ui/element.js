// <descent-lab>: the whole app as one element.

import { render } from "lit";
import { plainTraces } from "../api/traces.js";
import { LONGEST_RUN } from "../formats/config.js";
import { checkExperiment } from "../formats/experiment.js";
import { LABS } from "../labs/index.js";
import { App } from "./app.js";
import { THEMES, themeOf } from "./draw/palette.js";
import { Address } from "./host/address.js";
import { ATTRIBUTES, checkControls, experimentIn } from "./host/attributes.js";
import { checkFeatures, missingFeature } from "./host/features.js";
import { takeFiles } from "./host/files.js";
import { keepFocus } from "./host/focus.js";
import { talkToFrameHost } from "./host/frame.js";
import { keepOwnKeys, undoByKeys } from "./host/keys.js";
import { Recovery, digest } from "./host/recovery.js";
import { setExperiment } from "./state/document.js";
import { openForeign } from "./state/opening.js";
import { styleSheet } from "./styles/index.js";
import { PANELS } from "./views/panels.js";
import { page, placeholder } from "./views/page.js";

/** @import { Config, FullConfig, Run } from "../api/types.js" */
/** @import { Experiment } from "../formats/experiment.js" */
/** @import { Scores } from "../api/race.js" */

/**
 * @typedef {object} Standings The detail of the `progress` and `finish` events.
 * @property {number} iteration The furthest that any racer has come.
 * @property {(Run & { label: string, scores: Scores })[]} runs
 */

const DARK = "(prefers-color-scheme: dark)";

/** @type {Set<string>} The slots of storage that elements of this page have. A new element never takes over one. */
const takenSlots = new Set();

const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

export class DescentLabElement extends HTMLElement {
  static observedAttributes = [...ATTRIBUTES, "theme"];

  #root = this.attachShadow({ mode: "open" });
  /** @type {App} */
  #app = new App(LABS, PANELS, {
    changed: () => this.#scheduleRender(),
    announce: (type) => this.#announce(type),
    onTaken: (left, how) => this.#recovery instanceof Address && this.#recovery.onTaken(left, how),
  });
  /** @type {Recovery | undefined} On the playground's own page, it is the address. */
  #recovery;
  #restoreFocus = keepFocus(this.#root);
  /** @type {Config | undefined} Set by a script, in place of the attribute. */
  #givenConfig;
  /** @type {Experiment | undefined} Set by a script, in place of all the attributes. */
  #givenExperiment;
  /** @type {Promise<void> | undefined} The latest opening. It is undefined until the element is needed. */
  #opened;
  /** Whether the attributes have changed since the experiment was opened. */
  #isOutdated = true;
  #isRenderDue = false;
  /** Whether the browser has shown a race yet. */
  #hasPainted = false;
  /** A pause must also stop a `play` that is still waiting for the element to be ready. */
  #wantsToPlay = false;
  /** @type {AbortController | undefined} Ends all that the element listens to. */
  #connection;
  /** @type {import("lit").RootPart | undefined} */
  #rendered;

  constructor() {
    super();
    keepOwnKeys(this.#root);
    if (!missingFeature()) this.#root.adoptedStyleSheets = [styleSheet(LABS)];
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
    return structuredClone(this.#app.runner.config);
  }

  /** @param {Config | undefined} config */
  set config(config) {
    [this.#givenExperiment, this.#givenConfig] = [undefined, config];
    this.#outdate();
  }

  /**
   * The whole experiment, as a saved file holds it, once `ready`. Setting it opens another, whatever the attributes say.
   * @returns {Experiment | undefined}
   */
  get experiment() {
    return this.#app.store.document && structuredClone(this.#app.whole);
  }

  /** @param {Experiment | undefined} experiment */
  set experiment(experiment) {
    [this.#givenExperiment, this.#givenConfig] = [experiment, undefined];
    this.#outdate();
  }

  /** The furthest that any racer has come. */
  get iteration() {
    return Math.max(0, ...(this.#app.player.frame?.runs.map((run) => run.iteration) ?? []));
  }

  /**
   * Where each racer stands, as the `progress` event gives it.
   * @returns {Standings["runs"]}
   */
  get runs() {
    const race = this.#app.race(THEMES.light);
    return race ? scoredRuns(race) : [];
  }

  /** Each racer's curve so far, as a race of the API gives it. */
  async trace() {
    await this.ready;
    const { store, runner } = this.#app;
    await store.settled;
    const [columns, about] = [await runner.call((session) => session.trace()), runner.setup?.about];
    return about ? plainTraces(columns, about) : [];
  }

  /**
   * Draws paths over the map of a surface, in place of any drawn before. The race is left alone.
   * @param {import("../formats/experiment.js").Path[]} paths
   */
  async drawPaths(paths) {
    await this.ready;
    const app = this.#app;
    checkExperiment({ config: {}, paths });
    if (paths.length > 0 || app.experiment.paths) await app.edit(setExperiment({ paths }));
    await app.player.refresh();
  }

  /** Starts playing, from the beginning if the race is over. */
  async play() {
    this.#wantsToPlay = true;
    await this.ready;
    if (this.#wantsToPlay) this.#app.player.play();
  }

  pause() {
    this.#wantsToPlay = false;
    this.#app.player.pause();
  }

  /** Pauses, and makes `count` steps. It resolves when they are shown. */
  async step(count = 1) {
    if (!Number.isInteger(count) || count < 0 || count > LONGEST_RUN) {
      throw new Error(`count is ${count}, but must be a whole number from 0 to ${LONGEST_RUN}`);
    }
    this.pause();
    await this.ready;
    await this.#app.runner.step(count);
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
    if (this.#connection && (name === "config" || name === "lesson"))
      this.#givenConfig = this.#givenExperiment = undefined;
    this.#outdate();
  }

  /** @internal */
  connectedCallback() {
    if (this.#connection) return;
    const { signal } = (this.#connection = new AbortController());
    const observer = new IntersectionObserver((entries) => {
      const isSeen = Boolean(entries.at(-1)?.isIntersecting);
      this.#app.player.rest(!isSeen);
      if (isSeen) this.#start();
    });
    observer.observe(this);
    signal.addEventListener("abort", () => observer.disconnect());
    matchMedia(DARK).addEventListener("change", () => this.#scheduleRender(), { signal });
    talkToFrameHost(() => this.pause(), signal);
    this.#rendered?.setConnected(true);
    this.#scheduleRender();
    const isStandalone = this.hasAttribute("standalone");
    takeFiles(isStandalone ? window : this, this.#app, signal);
    undoByKeys(isStandalone ? window : this, this.#app.store, signal);
    if (!isStandalone) return;
    this.#recovery = new Address(this.#app, signal);
    this.#start();
  }

  /** @internal */
  async disconnectedCallback() {
    // An element that is only being moved is back by now.
    await null;
    if (this.isConnected) return;
    this.#connection?.abort();
    this.#connection = this.#opened = this.#recovery = undefined;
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
      // These waits also let attributes that are set together open one race, and the lessons inside it be parsed.
      await checkFeatures();
      if (document.readyState === "loading")
        await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
      if (connection && connection !== this.#connection) return false;
      const [isOutdated, isFirst] = [this.#isOutdated, !app.store.document];
      this.#isOutdated = false;
      app.runner.allowWork();
      if (!isOutdated && !isFirst) return app.store.inTurn(() => app.runner.reload());
      if (!isFirst) return this.#openOwn();
      if (this.#recovery instanceof Address) return this.#recovery.openOr(() => this.#openOwn());
      return (await this.#recoverEmbed()) || this.#openOwn();
    });
    if (!isOpen) throw new Error(app.store.refusal || "The race was not opened");
  }

  /** Brings back the work from before a reload. An embed is known by its page, its place there and its source. */
  async #recoverEmbed() {
    const place = [...document.querySelectorAll("descent-lab")].indexOf(this);
    const source = [...ATTRIBUTES.map((name) => this.getAttribute(name)), this.textContent].join();
    const slot = digest([location.pathname, place, source].join());
    if (place < 0 || this.#givenConfig || this.#givenExperiment || !this.#connection || takenSlots.has(slot))
      return false;
    takenSlots.add(slot);
    return (this.#recovery = new Recovery(this.#app, slot, this.#connection.signal)).restore();
  }

  /** Opens what the attributes say. Code in an attribute needs consent, since a host may let anyone write one. */
  async #openOwn() {
    const app = this.#app;
    const given = this.#givenExperiment;
    const experiment = given ? checkExperiment(given) : experimentIn(this, app.course, this.#givenConfig);
    // What a script has put in place of the first source must not come back as that source's work.
    if (app.store.document && this.#recovery && !(this.#recovery instanceof Address))
      this.#recovery.slot = "replaced";
    const how = { isReplacing: app.store.document !== undefined };
    const isOpen = await (given || this.#givenConfig
      ? app.navigation.open(experiment, how)
      : openForeign(app, experiment, how));
    if (isOpen) checkControls(app);
    return isOpen;
  }

  /** @param {"progress" | "finish" | "configchange"} type */
  #announce(type) {
    const { config } = this.#app.runner;
    /** @type {typeof config} */
    let copy;
    const ofEdit = {
      // A large table is slow to copy, so that is done only for a listener that asks.
      get config() {
        return (copy ??= structuredClone(config));
      },
    };
    const detail = type === "configchange" ? ofEdit : { iteration: this.iteration, runs: this.runs };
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
    const app = this.#app;
    const theme = themeOf(isDark, app.choices.isPresenting);
    const context = { theme, isStandalone: this.#recovery instanceof Address, hasPainted: this.#hasPainted };
    const hasContent = app.store.document || app.store.refusal || app.consent;
    this.#rendered = render(hasContent ? page(app, context) : placeholder(context), this.#root);
    this.#restoreFocus();
    this.#recovery?.changed();
    if (this.#hasPainted || !app.player.frame) return;
    await afterPaint();
    this.#hasPainted = true;
    this.#scheduleRender();
  }
}

/** @param {import("./app.js").Race} race */
function scoredRuns({ setup, frame, labels, latest }) {
  return frame.runs.map((run, racer) => ({
    ...structuredClone(run),
    label: labels[racer],
    scores: Object.fromEntries(
      setup.about.scores.map(({ key }, index) => [key, latest(racer, index) ?? NaN]),
    ),
  }));
}
