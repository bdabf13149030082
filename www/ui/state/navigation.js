// Opens experiments, lessons and earlier work, and knows what of all that is in no file.

import { codeIn } from "../../formats/config.js";
import { allCode } from "../../formats/experiment.js";
import { isCoursework } from "../../formats/lesson.js";
import { unsavedLessons } from "./lesson-draft.js";
import { holdSameWork, isEdited, latestOn, newWork, resumed, withOpen, worksAt } from "./shelf.js";

/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { Document, Work } from "./document.js" */
/** @import { How, Moment } from "./store.js" */

export class Navigation {
  /** @type {Moment | undefined} What the tab held before this page loaded. The first experiment takes it over. */
  earlier;
  /** @type {Record<string, Experiment>} Each work as it was last saved to a file, by its id. */
  saved = {};
  /** @type {Set<object>} What has been saved or copied of the lessons that are being written. */
  givenOut = new Set();

  #app;

  /** @param {import("../app.js").App} app */
  constructor(app) {
    this.#app = app;
  }

  /**
   * Opens an experiment, and says whether it could. If not, the one that is open stays.
   * @param {Experiment} experiment
   * @param {How & { isReplacing?: boolean }} [how] `isReplacing` drops the open experiment, as a script may ask.
   */
  open(experiment, { isReplacing, ...how } = {}) {
    const isAsWritten = experiment.config === this.#app.course.find(experiment.lesson)?.config;
    return this.#go({ time: experiment.time ?? 0, ...how }, (now) => {
      const next = withOpen(now, newWork(experiment, isAsWritten));
      return isReplacing ? { ...next, shelf: now?.document.shelf ?? [] } : next;
    });
  }

  /**
   * Opens a lesson as it was last left, with the panels and the sequence that the page has now.
   * @param {string | Lesson} lesson
   */
  openLesson(lesson) {
    const app = this.#app;
    const asWritten = app.course.experimentOf(lesson);
    return this.#go({ time: asWritten.time }, (now, how) => {
      const { panels, course, layout, response } = app.experiment;
      const fresh = {
        ...asWritten,
        panels,
        course: course?.includes(lesson) ? course : undefined,
        response: response?.name ? { name: response.name } : undefined,
        ...(!app.shows("workbench") && { layout }),
      };
      const work = now && latestOn(now, lesson);
      if (!work) how.followsDefaults = true;
      else if (isEdited(work)) Object.assign(how, { time: work.time, choices: work.choices });
      return withOpen(now, work ? resumed(work, fresh) : newWork(fresh, true));
    });
  }

  /**
   * Opens a work as it was left, and says whether it is known and could be opened.
   * @param {{ work: string, page: string }} place
   * @param {Moment} [from] Where the work is looked for, if not in the open document.
   */
  async returnTo({ work: id, page }, from) {
    let isKnown = true;
    const isTaken = await this.#go({ isFromAddress: true }, (present, how) => {
      const now = from ?? present;
      const work = now && worksAt(now).find((work) => work.id === id);
      isKnown = work !== undefined;
      if (!work) return this.#app.document;
      Object.assign(how, { time: work.time, choices: work.choices });
      return { ...withOpen(now, work), page };
    });
    return isKnown && isTaken;
  }

  /** Notes that the open work is in a file. */
  markSaved() {
    const { id, experiment } = this.#app.document;
    this.saved = { ...this.saved, [id]: experiment };
  }

  /** The works that hold something which the user wrote or painted, and no file does. */
  get unsaved() {
    const app = this.#app;
    /** @param {Work} work */
    const isUnsaved = ({ id, experiment, opened = experiment, drafts }) => {
      if (drafts.some(Boolean)) return true;
      if (holdSameWork(experiment, this.saved[id] ?? opened)) return false;
      const given = allCode({
        ...experiment,
        config: { problem: experiment.config.problem, optimizers: [] },
      });
      const { problem } = experiment.config;
      return Boolean(
        experiment.response?.answer ||
        isCoursework(app.course.find(experiment.lesson)) ||
        codeIn(experiment.config).some((code) => !given.includes(code)) ||
        app.course.lab(problem.kind)?.hasOwnImages?.(problem),
      );
    };
    return worksAt(app.moment).filter(isUnsaved);
  }

  /** Whether closing the tab would lose something that the user wrote or painted. */
  get hasUnsavedWork() {
    if (this.#app.course.labs.some((lab) => lab.hasUnsavedWork?.(this.#app))) return true;
    return this.unsaved.length > 0 || unsavedLessons(this.#app.document, this.givenOut).length > 0;
  }

  /**
   * @param {How} given
   * @param {(now: Moment | undefined, how: How) => Document} move It runs in its turn, and may add to `how`.
   */
  #go(given, move) {
    const app = this.#app;
    const how = { isOpening: true, ...given };
    app.consent?.answer(undefined);
    return app.store.dispatch((document) => move(document ? app.moment : this.earlier, how), how);
  }
}
