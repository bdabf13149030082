// Marks a homework, for the student's banner and for the instructor's checker alike. It compares the work with what
// the assignment allowed, and replays it. No claim in a hand-in is trusted.

import { codeIn, withProblem, withoutRacers } from "../../formats/config.js";
import { differences, isInRange, judgedRacer, judgedScore } from "../../formats/homework.js";
import { allows, racesOf } from "../../formats/lesson.js";
import { Bridge, TookTooLong } from "./bridge.js";
import { ENDLESS, TIME_LIMIT, runWatched } from "./endless-code.js";

/** @import { Config } from "../../api/types.js" */
/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Difference } from "../../formats/homework.js" */
/** @import { Homework, Lesson } from "../../formats/lesson.js" */
/** @import { Session } from "../../engine/session.js" */
/** @typedef {ReturnType<Session["describe"]>} Described */
/** @typedef {Pick<Experiment, "config" | "length">} Attempt */

/**
 * @typedef {object} Task What is asked of an attempt, on the set-up that it is nearest to.
 * @property {Described} assigned
 * @property {Described["full"]} given The attempt's config, with every default filled in.
 * @property {number} budget
 * @property {number} racer The index of the judged racer, or -1 if the set-up lacks it.
 * @property {string} racerName
 * @property {Difference[]} changed What was changed, of what may be.
 * @property {Difference[]} breaches What was changed, of what may not be.
 */

/**
 * @typedef {object} Verdict
 * @property {"met" | "not met" | "breach" | "not run"} result
 * @property {number} [score]
 * @property {string} [remark] Why there is no score.
 */

/** Code that keeps returning, but slowly, is stopped once one replay has taken this many milliseconds. */
const LONGEST_REPLAY = 15 * TIME_LIMIT;

const namesIn = (/** @type {Described} */ { full }) => full.optimizers.map(({ label }) => label ?? "");

export class Marker {
  /** @type {Bridge<Session>} It never runs a student's code. */
  #trusted = new Bridge();
  /** @type {Bridge<Session>} Code can change all that is in its worker, so this one scores nothing, and is ended after each replay. */
  #untrusted = new Bridge();
  #lesson;
  #homework;
  /** @type {{ assigned: Described, length: number }[]} The lesson's own race, and its set-ups. */
  #races = [];

  /** @param {Lesson} lesson It has a homework. */
  constructor(lesson) {
    this.#lesson = lesson;
    this.#homework = /** @type {Homework} */ (lesson.homework);
  }

  get title() {
    return this.#lesson.title;
  }

  /** Goes on with another homework, in the same workers. It must then be prepared again. @param {Lesson} lesson */
  assign(lesson) {
    if (lesson.config !== this.#lesson.config) this.#races = [];
    [this.#lesson, this.#homework] = [lesson, /** @type {Homework} */ (lesson.homework)];
  }

  /** Reads the assignment, and gives the score that it judges. Throws if it cannot be run. */
  async prepare() {
    for (const { config, length = 0 } of racesOf(this.#lesson).slice(this.#races.length))
      this.#races.push({ assigned: await this.#describe(config), length });
    const { info } = this.#races[0].assigned;
    const score = info.about.scores[judgedScore(this.#homework, info)];
    if (!score) throw new Error("This homework names a score that its problem does not have.");
    return score;
  }

  /**
   * @param {Attempt} attempt
   * @returns {Promise<Task>}
   */
  async taskOf({ config, length }) {
    const { full: given } = await this.#describe(config);
    const fits = [];
    for (const race of this.#races) fits.push(await this.#compare(race, given, length));
    const [fit] = fits.sort(
      (a, b) => a.breaches.length - b.breaches.length || a.changed.length - b.changed.length,
    );
    const [ofLesson, ofSetUp] = [namesIn(this.#races[0].assigned), namesIn(fit.assigned)];
    const racer = judgedRacer(this.#homework, ofLesson, ofSetUp);
    return { ...fit, given, racer, racerName: ofSetUp[racer] ?? ofLesson[(this.#homework.racer ?? 1) - 1] };
  }

  /**
   * @param {Task} task
   * @param {{ mayRunCode: boolean, signal?: AbortSignal }} how
   * @returns {Promise<Verdict>}
   */
  async verdictOn({ assigned, given, budget, racer, racerName, breaches }, { mayRunCode, signal }) {
    /** @type {(result: Verdict["result"], more: Omit<Verdict, "result">) => Verdict} */
    const verdict = (result, more) => ({ ...more, result: breaches.length > 0 ? "breach" : result });
    const index = judgedScore(this.#homework, assigned.info);
    const alone = withoutRacers(given, (_, other) => other !== racer);
    if (racer < 0 || index < 0) {
      const lack = racer < 0 ? `${racerName}, the racer` : "the score";
      return verdict("not met", { remark: `This set-up lacks ${lack} that is judged.` });
    }
    if (alone.optimizers.length === 0 || given.problem.kind !== assigned.full.problem.kind)
      return verdict("breach", { remark: "It is another race." });
    const hasCode = codeIn(alone).length > 0;
    if (hasCode && !mayRunCode) return verdict("not run", { remark: "Its code was not run." });
    try {
      const { reason, error, scores } = await (hasCode
        ? this.#replayCode(alone, budget, signal)
        : this.#replay(alone, budget, signal));
      if (reason === "codeFailed" || reason === "undefined")
        return verdict("not met", {
          remark: `${reason === "codeFailed" ? "Its code failed" : "It stopped"}: ${error}`,
        });
      return verdict(scores[index] <= this.#homework.goal ? "met" : "not met", { score: scores[index] });
    } catch (error) {
      // Code can make its worker throw any value, and an object could pass for a template of the page.
      const remark = error instanceof TookTooLong ? `It was stopped: ${ENDLESS}` : `${Object(error).message}`;
      signal?.throwIfAborted();
      return verdict("not met", { remark });
    }
  }

  /** Ends the workers. */
  close() {
    this.#trusted.stop();
    this.#untrusted.stop();
  }

  /** @param {Config} config */
  #describe(config) {
    return this.#trusted.call((session) => session.describe(config), LONGEST_REPLAY);
  }

  /**
   * What was changed in an attempt, and the length that it is replayed for.
   * An allowed edit may reset other settings, as it did on the student's page, even if it was then taken back.
   * Those are no breach.
   * @param {{ assigned: Described, length: number }} race
   * @param {Described["full"]} given
   * @param {number | undefined} givenLength
   */
  async #compare({ assigned, length }, given, givenLength = length) {
    const { controls = [] } = this.#lesson;
    const all = differences(assigned.full, given, controls);
    const isLengthFree = allows(controls, "length");
    if (givenLength !== length)
      all.push({ owner: "race", key: "length", from: length, to: givenLength, isAllowed: isLengthFree });
    let breaches = all.filter(({ isAllowed }) => !isAllowed);
    const free = Object.entries(given.problem).filter(([key]) => key !== "kind" && allows(controls, key));
    if (free.length > 0 && breaches.length > 0) {
      const set = Object.fromEntries(free);
      const problem = await this.#trusted.call((session) => session.editProblem(assigned.full.problem, set));
      const reset = await this.#describe(withProblem(assigned.full, problem, Object.keys(set))).catch(
        () => assigned,
      );
      const unexplained = differences(reset.full, given, controls);
      breaches = breaches.filter(
        ({ owner, key, racer }) =>
          key === "length" ||
          unexplained.some((other) => other.owner === owner && other.key === key && other.racer === racer),
      );
    }
    const allowed = all.filter(({ isAllowed }) => isAllowed);
    // An assignment's ranges are limits. A homework's are only the ends of its sliders.
    const changed = allowed.filter((one) => !this.#lesson.assignment || isInRange(controls, one));
    breaches.push(
      ...allowed.filter((one) => !changed.includes(one)).map((one) => ({ ...one, isOutOfRange: true })),
    );
    return { assigned, budget: isLengthFree ? givenLength : length, changed, breaches };
  }

  /**
   * How a race's one racer ends, and its scores there.
   * @param {Config} config
   * @param {number} length
   * @param {AbortSignal} [signal]
   */
  async #replay(config, length, signal) {
    await this.#trusted.call((session) => session.begin(config));
    while (!(await this.#trusted.call((session) => session.runTowards(length)))) signal?.throwIfAborted();
    const [run] = await this.#trusted.call((session) => session.runs());
    const [scores] = await this.#trusted.call((session) => session.scoresAt(length));
    return { ...run, scores };
  }

  /**
   * The same for a racer with code. Where it ended is that code's own claim, but the worker that runs no code scores
   * the point. A false claim thus gains no more than a rule that steps there.
   * @param {Config} config
   * @param {number} length
   * @param {AbortSignal} [signal]
   */
  async #replayCode(config, length, signal) {
    const bridge = this.#untrusted;
    const deadline = AbortSignal.timeout(LONGEST_REPLAY);
    const stop = () => bridge.stop();
    signal?.addEventListener("abort", stop);
    try {
      if (!(await bridge.hasWorker()))
        throw new Error("This page forbids workers, so its code cannot run here.");
      await runWatched(bridge, config, length, deadline);
      const [{ reason, error, params }] = await bridge.call((session) => session.runs(), TIME_LIMIT);
      const point = Float64Array.from(Array.isArray(params) ? params : []);
      return {
        reason,
        error,
        scores: await this.#trusted.call((session) => session.scoresOf(config, point)),
      };
    } finally {
      signal?.removeEventListener("abort", stop);
      stop();
    }
  }
}
