// Opens experiments and lessons that come from outside: from a file, or from an element's attributes.

import { withoutRacers } from "../../formats/config.js";
import { allCode } from "../../formats/experiment.js";
import { isLessonFile, readFile, readLessonFile } from "../../formats/file.js";
import { byName } from "../../formats/names.js";

/** @import { App } from "../app.js" */

/**
 * Opens an experiment that someone else may have written. Its code runs only once the reader has agreed.
 * @param {App} app
 * @param {import("../../formats/experiment.js").Experiment} experiment
 * @param {{ isReplacing?: boolean }} [how]
 */
export async function openForeign(app, experiment, how) {
  const code = allCode(experiment);
  const agrees = code.length === 0 || (await app.askConsent(code));
  if (agrees) return app.navigation.open(experiment, { ...how, followsDefaults: true });
  if (agrees === undefined) return false;
  const config = withoutRacers(experiment.config, (racer) => racer.kind === "custom");
  if (allCode({ ...experiment, config }).length > 0)
    throw new Error("This experiment cannot be opened without its code.");
  return app.navigation.open({ ...experiment, config }, { ...how, followsDefaults: true });
}

/**
 * @param {App} app
 * @param {File[]} files A saved experiment, or lessons, which make a course in the order of their names.
 */
export function openFiles(app, files) {
  return app.attempt(async () => {
    if (!files.every(isLessonFile)) return openForeign(app, await readFile(files[0]));
    const sorted = files.toSorted((a, b) => byName(a.name, b.name));
    const course = await Promise.all(sorted.map(readLessonFile));
    return openForeign(app, {
      ...app.course.experimentOf(course[0]),
      ...(course.length > 1 && { course }),
    });
  });
}
