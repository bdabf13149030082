// The assignment and the hand-ins that the checker has been given.

import { isLessonFile } from "../../formats/file.js";
import { pathOf } from "../../ui/host/dropped.js";
import { Bridge } from "../../ui/state/bridge.js";
import { keep } from "../../ui/state/document.js";
import { studentOf } from "./gradebook.js";

/** @import { Action, Document } from "../../ui/state/document.js" */
/** @typedef {{ assignment?: File, handIns: File[], given: import("./gradebook.js").Given }} Submissions */

const MOST_HAND_INS = 5000;
/** @type {File[]} */
const NONE = [];

/** @type {(document: Document) => Submissions} */
export const submissionsOf = (document) => ({ handIns: NONE, given: {}, ...document.kept.check });

/** Students' files often share a name, so only a file that is the same in all else is taken for a repeat. */
const identityOf = (/** @type {File} */ { name, size, lastModified }) => `${size} ${lastModified} ${name}`;

/** @type {(file: File) => Action} */
export const setAssignment = (file) => (document) => {
  const { handIns } = submissionsOf(document);
  const rest = handIns.includes(file) ? handIns.filter((other) => other !== file) : handIns;
  return keep("check", { assignment: file, handIns: rest })(document);
};

/** What a zipped folder holds that is no student's. */
const IS_CLUTTER = /(^|\/)(\.|__MACOSX\/)/;

/**
 * A file as the checker takes it: named by its path, which says whose it is, or else the files that it holds.
 * @param {File} file
 */
async function unpacked(file) {
  const { lastModified } = file;
  if (!/\.zip$/i.test(file.name))
    return pathOf(file) === file.name ? file : new File([file], pathOf(file), { lastModified });
  /** @type {Bridge<import("./worker.js").Service>} */
  const bridge = new Bridge("check");
  try {
    const members = await bridge.call((service) => service.unzip(file));
    return members
      .filter(([path]) => !IS_CLUTTER.test(path))
      .map(([path, bytes]) => new File([bytes], path, { lastModified }));
  } catch (cause) {
    throw new Error(`${file.name} cannot be opened: ${/** @type {Error} */ (cause).message}.`, { cause });
  } finally {
    bridge.stop();
  }
}

/**
 * Adds files. The first lesson file to come, if it comes without another, is the assignment. No later one replaces
 * it unasked, and neither does one inside a ZIP file or a hand-in, since a student could have written it.
 * @type {(files: File[]) => Action}
 */
export const addFiles = (given) => async (document) => {
  const { assignment, handIns } = submissionsOf(document);
  const files = [];
  for (const file of given) files.push(await unpacked(file));
  const known = new Set([...handIns, ...(assignment ? [assignment] : [])].map(identityOf));
  const all = [...handIns, ...files.flat().filter((file) => !known.has(identityOf(file)))];
  const lessons = all.filter(isLessonFile);
  const count = all.length - lessons.length;
  if (count > MOST_HAND_INS) throw new Error(`${count} hand-ins are over the limit of ${MOST_HAND_INS}.`);
  const added = keep("check", { handIns: all })(document);
  const own = files
    .filter((file) => file instanceof File)
    .filter((file) => lessons.includes(file) && !studentOf(file.name));
  return !assignment && own.length === 1 ? setAssignment(own[0])(added) : added;
};
