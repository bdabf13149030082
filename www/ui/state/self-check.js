// The mark that the open homework would get if it were handed in now.

import { Job } from "./job.js";
import { Marker } from "./marker.js";

/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { Task, Verdict } from "./marker.js" */
/** @typedef {{ lesson: Lesson, score: import("../../api/types.js").Score, task: Task, verdict?: Verdict }} Checked */

export class SelfCheck {
  #app;
  /** @type {Job<Checked>} */
  #job;
  /** @type {{ lesson: Lesson, marker: Marker } | undefined} */
  #assignment;

  /** @param {import("../app.js").App} app */
  constructor(app) {
    this.#app = app;
    this.#job = new Job(app.changed);
  }

  /**
   * Starts the check unless it has been started. There is a verdict only once the race has spent its budget, so that
   * the mark does not give the race away. `shown` may be of the work before the last edit, and `present` never is.
   */
  state() {
    const { player, whole } = this.#app;
    const lesson = /** @type {Lesson} */ (this.#app.lesson);
    const { config, length } = whole;
    const time = player.frame?.time ?? 0;
    const isSpent = time >= (length ?? player.length) || player.isFinished;
    const { result, error } = this.#job.ensure([lesson, config, length, isSpent], async (signal, report) => {
      const marker = this.#markerOf(lesson);
      const checked = {
        lesson,
        score: await marker.prepare(),
        task: await marker.taskOf({ config, length }),
      };
      report(checked);
      return isSpent
        ? { ...checked, verdict: await marker.verdictOn(checked.task, { mayRunCode: true, signal }) }
        : checked;
    });
    const { newest } = this.#job;
    return { shown: newest?.lesson === lesson ? newest : undefined, present: result, isSpent, error };
  }

  close() {
    this.#job.close();
    this.#assignment?.marker.close();
    this.#assignment = undefined;
  }

  /** @param {Lesson} lesson */
  #markerOf(lesson) {
    if (this.#assignment?.lesson === lesson) return this.#assignment.marker;
    this.#assignment?.marker.close();
    return (this.#assignment = { lesson, marker: new Marker(lesson) }).marker;
  }
}
