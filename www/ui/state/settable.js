// The controls that an instructor can give to students.

import { parseControl } from "../../formats/lesson.js";

/** @import { Race } from "../app.js" */

/**
 * Every control that can be ticked, with its label: each setting, each racer's own step, and any that is ticked already.
 * @param {Race} race
 * @param {string[]} ticked
 */
export function settable({ setup, player, labels }, ticked) {
  const entries = [...setup.problemSheet, ...setup.raceSheet, ...player.racerSheets.flat()];
  const keys = entries
    .filter(({ key, active }) => (active || key === "code") && key !== "kind" && key !== "label")
    .map(({ key }) => key);
  const steps =
    labels.length > 1
      ? player.racerSheets.flatMap((sheet, racer) =>
          sheet.some(({ key, active }) => key === "stepSize" && active) ? `stepSize@${racer + 1}` : [],
        )
      : [];
  // A ticked control may also give the ends of its slider.
  const withoutEnds = (/** @type {string} */ control) => control.split(":")[0];
  const all = new Map([...keys, ...steps, ...ticked].map((control) => [withoutEnds(control), control]));
  return [...all.values()].map((control) => {
    const { key, racer } = parseControl(control);
    const label = entries.find((entry) => entry.key === key)?.label ?? key;
    return [
      control,
      racer === undefined ? label : `${label} of ${labels[racer] ?? `racer ${racer + 1}`} alone`,
    ];
  });
}
