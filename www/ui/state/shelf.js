// Moving between experiments. The one that is left goes on the document's shelf, so no way of moving about loses work.

import { isSameLesson } from "../../formats/lesson.js";

/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Document, Work } from "./document.js" */
/** @import { Moment } from "./store.js" */

/** @typedef {Work & Omit<Moment, "document">} Shelved A work, with what the reader was looking at as they left it. */

/** A new id. Ids sort by their time. */
export const newId = () => `${Date.now()}-${crypto.getRandomValues(new Uint32Array(1))}`;

/**
 * @param {Experiment} experiment
 * @param {boolean} isAsWritten Whether its race is that of its lesson.
 * @returns {Work}
 */
export const newWork = (experiment, isAsWritten) => ({
  id: newId(),
  experiment: { ...experiment, time: undefined },
  drafts: [],
  isAsWritten,
});

/** Whether two experiments hold the same race and the same answers. @type {(a: Experiment, b: Experiment) => boolean} */
export const holdSameWork = (a, b) =>
  a.config === b.config &&
  a.length === b.length &&
  a.response?.answer === b.response?.answer &&
  a.response?.parts === b.response?.parts;

/** @param {Work} work */
export const isEdited = ({ experiment, opened = experiment, drafts }) =>
  !holdSameWork(experiment, opened) || drafts.some(Boolean);

/**
 * Every work, with the open one last.
 * @param {Moment} now
 * @returns {Shelved[]}
 */
export function worksAt({ document: { id, experiment, drafts, opened, isAsWritten, shelf }, time, choices }) {
  return [...shelf, { id, experiment, drafts, opened, isAsWritten, time, choices }];
}

/**
 * The document with another work open, and the present one on the shelf.
 * @param {Moment | undefined} now
 * @param {Work} work
 * @returns {Document}
 */
export function withOpen(now, { id, experiment, drafts, opened, isAsWritten }) {
  const shelf = now ? worksAt(now).filter((other) => other.id !== id) : [];
  return { id, experiment, drafts, opened, isAsWritten, shelf, page: "", kept: now?.document.kept ?? {} };
}

/**
 * The latest work on a lesson. A copy that was only looked at never hides one that was worked on.
 * @param {Moment} now
 * @param {Experiment["lesson"]} lesson
 */
export function latestOn(now, lesson) {
  const works = worksAt(now).filter(({ experiment }) => isSameLesson(experiment.lesson, lesson));
  return works.findLast((work) => isEdited(work) || !work.isAsWritten) ?? works.at(-1);
}

/**
 * A work as it goes on in a lesson that has just been chosen, which decides the panels and the sequence.
 * @param {Work} work
 * @param {Experiment} fresh
 * @returns {Work}
 */
export function resumed(work, { lesson, panels, course, layout, response }) {
  const both =
    response || work.experiment.response ? { ...response, ...work.experiment.response } : undefined;
  return { ...work, experiment: { ...work.experiment, lesson, panels, course, layout, response: both } };
}

/** Puts the race back as it was opened. The student's name and answers stay. @type {(document: Document) => Document} */
export function startOver(document) {
  const { config, length } = document.opened ?? document.experiment;
  return { ...document, drafts: [], experiment: { ...document.experiment, config, length } };
}
