// All that the user has made, as one immutable value, and the actions that return a changed one.

import { codeIn, withoutRacers } from "../../formats/config.js";
import { raceOf, racesOf, renumbered } from "../../formats/lesson.js";

/** @import { Config } from "../../api/types.js" */
/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Lesson, SetUp } from "../../formats/lesson.js" */

/**
 * @typedef {object} Work One experiment, as far as the user has taken it.
 * @property {string} id The tab's history names it by this.
 * @property {Experiment} experiment Its config holds only what was chosen, so the rest follows the defaults.
 * @property {(string | null)[]} drafts For each racer, code that is typed and not yet raced.
 * @property {Experiment} [opened] The experiment as it first showed.
 * @property {boolean} isAsWritten Whether it opened on its lesson's own race.
 */

/**
 * @typedef {object} Surroundings
 * @property {import("./shelf.js").Shelved[]} shelf The works that were left, the latest last.
 * @property {string} page The key of the lab whose own page shows in place of the race, or "".
 * @property {Record<string, any>} kept What each lab, and the lesson builder, keeps under its key. It outlasts
 *   a change of lesson. It may hold plain values, typed arrays and files.
 */

/** @typedef {Work & Surroundings} Document The open work, and all that is kept beside it. */

/** @typedef {(document: Document) => Document | Promise<Document>} Action It throws to refuse. */
/** @typedef {Record<string, any>} Settings A value of undefined puts a setting back to its default. */

/** @type {(members: Partial<Experiment>) => (document: Document) => Document} */
export const setExperiment = (members) => (document) => ({
  ...document,
  experiment: { ...document.experiment, ...members },
});

/** @type {(edit: (config: Config) => Config) => (document: Document) => Document} */
export const editConfig = (edit) => (document) =>
  setExperiment({ config: edit(document.experiment.config) })(document);

/** @type {(key: string, members: Settings) => (document: Document) => Document} */
export const keep = (key, members) => (document) => ({
  ...document,
  kept: { ...document.kept, [key]: { ...document.kept[key], ...members } },
});

/** @type {(members: Experiment["response"]) => Action} */
export const respond = (members) => (document) =>
  setExperiment({ response: { ...document.experiment.response, ...members } })(document);

/**
 * Sets a racer's settings for its whole run, in place of any mid-run changes to them.
 * @param {Config} config
 * @param {number} racer
 * @param {Settings} set
 * @returns {Config}
 */
export function withRacerSettings(config, racer, set) {
  const changes = config.changes?.flatMap((change) => {
    const rest = Object.entries(change.set).filter(([key]) => change.racer !== racer || !(key in set));
    return rest.length > 0 ? [{ ...change, set: Object.fromEntries(rest) }] : [];
  });
  const optimizers = config.optimizers.with(racer, { ...config.optimizers[racer], ...set });
  return { ...config, optimizers, changes };
}

/**
 * Changes a racer's settings from an iteration on. Changes at one iteration are merged.
 * @param {import("#config").Change} change
 */
export function changeMidRun({ racer, iteration, set }) {
  return editConfig((config) => {
    const changes = config.changes ?? [];
    const earlier = changes.findLast((change) => change.racer === racer && change.iteration === iteration);
    const merged = { racer, iteration, set: { ...earlier?.set, ...set } };
    return { ...config, changes: [...changes.filter((change) => change !== earlier), merged] };
  });
}

/** A racer's name has at most 200 characters, so a copy's number needs room. */
const LONGEST_STEM = 190;

/**
 * Adds a racer, under a name that no other has.
 * @param {import("#config").Optimizer} racer
 * @param {string} name
 * @param {string[]} taken
 */
export function addRacer(racer, name, taken) {
  return editConfig((config) => {
    const names = [...taken, ...config.optimizers.map(({ label }) => label)];
    let label = name;
    for (let copy = 2; names.includes(label); copy++)
      label = `${name.replace(/ \d+$/, "").slice(0, LONGEST_STEM)} ${copy}`;
    return { ...config, optimizers: [...config.optimizers, { ...racer, label }] };
  });
}

/** @type {(racer: number, code: string | null) => (document: Document) => Document} */
export const setDraft = (racer, code) => (document) => ({
  ...document,
  drafts: document.experiment.config.optimizers.map((_, index) =>
    index === racer ? code : (document.drafts[index] ?? null),
  ),
});

/**
 * Adds a copy of a racer, with its mid-run changes and its draft.
 * @param {number} racer
 * @param {string[]} names Those of all racers.
 * @returns {Action}
 */
export const duplicateRacer = (racer, names) => (document) => {
  const { optimizers, changes = [] } = document.experiment.config;
  const copies = changes.flatMap((change) =>
    change.racer === racer ? { ...change, racer: optimizers.length } : [],
  );
  const added = addRacer(optimizers[racer], names[racer], names)(document);
  const changed = editConfig((config) => ({ ...config, changes: [...changes, ...copies] }))(added);
  return setDraft(optimizers.length, document.drafts[racer] ?? null)(changed);
};

/**
 * Removes a racer. The lesson that is being written on this race names racers by their places, so it is renumbered.
 * @type {(racer: number) => Action}
 */
export const removeRacer = (racer) => (document) => {
  const removed = editConfig((config) => withoutRacers(config, (_, index) => index === racer))(document);
  const next = { ...removed, drafts: document.drafts.toSpliced(racer, 1) };
  /** @type {Partial<Lesson> | undefined} */
  const written = document.kept.builder?.lesson;
  if (!written || written.setups?.length) return next;

  return keep("builder", { lesson: renumbered(written, racer) })(next);
};

/** @type {(racer: number) => Action} Puts a racer's draft in the race. */
export const raceDraft = (racer) => (document) => {
  const code = document.drafts[racer] ?? undefined;
  const set = code === undefined ? {} : { code };
  return setDraft(racer, null)(editConfig((config) => withRacerSettings(config, racer, set))(document));
};

/**
 * Goes to a lesson's set-up. The seed stays, and so do racers whose code the user has written.
 * @param {Lesson} lesson
 * @param {SetUp} [setUp]
 * @returns {Action}
 */
export const applySetUp = (lesson, setUp) => (document) => {
  const { seed, optimizers: now } = document.experiment.config;
  const { config, length } = raceOf(lesson, setUp);
  const customIn = (/** @type {Config["optimizers"]} */ racers) =>
    [...racers.keys()].filter((index) => racers[index].kind === "custom");
  const given = racesOf(lesson).flatMap((race) => codeIn(race.config));
  // The user's code takes the place of the code that the set-up comes with, and any more goes at the end.
  const optimizers = [...config.optimizers];
  const places = customIn(config.optimizers);
  /** @type {Document["drafts"]} */
  const drafts = optimizers.map(() => null);
  for (const racer of customIn(now)) {
    const { code } = /** @type {Settings} */ (now[racer]);
    const draft = document.drafts[racer] ?? null;
    const isWritten = code !== undefined && !given.includes(code);
    const free = places.shift();
    if (given.includes(code) && draft === null) continue;
    const place = free ?? optimizers.length;
    optimizers[place] = { ...(optimizers[place] ?? now[racer]), ...(isWritten && { code }) };
    drafts[place] = draft;
  }
  return { ...setExperiment({ config: { ...config, seed, optimizers }, length })(document), drafts };
};
