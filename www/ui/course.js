// The labs, and the built-in lessons in teaching order.

import { CHAPTERS } from "#lessons";
import { LONGEST_RUN } from "../formats/config.js";
import { isSameLesson } from "../formats/lesson.js";

/** @import { Experiment } from "../formats/experiment.js" */
/** @import { Lesson } from "../formats/lesson.js" */

/**
 * @typedef {object} Chapter
 * @property {string} title
 * @property {Lesson[]} lessons
 * @property {({ id: string, into: string } & Pick<Lesson, "config" | "length">)[]} merged Further ids, each of which
 *   opens a race of its own in one of those lessons.
 */

/** @template {{ key: string }} Lab */
export class Course {
  /** @type {Map<unknown, { lesson: Lesson, title: string }>} Each built-in lesson, and its chapter's title. */
  #byId;

  /** @param {Lab[]} labs */
  constructor(labs) {
    this.labs = labs;
    this.chapters = CHAPTERS;
    this.lessons = CHAPTERS.flatMap(({ lessons }) => lessons);
    this.#byId = new Map(
      CHAPTERS.flatMap(({ title, lessons }) => lessons.map((lesson) => [lesson.id, { lesson, title }])),
    );
    for (const { id, into, config, length } of CHAPTERS.flatMap(({ merged }) => merged)) {
      const entry = this.#byId.get(into);
      if (entry) this.#byId.set(id, { ...entry, lesson: { ...entry.lesson, config, length } });
    }
  }

  /** @param {string | undefined} key The kind of a problem, or the key of a page. */
  lab(key) {
    return this.labs.find((lab) => lab.key === key);
  }

  /** @param {string | Lesson | undefined} lesson A lesson, or the id of a built-in one. */
  find(lesson) {
    return typeof lesson === "object" ? lesson : this.#byId.get(lesson)?.lesson;
  }

  /** The title of a built-in lesson's chapter, or "" for any other lesson. @param {string | Lesson} lesson */
  chapterOf(lesson) {
    return this.#byId.get(lesson)?.title ?? "";
  }

  /**
   * The lessons that Next and Previous go through, and the index of the open one, or -1.
   * @param {Experiment} experiment
   */
  sequence({ course, lesson }) {
    const entries = course ?? (typeof lesson === "object" ? [lesson] : this.lessons.map(({ id = "" }) => id));
    const index = entries.includes(lesson ?? "")
      ? entries.indexOf(lesson ?? "")
      : entries.findIndex((entry) =>
          isSameLesson(entry, typeof lesson === "string" ? this.find(lesson)?.id : lesson),
        );
    return { entries, index };
  }

  /**
   * A lesson as it opens. Throws if there is no lesson of that id.
   * @param {string | Lesson} named
   * @returns {Experiment}
   */
  experimentOf(named = this.lessons[0].id ?? "") {
    const lesson = this.find(named);
    if (!lesson) {
      const known = this.lessons.map(({ id }) => id).join(", ");
      throw new Error(`There is no lesson "${String(named).slice(0, 60)}". The lessons are: ${known}`);
    }
    const time = lesson.opens === "end" && !lesson.prediction ? LONGEST_RUN : 0;
    return { lesson: named, config: lesson.config, length: lesson.length, layout: "lesson", time };
  }
}
