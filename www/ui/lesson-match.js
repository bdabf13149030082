// Which of a lesson's races is running, and whether its words still apply.

import { allows, raceOf, racesOf } from "../formats/lesson.js";
import { includes, isObject } from "../formats/members.js";

/** @import { Config, Entry } from "../api/types.js" */
/** @import { Lesson } from "../formats/lesson.js" */
/** @import { App } from "./app.js" */

/**
 * Whether each setting has the value that was meant for it, or else its default.
 * @param {Entry[]} entries
 * @param {any} now
 * @param {any} meant
 */
function agree(entries, now, meant) {
  return entries.every(({ key, default: usual }) => {
    const given = meant[key] === undefined ? usual : meant[key];
    return includes(now[key], isObject(usual) ? { ...Object(usual), ...given } : given);
  });
}

/**
 * Whether the race that runs is that of a config, on any seed and with any rules of the user's own beside it.
 * @param {App} app
 * @param {Config} meant
 */
export function isRunning({ runner: { config, setup }, player }, meant) {
  if (!config || !setup || config.problem.kind !== meant.problem.kind) return false;
  const active = (/** @type {Entry[]} */ entries) =>
    entries.filter(({ key, active }) => active && key !== "seed");
  const isMeant = (/** @type {object} */ racer, /** @type {number} */ index) => {
    const { kind } = config.optimizers[index];
    const wanted = meant.optimizers[index];
    return wanted
      ? wanted.kind === kind && agree(active(player.racerSheets[index]), racer, wanted)
      : kind === "custom";
  };
  return (
    agree(active(setup.raceSheet), config, meant) &&
    agree(active(setup.problemSheet), config.problem, meant.problem) &&
    config.optimizers.length >= meant.optimizers.length &&
    config.optimizers.every(isMeant) &&
    config.changes.length === (meant.changes?.length ?? 0)
  );
}

/**
 * The set-up of a lesson that is running, if one is.
 * @param {App} app
 * @param {Lesson} lesson
 */
export function runningSetUp(app, lesson) {
  const all = lesson.setups?.filter((setUp) => isRunning(app, raceOf(lesson, setUp).config)) ?? [];
  return all.findLast((setUp) => raceOf(lesson, setUp).length === app.experiment.length) ?? all.at(-1);
}

/**
 * Whether the race is still on the data of the lesson, or of one of its set-ups. What a lesson offers to change is
 * never its subject, so following it never hides it.
 * @param {App} app
 */
export function isOnSubject({ lesson, lab, runner: { config, setup }, controls }) {
  if (!lesson || !config || !setup || lesson.config.problem.kind !== lab?.key) return false;
  const subject = lab.subject?.(config.problem, (key) => allows(controls, key)) ?? [];
  const entries = setup.problemSheet.filter(
    ({ key, active }) => active && subject.includes(key) && !allows(controls, key),
  );
  return racesOf(lesson).some((race) => agree(entries, config.problem, race.config.problem));
}
