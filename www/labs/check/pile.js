// The assignment and the hand-ins that the checker has been given.

import { isLessonFile } from "../../formats/file.js";
import { keep } from "../../ui/state/document.js";

/** @import { Action, Document } from "../../ui/state/document.js" */
/** @typedef {{ assignment?: File, handIns: File[] }} Pile */

const MOST_HAND_INS = 5000;
/** @type {File[]} */
const NONE = [];

/** @type {(document: Document) => Pile} */
export const pileOf = (document) => ({ handIns: NONE, ...document.kept.check });

/** Students' files often share a name, so only a file that is the same in all else is taken for a repeat. */
const identityOf = (/** @type {File} */ { name, size, lastModified }) => `${size} ${lastModified} ${name}`;

/** @type {(file: File) => Action} */
export const setAssignment = (file) => (document) => {
  const { handIns } = pileOf(document);
  const rest = handIns.includes(file) ? handIns.filter((other) => other !== file) : handIns;
  return keep("check", { assignment: file, handIns: rest })(document);
};

/**
 * Adds files. The first lesson file to come, if it comes without another, is the assignment. No later one replaces
 * it unasked, and neither does the copy inside a hand-in, since a student could have rewritten either.
 * @type {(files: File[]) => Action}
 */
export const addFiles = (files) => (document) => {
  const { assignment, handIns } = pileOf(document);
  const known = new Set([...handIns, ...(assignment ? [assignment] : [])].map(identityOf));
  const all = [...handIns, ...files.filter((file) => !known.has(identityOf(file)))];
  const lessons = all.filter(isLessonFile);
  const count = all.length - lessons.length;
  if (count > MOST_HAND_INS) throw new Error(`${count} hand-ins are over the limit of ${MOST_HAND_INS}.`);
  const added = keep("check", { handIns: all })(document);
  return !assignment && lessons.length === 1 ? setAssignment(lessons[0])(added) : added;
};
