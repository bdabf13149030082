// The actions that a control of a setting makes.

import { LONGEST_RUN } from "../../formats/config.js";
import { editConfig, setExperiment, withRacerSettings } from "./document.js";

/** @import { Action, Settings } from "./document.js" */

/** @type {(racers: number[], set: Settings) => Action} Sets some racers' settings for their whole run. */
export const setRacers = (racers, set) =>
  editConfig((all) => racers.reduce((config, racer) => withRacerSettings(config, racer, set), all));

/**
 * Sets the length, the seed or the clock of the race, or else settings of its problem.
 * @param {import("./runner.js").Runner} runner
 * @param {Settings} set
 * @param {import("../../formats/lesson.js").Lesson} [lesson]
 * @returns {Action}
 */
export const setRace = (runner, set, lesson) => async (document) => {
  const { config } = document.experiment;
  if ("length" in set) return setExperiment({ length: checkedLength(set.length) })(document);
  // A homework keeps its budget on either clock.
  if ("seed" in set || ("clock" in set && lesson?.homework))
    return setExperiment({ config: { ...config, ...set } })(document);
  // A length in iterations means nothing in cost, so the run takes its usual length on the new clock.
  if ("clock" in set) return setExperiment({ config: { ...config, ...set }, length: undefined })(document);
  return setExperiment({ config: await runner.withProblemSettings(config, set) })(document);
};

/** @param {unknown} length */
function checkedLength(length) {
  if (Number.isInteger(length) && Number(length) >= 1 && Number(length) <= LONGEST_RUN) return Number(length);
  throw new Error(`Length of the run is ${length}, but must be a whole number from 1 to ${LONGEST_RUN}.`);
}
