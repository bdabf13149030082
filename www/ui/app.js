// One element's document, what its reader has chosen to look at, and the race that runs. It touches no DOM.

import { forStudent } from "../formats/assignment.js";
import { LONGEST_RUN, isWrittenOut } from "../formats/config.js";
import { configsIn } from "../formats/experiment.js";
import { judgedScore } from "../formats/homework.js";
import { allows } from "../formats/lesson.js";
import { includes } from "../formats/members.js";
import { Course } from "./course.js";
import { FRESH_CHOICES, ofExperiment, viewRequest } from "./state/choices.js";
import { changeMidRun, setExperiment } from "./state/document.js";
import { Exporter } from "./state/exporter.js";
import { Navigation } from "./state/navigation.js";
import { Predictions } from "./state/predictions.js";
import { Runner } from "./state/runner.js";
import { setRace, setRacers } from "./state/settings.js";
import { Store } from "./state/store.js";
import { Studies } from "./state/studies.js";
import { timeScale } from "./words.js";

/** @import { Experiment } from "../formats/experiment.js" */
/** @import { Lab, Panel } from "./lab.js" */
/** @import { Action, Document, Settings } from "./state/document.js" */
/** @import { How, Moment } from "./state/store.js" */
/** @typedef {NonNullable<ReturnType<App["race"]>>} Race What the views of a race draw from. */

/**
 * @typedef {object} Host
 * @property {() => void} changed
 * @property {(type: "progress" | "finish" | "configchange") => void} announce
 * @property {(left: Moment | undefined, how: How) => void} [onTaken]
 */

export class App {
  choices = { ...FRESH_CHOICES, drawer: "", isPresenting: false, centre: "median", newRule: "sgd" };
  /** @type {{ code: unknown[], answer: (agrees: boolean | undefined) => void } | undefined} Code that awaits consent. */
  consent;
  navigation = new Navigation(this);

  /** @type {Map<unknown, any>} */
  #parts = new Map();
  #panels;

  /**
   * @param {Lab[]} labs
   * @param {Record<string, Panel>} panels Those that every lab has.
   * @param {Host} host
   */
  constructor(labs, panels, { changed, announce, onTaken }) {
    this.#panels = panels;
    this.changed = changed;
    this.course = new Course(labs);
    /** @type {Store} */
    this.store = new Store({
      changed,
      prepare: (next, how) => this.#prepare(next, how),
      time: () => this.player.time,
      onTaken: (left, how) => {
        const before = left?.document.experiment;
        const now = this.experiment;
        if (before?.config !== now.config || before.length !== now.length || how.isOpening)
          announce("configchange");
        this.studies.cancelStale();
        // What was saved or copied is no longer what shows.
        this.exporter.clear();
        onTaken?.(left, how);
      },
    });
    /** @type {Runner} */
    this.runner = new Runner({
      changed,
      announce,
      view: () => viewRequest(this.course, this.experiment, this.choices),
      inTurn: (task) => this.store.inTurn(task),
    });
    this.player = this.runner.player;
    this.studies = new Studies(this.runner, changed);
    this.exporter = new Exporter(changed);
  }

  /** The views are drawn only once there is one. */
  get document() {
    return /** @type {Document} */ (this.store.document);
  }

  /** @returns {Moment} */
  get moment() {
    return { document: this.document, time: this.player.time, choices: ofExperiment(this.choices) };
  }

  get experiment() {
    return this.document.experiment;
  }

  /** The open lesson, with this student's own numbers. */
  get lesson() {
    return forStudent(this.course.find(this.experiment.lesson), this.experiment.response?.id);
  }

  /** The lab of the race, whatever page shows. */
  get lab() {
    return this.course.lab(this.experiment.config.problem.kind);
  }

  get panels() {
    return { ...this.#panels, ...this.lab?.panels };
  }

  /** The key of the panel beside the picture. */
  get panel() {
    return this.choices.panel || this.lesson?.panel || "curves";
  }

  /** Whether the race must stay hidden, since the student has yet to predict it. */
  get awaitsPrediction() {
    return this.lesson?.prediction !== undefined && this.experiment.response?.prediction === undefined;
  }

  /** The settings that have live controls. Nothing can add to a homework's own. */
  get controls() {
    return this.lesson?.homework
      ? (this.lesson.controls ?? [])
      : (this.experiment.controls ?? this.lesson?.controls ?? this.lab?.controls ?? []);
  }

  /** The experiment with every default written out, so that it stays the same when the defaults change. */
  get whole() {
    const { experiment, runner, player } = this;
    return {
      ...experiment,
      config: runner.config ?? experiment.config,
      // Stepping past the end lengthens the timeline, but never a homework's budget.
      length: this.lesson?.homework ? experiment.length : player.length,
      time: player.time,
    };
  }

  /** @param {Experiment} experiment */
  hasOwnImages(experiment) {
    return configsIn(experiment).some(({ problem }) =>
      this.course.lab(problem?.kind)?.hasOwnImages?.(problem),
    );
  }

  /**
   * Whether a part of the page may show. A homework hides those that edit what it locks.
   * @param {string} panel
   */
  shows(panel) {
    if (this.lesson?.homework && ["edit", "settings", "data"].includes(panel)) return false;
    return this.experiment.panels?.includes(panel) ?? true;
  }

  /**
   * Whether the user may change a setting. A homework locks all but its controls.
   * @param {string} key
   * @param {number} [racer]
   */
  canSet(key, racer) {
    return !this.lesson?.homework || allows(this.controls, key, racer);
  }

  /**
   * The one instance of a class that this element has, such as a lab's work under way. It is closed with the element.
   * @template Part
   * @param {new (app: App) => Part} Class
   * @returns {Part}
   */
  part(Class) {
    if (!this.#parts.has(Class)) this.#parts.set(Class, new Class(this));
    return this.#parts.get(Class);
  }

  /**
   * The one job of a class that this element has.
   * @template {import("./state/job.js").Job<any>} Kind
   * @param {new (changed: () => void) => Kind} Class
   * @returns {Kind}
   */
  job(Class) {
    if (!this.#parts.has(Class)) this.#parts.set(Class, new Class(this.changed));
    return this.#parts.get(Class);
  }

  /**
   * What the views of the race draw from, once it has a frame.
   * @param {import("./draw/palette.js").Theme} theme
   */
  race(theme) {
    const { setup, config } = this.runner;
    const { frame } = this.player;
    if (!setup || !config || !frame) return undefined;
    const { player, choices, experiment } = this;
    const homework = this.lesson?.homework;
    return {
      app: /** @type {App} */ (this),
      player,
      setup,
      config,
      frame,
      theme,
      labels: config.optimizers.map(({ label }) => label ?? ""),
      /** The racer that the pictures show. */
      racer: Math.min(choices.racer, frame.runs.length - 1),
      view: viewRequest(this.course, experiment, choices).options,
      isLesson: choices.isPresenting || experiment.layout === "lesson",
      latest: (/** @type {number} */ racer, score = setup.primaryScore) =>
        frame.traces[racer].scores[score].at(-1),
      /** The score that goals and studies go by. */
      score: setup.about.scores[setup.primaryScore],
      /** The value that a score is held against: a homework's goal, or else the problem's. */
      goalOf: (/** @type {number} */ score) =>
        score === (homework ? judgedScore(homework, setup) : setup.primaryScore)
          ? (homework?.goal ?? setup.about.goal)
          : null,
      clock: timeScale(setup.about, config.clock),
    };
  }

  /** @param {Partial<App["choices"]>} choices Any options of the view are added to those already chosen. */
  choose(choices) {
    Object.assign(this.choices, choices, { view: { ...this.choices.view, ...choices.view } });
    if ("view" in choices || "racer" in choices || "panel" in choices) this.player.refresh();
    this.changed();
  }

  /** @param {string} name */
  toggleDrawer(name) {
    this.exporter.clear();
    this.choose({ drawer: this.choices.drawer === name ? "" : name });
  }

  /**
   * Changes the document, and says whether the change was taken.
   * @param {Action} action
   * @param {How & { isAllowed?: boolean }} [how] `isAllowed` says that a homework lets it change the race.
   */
  edit(action, how = {}) {
    return this.store.dispatch(async (document) => {
      const next = await action(document);
      const before = document.experiment;
      const changesRace =
        next.experiment.config !== before.config || next.experiment.length !== before.length;
      if (this.lesson?.homework && changesRace && !how.isAllowed)
        throw new Error("The homework keeps this locked.");
      return next;
    }, how);
  }

  /**
   * Sets settings of the problem or the race, or of some racers for their whole run. In a drag that begins before
   * the race has, the whole race shows, unless the student has yet to predict it.
   * @param {Settings} set
   * @param {How & { racers?: number[] }} [how]
   */
  set(set, { racers, ...how } = {}) {
    const keys = Object.keys(set);
    const isAllowed = keys.every(
      (key) => racers?.every((racer) => this.canSet(key, racer)) ?? this.canSet(key),
    );
    const showsAll =
      how.gesture !== undefined && this.player.time === 0 && !this.player.isPlaying && !this.awaitsPrediction;
    const action = racers ? setRacers(racers, set) : setRace(this.runner, set, this.lesson);
    return this.edit(action, { isAllowed, ...(showsAll && { time: LONGEST_RUN }), ...how });
  }

  /**
   * Edits a racer: from here on while it is under way, and otherwise for its whole run.
   * @param {number} racer
   * @param {Settings} set
   * @param {How} [how]
   */
  steer(racer, set, how) {
    const run = this.player.frame?.runs[racer];
    const isUnderWay = run?.status === "running" && run.iteration > 0 && !this.player.isFinished;
    if (!isUnderWay || "label" in set) return this.set(set, { ...how, racers: [racer] });
    // The racer would otherwise run on, and one drag would leave a change at each iteration.
    if (how?.gesture !== undefined) this.player.pause();
    return this.edit(changeMidRun({ racer, iteration: run.iteration, set }), how);
  }

  /** @param {string} page The key of a lab with a page of its own, or "" for the race. */
  openPage(page) {
    return this.edit((document) => (document.page === page ? document : { ...document, page }));
  }

  /**
   * Asks the reader whether some code may run. The answer is undefined if they cancel.
   * @param {unknown[]} code
   * @returns {Promise<boolean | undefined>}
   */
  askConsent(code) {
    this.consent?.answer(undefined);
    return new Promise((resolve) => {
      const answer = (/** @type {boolean | undefined} */ agrees) => {
        this.consent = undefined;
        this.changed();
        resolve(agrees);
      };
      this.consent = { code, answer };
      this.changed();
    });
  }

  /**
   * Runs something that the reader asked for, and shows what it throws.
   * @template Result
   * @param {() => Result} work
   */
  async attempt(work) {
    try {
      return await work();
    } catch (error) {
      this.refuse(/** @type {Error} */ (error).message);
      return undefined;
    }
  }

  /** @param {string} message It shows until it is dismissed with "", or the next action is taken. */
  refuse(message) {
    this.store.refusal = message;
    this.changed();
  }

  /** Ends every worker, and frees what they hold. The document is kept. */
  close() {
    this.consent?.answer(undefined);
    for (const part of [this.studies, ...this.#parts.values(), this.runner]) part.close?.();
    this.exporter.clear();
  }

  /**
   * Sets up the race of a document, unless it is the one that runs.
   * @param {Document} next
   * @param {How} how
   * @returns {Promise<() => Document>}
   */
  async #prepare(next, { time, isOpening, followsDefaults, choices }) {
    const now = this.store.document;
    next = this.part(Predictions).withPrediction(next);
    const { experiment } = next;
    const { player } = this;
    const { config, length } = experiment;
    const isAnother = isOpening || now?.id !== next.id || now.experiment.lesson !== experiment.lesson;
    if (isAnother || next.page !== now?.page) player.pause();
    if (!isOpening && config === now?.experiment.config && length === now.experiment.length) {
      return () => {
        if (next.page !== now.page) this.toggleDrawer("");
        return next;
      };
    }

    const lesson = forStudent(this.course.find(experiment.lesson), experiment.response?.id);
    const chosen = isAnother ? { ...FRESH_CHOICES, ...choices } : this.choices;
    const view = viewRequest(this.course, experiment, chosen);
    // A reader who has seen the end wants to see how an edit changes it.
    time ??= player.time >= player.length ? LONGEST_RUN : player.time;
    const { full, lean, show } = await this.runner.load(
      { config, length },
      { time, view, isPlain: !isOpening },
    );
    // A homework has every default written out, so that what is locked stays put when an allowed setting moves.
    const whole = includes(config, full) ? config : full;
    const kept = lesson?.homework ? whole : followsDefaults && isWrittenOut(config) ? lean : config;
    return () => {
      if (isAnother) {
        Object.assign(this.choices, chosen);
        player.speed = lesson?.speed ?? 1;
        this.studies.close();
      }
      show();
      const seeded = kept.seed === undefined ? { ...kept, seed: full.seed } : kept;
      const shown = seeded === config ? next : setExperiment({ config: seeded })(next);
      return shown.opened ? shown : { ...shown, opened: shown.experiment };
    };
  }
}
