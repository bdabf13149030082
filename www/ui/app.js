// All that one element knows: its lab, what the reader has opened, and the work under way.

import { codeIn, hasCode, hasOwnImages, withoutRacers } from "../formats/experiment.js";
import { readFile } from "../formats/file.js";
import { FIRST_LESSON, experimentOf, findLesson } from "../lessons/index.js";
import { Aligner } from "./state/aligner.js";
import { Handout } from "./state/handout.js";
import { Lab } from "./state/lab.js";
import { Landscape } from "./state/landscape.js";
import { Batch } from "./state/studies.js";
import { TrainingData } from "./state/training-data.js";
import { timeScale } from "./words.js";

/** @import { StudyResult, TuneResult } from "../api/study.js" */
/** @import { Experiment } from "../formats/experiment.js" */
/** @typedef {NonNullable<ReturnType<App["race"]>>} Race What the views of a race draw from. */

/** The settings that show beside the racers when no lesson or instructor names any. @type {Record<string, string[]>} */
const USUAL_CONTROLS = {
  registration: ["images", "model", "measure", "sampleSize", "snr"],
  crf: ["data", "imageCount", "noise", "heldOut"],
  surface: ["shape", "condition", "angle", "gradientNoise"],
};

export class App {
  /** What the reader has chosen that is no part of the experiment. */
  choices = {
    isAligning: false,
    tab: "curves",
    drawer: "",
    /** @type {number | undefined} */
    realizations: undefined,
    isCloseUp: false,
    centre: "median",
    parameter: 0,
    openRacer: -1,
    newRule: "sgd",
  };
  /** @type {Map<string, string>} Code that is typed and not yet run, by the code that it replaces. */
  drafts = new Map();
  /** @type {{ code: unknown[], answer: (agrees: boolean | undefined) => void } | undefined} Code that awaits consent. */
  consent;
  /** @type {Experiment | undefined} The last one that is safe in a file. */
  saved;
  /** @type {Partial<Experiment> & { release?: string }} What the embed builder changes of the experiment. */
  embed = {};

  /** @type {unknown[]} What the tuning is of. */
  #tuned = [];

  /** @param {import("./state/lab.js").Host} host */
  constructor({ changed, announce }) {
    this.changed = changed;
    this.lab = new Lab({
      changed,
      announce: (type) => {
        if (type === "configchange") this.#dropResults();
        announce(type);
      },
    });
    /** @type {Batch<StudyResult>} */
    this.study = new Batch("study", changed);
    /** @type {Batch<TuneResult>} */
    this.tuning = new Batch("tune", changed);
    this.landscape = new Landscape(changed);
    this.handout = new Handout(changed);
    this.aligner = new Aligner(changed);
    this.trainingData = new TrainingData(this.lab, changed);
  }

  get lesson() {
    return findLesson(this.lab.experiment?.lesson);
  }

  get controls() {
    const { experiment } = this.lab;
    return (
      experiment?.controls ??
      this.lesson?.controls ??
      USUAL_CONTROLS[experiment?.config.problem.kind ?? ""] ??
      []
    );
  }

  /** The experiment with every default written out, so that it stays the same when the defaults change. */
  get whole() {
    const { experiment, config, player } = this.lab;
    return config && { ...experiment, config, length: player.length };
  }

  /** Whether a racer's editor holds code that is typed and not yet raced. */
  get hasDraft() {
    return codeIn(this.lab.config).some((code) => (this.drafts.get(String(code)) ?? code) !== code);
  }

  /** Whether leaving the page would lose what its address cannot hold. */
  get hasUnsavedWork() {
    const { experiment } = this.lab;
    const isUnlinkable = experiment && (hasCode(experiment.config) || hasOwnImages(experiment.config));
    return Boolean(isUnlinkable && experiment !== this.saved) || this.hasDraft;
  }

  /** @param {string} panel */
  shows(panel) {
    return this.lab.experiment?.panels?.includes(panel) ?? true;
  }

  /** @param {import("./draw/palette.js").Theme} theme */
  race(theme) {
    const { lab } = this;
    const { setup, player } = lab;
    const { frame } = player;
    if (!setup || !frame) return undefined;
    const labels = setup.full.optimizers.map(({ label }) => label ?? "");
    const latest = (/** @type {number} */ racer, /** @type {number} */ score) =>
      frame.traces[racer].scores[score].at(-1);
    return {
      app: /** @type {App} */ (this),
      lab,
      player,
      setup,
      frame,
      labels,
      theme,
      latest,
      clock: timeScale(setup.about, setup.full.clock),
    };
  }

  /** @param {Partial<App["choices"]>} choices */
  choose(choices) {
    Object.assign(this.choices, choices);
    const { player } = this.lab;
    if (this.choices.isAligning) player.pause();
    this.changed();
  }

  /** @param {string} name */
  toggleDrawer(name) {
    this.handout.clear();
    this.choose({ drawer: this.choices.drawer === name ? "" : name });
  }

  /** Plays, where the reader can see it. */
  play() {
    const { tab } = this.choices;
    const isStill =
      (tab === "study" && !this.study.isRunning) ||
      (tab === "tune" && !this.tuning.isRunning) ||
      tab === "correlation";
    if (isStill && this.shows("curves")) this.choose({ tab: "curves" });
    this.lab.player.play();
  }

  runStudy() {
    return this.study.run(this.lab, { realizations: this.realizations });
  }

  get realizations() {
    return (
      this.choices.realizations ?? this.lesson?.realizations ?? (this.lab.setup?.about.costlyScore ? 4 : 50)
    );
  }

  /**
   * Opens an experiment, and says whether it could.
   * @param {Experiment} experiment
   * @param {{ followsDefaults?: boolean }} [options]
   */
  async open(experiment, options) {
    this.consent?.answer(undefined);
    if (!(await this.lab.open(experiment, options))) return false;
    this.study.forget();
    this.study.previous = undefined;
    this.landscape.forget();
    this.embed = { release: this.embed.release };
    const drawer = this.choices.drawer === "data" ? "" : this.choices.drawer;
    this.choose({
      isAligning: false,
      tab: this.lesson?.tab ?? "curves",
      drawer,
      isCloseUp: false,
      realizations: undefined,
      openRacer: -1,
    });
    return true;
  }

  /** Opens a lesson with the panels that show now. */
  openLesson(id = FIRST_LESSON) {
    return this.open({ ...experimentOf(id), panels: this.lab.experiment?.panels });
  }

  /**
   * Opens an experiment that someone else may have written. Its code runs only once the reader has agreed.
   * @param {Experiment} experiment
   */
  async openForeign(experiment) {
    const code = codeIn(experiment.config);
    if (code.length === 0) return this.open(experiment, { followsDefaults: true });
    this.consent?.answer(undefined);
    const agrees = await new Promise((resolve) => {
      const answer = (/** @type {boolean | undefined} */ agrees) => {
        this.consent = undefined;
        this.changed();
        resolve(agrees);
      };
      this.consent = { code, answer };
      this.changed();
    });
    if (agrees === undefined) return false;
    const config = agrees
      ? experiment.config
      : withoutRacers(experiment.config, (racer) => racer.kind === "custom");
    if (!agrees && hasCode(config)) throw new Error("This experiment cannot be opened without its code.");
    return this.open({ ...experiment, config });
  }

  /** @param {File} file A saved experiment. */
  async openFile(file) {
    if (await this.attempt(async () => this.openForeign(await readFile(file))))
      this.saved = this.lab.experiment;
  }

  /**
   * Runs an action of the reader's, and shows what it throws.
   * @template Result
   * @param {() => Result} action
   */
  async attempt(action) {
    try {
      return await action();
    } catch (error) {
      this.lab.error = /** @type {Error} */ (error).message;
      this.changed();
      return undefined;
    }
  }

  /** Ends every worker, and frees what they hold. The experiment is kept. */
  close() {
    this.consent?.answer(undefined);
    this.study.cancel();
    this.tuning.cancel();
    this.landscape.forget();
    this.handout.clear();
    this.aligner.cancel();
    this.lab.close();
  }

  /** Results of another set-up must not stand beside this one. A quick study that is on show is run again. */
  #dropResults() {
    const { experiment, setup, player } = this.lab;
    const isStudyWanted = this.choices.tab === "study" && this.study.result && !this.study.result.cancelled;
    this.study.forget();
    if (isStudyWanted && !setup?.about.costlyScore) this.runStudy();

    const withoutSteps = JSON.stringify(setup?.full, (key, value) =>
      key === "stepSize" ? undefined : value,
    );
    const subject = [experiment?.config.problem, withoutSteps, player.length];
    if (subject.some((part, index) => part !== this.#tuned[index])) this.tuning.forget();
    this.#tuned = subject;
  }
}
