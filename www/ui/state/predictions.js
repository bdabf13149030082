// A prediction is made once. Undo, and starting a lesson over, cannot take it back.

import { isSameLesson } from "../../formats/lesson.js";
import { respond } from "./document.js";

/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { Document } from "./document.js" */

/** @typedef {{ isRight: boolean, words: string }} Outcome */

/**
 * @typedef {object} Made Its label and its outcome are kept, since the race may then be changed.
 * @property {Lesson} lesson
 * @property {number} racer
 * @property {string} [label]
 * @property {Outcome} [outcome]
 */

export class Predictions {
  /** @type {Made[]} */
  #made = [];
  #course;

  /** @param {import("../app.js").App} app */
  constructor({ course }) {
    this.#course = course;
  }

  /** @type {(lesson: Lesson, racer: number) => Made} */
  of(lesson, racer) {
    const known = this.#made.find((made) => made.racer === racer && isSameLesson(made.lesson, lesson));
    return known ?? this.#made[this.#made.push({ lesson, racer }) - 1];
  }

  /** A document, with the prediction that was made for its lesson if it has lost that. @param {Document} document */
  withPrediction(document) {
    const { lesson: named, response } = document.experiment;
    const lesson = this.#course.find(named);
    if (!lesson?.prediction) return document;
    const made =
      response?.prediction === undefined && this.#made.find((made) => isSameLesson(made.lesson, lesson));
    if (response?.prediction !== undefined) this.of(lesson, response.prediction);
    return made ? /** @type {Document} */ (respond({ prediction: made.racer })(document)) : document;
  }
}
