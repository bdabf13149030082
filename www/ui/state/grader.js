// Marks the parts of an assignment, for the student's Check and for the instructor's checker alike.

import { secretSeed } from "../../api/coursework.js";
import { forStudent, homeworkOf, pointsOf } from "../../formats/assignment.js";
import { toJson } from "../../formats/config.js";
import { inWords } from "../changes.js";
import { Bridge, TookTooLong } from "./bridge.js";
import { ENDLESS, TIME_LIMIT } from "./endless-code.js";
import { Marker } from "./marker.js";

/** @import { Part } from "../../formats/assignment.js" */
/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { Service } from "../../labs/check/worker.js" */
/** @typedef {Pick<Experiment, "config" | "length" | "response">} Work */
/** @typedef {{ mayRunCode: boolean, signal?: AbortSignal }} How */

/**
 * @typedef {object} PartMark
 * @property {boolean} [correct] It is left out where this copy cannot tell, or only a person can.
 * @property {string} message
 * @property {import("#wasm").Departure} [departure]
 */

/** A number may be off by this share of the answer by default, so that three digits are enough. */
const USUAL_TOLERANCE = 0.01;
/** The sizes of the cases that students are given to try their function on. */
const EXAMPLE_SIZES = [1, 2, 3];
const LATER = "It is marked once you have handed it in.";

/** The instructor's own code or answer is at fault, so no student may be marked by it. */
export class BrokenPart extends Error {}

/** Code can make its worker throw any value, and an object could pass for a template of the page. @param {unknown} error */
const reasonOf = (error) =>
  error instanceof TookTooLong ? `It was stopped: ${ENDLESS}` : `${Object(error).message}`;

/** The points that a mark earns, if it is settled. @type {(part: Part, mark: PartMark) => number | undefined} */
export const earned = (part, { correct }) =>
  correct === undefined ? undefined : correct ? pointsOf(part) : 0;

export class Grader {
  /** @type {Bridge<Service>} It runs no code. */
  #judge = new Bridge("check");
  /** @type {Bridge<Service>} It runs only the instructor's. */
  #instructor = new Bridge("check");
  /** @type {Bridge<Service>} It runs one piece of a student's, is told no answer, and is then ended. */
  #student = new Bridge("check");
  /** @type {Marker | undefined} */
  #marker;
  /** @type {Map<number, { key: string, cases: any }>} The hidden cases of each part, as it was last marked. */
  #cases = new Map();
  #seed = secretSeed();
  #lesson;

  /** @param {Lesson} lesson It has an assignment. */
  constructor(lesson) {
    this.#lesson = lesson;
  }

  /**
   * Throws a `BrokenPart` if the instructor's own code or answer fails.
   * @param {number} index
   * @param {Work} work
   * @param {How} how
   * @returns {Promise<PartMark>}
   */
  async mark(index, work, how) {
    const lesson = forStudent(this.#lesson, work.response?.id);
    const part = /** @type {Part} */ (lesson.assignment?.parts[index]);
    const answer = work.response?.parts?.[index] ?? "";
    try {
      if (part.kind === "goal") return await this.#goal({ ...lesson, homework: homeworkOf(part) }, work, how);
      if (!answer.trim()) return { correct: false, message: "It is not answered." };
      if (part.kind === "words") return { message: "Your instructor marks it." };
      if (part.kind === "number") return await this.#number(index, part, answer);
      if (part.kind === "choice") {
        const correct = Number(answer) === part.answer;
        return part.answer === undefined
          ? { message: LATER }
          : { correct, message: `Option ${Number(answer)} is ${correct ? "right" : "wrong"}.` };
      }
      if (!how.mayRunCode) return { message: "Its code was not run." };
      return await (part.kind === "rule"
        ? this.#rule(index, part, answer)
        : this.#function(index, part, answer));
    } catch (error) {
      how.signal?.throwIfAborted();
      if (error instanceof BrokenPart) throw error;
      return { correct: false, message: reasonOf(error) };
    }
  }

  /** Cases for students to try a function on. They are not the hidden ones. @param {Part} part */
  examples(part) {
    return this.#instructor.call(
      (service) => service.functionCases(part, secretSeed(), EXAMPLE_SIZES),
      TIME_LIMIT,
    );
  }

  /** The curves of the race that a student's function drives. @type {(part: Part, code: string) => Promise<ReturnType<Service["race"]>>} */
  race({ name, race }, code) {
    return this.#runStudents((service) => service.race({ kind: "function", name, race }, code)).catch(
      (error) => {
        throw new Error(reasonOf(error));
      },
    );
  }

  /** Ends the workers. */
  close() {
    for (const bridge of [this.#judge, this.#instructor, this.#student]) bridge.stop();
    this.#marker?.close();
  }

  /**
   * @template Result
   * @param {(service: Service) => Result} work
   */
  async #runStudents(work) {
    try {
      if (!(await this.#student.hasWorker()))
        throw new BrokenPart("This page forbids workers, so code cannot be checked here.");
      return await this.#student.call(work, TIME_LIMIT);
    } finally {
      this.#student.stop();
    }
  }

  /**
   * What the instructor's code or answer gives for a part.
   * @template Cases
   * @param {number} index
   * @param {Part} part
   * @param {(service: Service) => Cases} work
   * @returns {Promise<Awaited<Cases>>}
   */
  async #expected(index, part, work) {
    const key = toJson(part);
    try {
      if (this.#cases.get(index)?.key !== key)
        this.#cases.set(index, { key, cases: await this.#instructor.call(work, TIME_LIMIT) });
      return this.#cases.get(index)?.cases;
    } catch (cause) {
      throw new BrokenPart(`The assignment's own part ${index + 1} fails: ${reasonOf(cause)}`, { cause });
    }
  }

  /** @type {(index: number, part: Part, code: string) => Promise<PartMark>} */
  async #rule(index, part, code) {
    const reference = part.reference ?? (part.solution && { kind: "custom", code: part.solution });
    const { test, expected } = await this.#expected(index, part, (service) =>
      service.ruleCases(reference ?? { kind: "sgd" }, this.#seed),
    );
    const paths = await this.#runStudents((service) => service.rulePaths(test, code));
    if (reference) return this.#judge.call((service) => service.comparePaths(expected, paths));
    const error = paths.find((path) => path.error)?.error;
    return error ? { correct: false, message: `${error}` } : { message: `It runs. ${LATER}` };
  }

  /** @type {(index: number, part: Part, code: string) => Promise<PartMark>} */
  async #function(index, part, code) {
    const { name, check, inputs, examples } = part;
    const cases = inputs
      ? await this.#expected(index, part, (service) => service.functionCases(part, this.#seed))
      : examples;
    // Its random numbers have a seed of their own, from which the instructor's cannot be found.
    const seed = [secretSeed(), 0];
    const given = await this.#runStudents((service) =>
      service.results({ name, check }, code, cases?.calls ?? [], seed),
    );
    if (!cases) return { message: `It defines ${name}. ${LATER}` };
    const found = await this.#judge.call((service) => service.compareResults(part, cases, given));
    return inputs || !found.correct
      ? found
      : { message: `${found.message} It is marked on others, once you have handed it in.` };
  }

  /** @type {(index: number, part: Part, text: string) => Promise<PartMark>} */
  async #number(index, part, text) {
    const { answer, tolerance } = part;
    const expected =
      answer === undefined
        ? NaN
        : await this.#expected(index, part, (service) => service.number(String(answer)));
    const value = await this.#judge
      .call((service) => service.number(text))
      .catch((/** @type {Error} */ cause) => {
        throw new Error(`It cannot be read as a number: ${cause.message}`, { cause });
      });
    const read = Number(value.toPrecision(7));
    if (answer === undefined) return { message: `It reads as ${read}. ${LATER}` };
    // A number at the very edge of the tolerance must not be lost to rounding.
    const allowed = (tolerance ?? USUAL_TOLERANCE * Math.abs(expected)) + 1e-12 * Math.abs(expected);
    const correct = Math.abs(value - expected) <= allowed;
    return { correct, message: `${read} is ${correct ? "right" : "wrong"}.` };
  }

  /** @type {(lesson: Lesson, work: Work, how: How) => Promise<PartMark>} */
  async #goal(lesson, work, how) {
    if (this.#marker) this.#marker.assign(lesson);
    const marker = (this.#marker ??= new Marker(lesson));
    const { label } = await marker.prepare().catch((/** @type {Error} */ cause) => {
      throw new BrokenPart(cause.message, { cause });
    });
    const task = await marker.taskOf(work);
    const { result, score, remark } = await marker.verdictOn(task, how);
    const breaches = task.breaches.map((one) => inWords(one, task.assigned)).join("; ");
    const reached = `${label} ends at ${Number(score?.toPrecision(6))}, and may be at most ${lesson.homework?.goal}.`;
    return {
      ...(result !== "not run" && { correct: result === "met" }),
      message:
        result === "breach" ? `It changes what is locked: ${breaches || remark}.` : (remark ?? reached),
    };
  }
}
