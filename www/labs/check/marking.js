// Marks one hand-in: compares it with what the assignment allowed, and replays it. No claim in its file is trusted.

import { codeIn, toJson, withoutRacers } from "../../formats/config.js";
import { differences, judged } from "../../formats/homework.js";
import { allows, raceOf } from "../../formats/lesson.js";
import { Bridge, TookTooLong } from "../../ui/state/bridge.js";
import { ENDLESS, TIME_LIMIT, runWatched } from "../../ui/state/endless-code.js";

/** @import { Config } from "../../api/types.js" */
/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Difference } from "../../formats/homework.js" */
/** @import { Homework, Lesson } from "../../formats/lesson.js" */
/** @import { Session } from "../../engine/session.js" */
/** @typedef {ReturnType<Session["describe"]>} Described */

/**
 * @typedef {object} Mark
 * @property {string} file
 * @property {string} [name]
 * @property {string} [answer]
 * @property {"met" | "not met" | "breach" | "not run" | "damaged"} result
 * @property {number} [score]
 * @property {string[]} [changed] What was changed, of what may be.
 * @property {string[]} [breaches] What was changed, of what may not be.
 * @property {string} [remark] Why there is no score.
 */

/** Code that keeps returning, but slowly, is stopped once one replay has taken this many milliseconds. */
const LONGEST_REPLAY = 15 * TIME_LIMIT;
/** A value is quoted up to this many characters. */
const LONGEST_QUOTE = 60;
/** @type {Record<string, string>} The names of what is no setting. */
const NAMES = { changes: "Changes mid-run", racers: "Count of racers", length: "Length of the run" };

/**
 * @param {Difference} difference
 * @param {Described} assigned
 */
function inWords({ owner, key, racer = 0, from, to }, { info, sheets, full }) {
  const sheet = { race: info.raceSheet, problem: info.problemSheet, racer: sheets[racer] }[owner];
  const name = `${sheet.find((entry) => entry.key === key)?.label ?? NAMES[key] ?? key}${owner === "racer" ? ` of ${full.optimizers[racer].label}` : ""}`;
  const [before, after] = [from, to].map((value) =>
    typeof value === "string" ? value : (toJson(value) ?? "none"),
  );
  return Math.max(before.length, after.length) > LONGEST_QUOTE
    ? `${name}: changed`
    : `${name}: ${before} → ${after}`;
}

export class Marker {
  /** @type {Bridge<Session>} It never runs a student's code. */
  #trusted = new Bridge();
  /** @type {Bridge<Session>} Code can change all that is in its worker, so this one scores nothing, and is ended after each hand-in. */
  #untrusted = new Bridge();
  #lesson;
  /** @type {{ assigned: Described, length: number }[] | undefined} The lesson's own race, and its set-ups. */
  #races;

  /** @param {Lesson} lesson It has a homework. */
  constructor(lesson) {
    this.#lesson = lesson;
  }

  /** Reads the assignment, and gives the score that it judges. Throws if it cannot be run. */
  async prepare() {
    this.#races = [];
    for (const setUp of [undefined, ...(this.#lesson.setups ?? [])]) {
      const { config, length = 0 } = raceOf(this.#lesson, setUp);
      this.#races.push({ assigned: await this.#trusted.call((session) => session.describe(config)), length });
    }
    const { info } = this.#races[0].assigned;
    const score = info.about.scores[judged(/** @type {Homework} */ (this.#lesson.homework), info).index];
    if (!score) throw new Error("The assignment's homework names a score that its problem does not have.");
    return score;
  }

  /**
   * @param {Experiment} handIn
   * @param {boolean} mayRunCode
   * @returns {Promise<Omit<Mark, "file">>}
   */
  async mark(handIn, mayRunCode) {
    const homework = /** @type {Homework} */ (this.#lesson.homework);
    const { name, answer } = handIn.response ?? {};
    const { full } = await this.#trusted.call((session) => session.describe(handIn.config), TIME_LIMIT);
    // The student may have been on any set-up, so the work is held against the one that it is nearest to.
    const fits = [];
    for (const race of this.#races ?? []) fits.push(await this.#compare(race, full, handIn.length));
    const [{ assigned, length, changed, breaches }] = fits.sort(
      (a, b) => a.breaches.length - b.breaches.length || a.changed.length - b.changed.length,
    );
    const mark = {
      name,
      answer,
      changed: changed.map((one) => inWords(one, assigned)),
      breaches: breaches.map((one) => inWords(one, assigned)),
    };

    const { racer, index } = judged(homework, assigned.info);
    const alone = withoutRacers(full, (_, other) => other !== racer);
    const unscored = (/** @type {Mark["result"]} */ result, /** @type {string} */ remark) => ({
      ...mark,
      remark,
      result: breaches.length > 0 ? "breach" : result,
    });
    if (alone.optimizers.length === 0 || full.problem.kind !== assigned.full.problem.kind)
      return unscored("breach", "It is another race.");
    const hasCode = codeIn(alone).length > 0;
    if (hasCode && !mayRunCode) return unscored("not run", "Its code was not run.");
    try {
      const { params, error } = await this.#replay(alone, length, hasCode);
      if (error) return unscored("not met", `Its code failed: ${error}`);
      const score = (await this.#score(alone, params))[index];
      return {
        ...mark,
        score,
        result: breaches.length > 0 ? "breach" : score <= homework.goal ? "met" : "not met",
      };
    } catch (error) {
      // Code can make its worker throw any value, and an object could pass for a template of the page.
      const remark = error instanceof TookTooLong ? `It was stopped: ${ENDLESS}` : `${Object(error).message}`;
      return unscored("not met", remark);
    }
  }

  /** Ends the workers. */
  close() {
    this.#trusted.stop();
    this.#untrusted.stop();
  }

  /**
   * What was changed in a hand-in, and the length that it is replayed for.
   * An allowed edit may reset other settings, as it did on the student's page. Those are no breach.
   * @param {{ assigned: Described, length: number }} race
   * @param {Described["full"]} given
   * @param {number | undefined} givenLength
   */
  async #compare({ assigned, length }, given, givenLength = length) {
    const { controls = [] } = this.#lesson;
    const all = differences(assigned.full, given, controls);
    if (givenLength !== length)
      all.push({
        owner: "race",
        key: "length",
        from: length,
        to: givenLength,
        isAllowed: allows(controls, "length"),
      });
    const changed = all.filter(({ isAllowed }) => isAllowed);
    let breaches = all.filter(({ isAllowed }) => !isAllowed);
    const set = Object.fromEntries(
      changed.filter(({ owner }) => owner === "problem").map(({ key, to }) => [key, to]),
    );
    if (Object.keys(set).length > 0 && breaches.length > 0) {
      const problem = await this.#trusted.call((session) => session.editProblem(assigned.full.problem, set));
      const expected = await this.#trusted
        .call((session) => session.describe({ ...assigned.full, problem }))
        .catch(() => assigned);
      const unexplained = differences(expected.full, given, controls);
      breaches = breaches.filter(
        ({ owner, key, racer }) =>
          key === "length" ||
          unexplained.some((other) => other.owner === owner && other.key === key && other.racer === racer),
      );
    }
    return { assigned, length: allows(controls, "length") ? givenLength : length, changed, breaches };
  }

  /**
   * Where a race's one racer ends. If it has code, all of the answer is that code's own claim.
   * @param {Config} config
   * @param {number} length
   * @param {boolean} hasCode
   */
  async #replay(config, length, hasCode) {
    const bridge = hasCode ? this.#untrusted : this.#trusted;
    try {
      if (hasCode && !(await bridge.hasWorker()))
        throw new Error("This page forbids workers, so its code cannot run here.");
      await runWatched(bridge, config, length, AbortSignal.timeout(LONGEST_REPLAY));
      return (await bridge.call((session) => session.runs(), TIME_LIMIT))[0];
    } finally {
      this.#untrusted.stop();
    }
  }

  /**
   * The scores of a point, from the worker that runs no code. A false claim of where a racer ended thus gains no
   * more than a rule that steps there.
   * @param {Config} config
   * @param {unknown} params
   */
  async #score(config, params) {
    const point = Float64Array.from(Array.isArray(params) ? params : []);
    return this.#trusted.call((session) => session.scoresOf(config, point));
  }
}
