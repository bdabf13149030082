// A class's marks as the files that course platforms take: gradebooks, and feedback for each student.

import { group, sum } from "d3-array";
import { pointsOf } from "../../formats/assignment.js";
import { stemFrom } from "../../formats/names.js";
import { earned } from "../../ui/state/grader.js";

/** @import { Table } from "../../formats/csv.js" */
/** @import { Lesson } from "../../formats/lesson.js" */
/** @import { Mark } from "./checking.js" */
/** @typedef {Record<string, number>} Given The points that the instructor has given, by `givenKey`. */
/** @typedef {{ platform: "Canvas" | "Moodle", id: string, name: string, prefix: string }} Student */

/** Moodle gives each student a folder, or a prefix, such as `Ann Lee_12345_assignsubmission_file_`. */
const MOODLE = /(?:^|\/)(([^/]+)_(\d+)_assignsubmission_[a-z]+_?\/?)/;
/** Canvas names each file as `leeann_101_555_week5.json`: the student, perhaps LATE, their id, and the file's id. */
const CANVAS = /(?:^|\/)(([^/_]+)_(?:late_)?(\d+)_\d+_)[^/]*$/i;

/**
 * Whose file it is, if a platform has named it.
 * @param {string} path
 * @returns {Student | undefined}
 */
export function studentOf(path) {
  const [moodle, canvas] = [path.match(MOODLE), path.match(CANVAS)];
  const [, prefix, name, id] = moodle ?? canvas ?? [];
  return id ? { platform: moodle ? "Moodle" : "Canvas", id, name, prefix } : undefined;
}

/**
 * Points belong to one student's answer to one assignment, whatever its file is named. A new answer is marked afresh.
 * @type {(mark: Mark, part: number) => string}
 */
export const givenKey = ({ file, name, id, title, answers }, part) =>
  JSON.stringify([file, name, id, title, part, answers?.[part]]);

/** A homework is worth one point. @param {Lesson} lesson */
export const possiblePoints = ({ assignment }) => (assignment ? sum(assignment.parts, pointsOf) : 1);

/**
 * The points of each part, which are undefined while they are still to be given.
 * @param {Lesson} lesson
 * @param {Mark} mark
 * @param {Given} given
 */
export function pointsByPart({ assignment }, mark, given) {
  return (
    mark.parts?.map(
      (part, index) => given[givenKey(mark, index)] ?? (assignment && earned(assignment.parts[index], part)),
    ) ?? []
  );
}

/**
 * A hand-in's points. There are none for one that could not be marked, or is not yet, so that no gradebook gets a 0 for it.
 * @type {(lesson: Lesson, mark: Mark, given: Given) => number | undefined}
 */
export function totalOf(lesson, mark, given) {
  if (!mark.parts)
    return mark.result === "met" ? 1 : ["not met", "breach"].includes(mark.result) ? 0 : undefined;
  const points = pointsByPart(lesson, mark, given);
  return points.some((one) => one === undefined) ? undefined : Number(sum(points).toPrecision(12));
}

/** @type {(lesson: Lesson, mark: Mark, given: Given) => string} */
function feedbackOf(lesson, mark, given) {
  const points = pointsByPart(lesson, mark, given);
  const lines = lesson.assignment?.parts.flatMap((part, index) => {
    const { message, correct } = mark.parts?.[index] ?? {};
    return message
      ? `Part ${index + 1}: ${points[index] ?? "?"} of ${pointsOf(part)}. ${correct === undefined ? "" : message}`.trim()
      : [];
  });
  const score = mark.score === undefined ? [] : [`Its score is ${mark.score}.`];
  const all = mark.parts
    ? (lines ?? [])
    : [`Result: ${mark.result}.`, ...score, ...(mark.breaches ?? []), mark.remark];
  return all.filter(Boolean).join("\n");
}

/**
 * One mark for each student: of their files, the hand-in with the most points. One that awaits its points comes first.
 * @type {(lesson: Lesson, marks: Mark[], given: Given) => Mark[]}
 */
export function oneEach(lesson, marks, given) {
  const rank = (/** @type {Mark} */ mark) =>
    totalOf(lesson, mark, given) ?? (mark.parts || mark.result === "not run" ? Infinity : -1);
  const byStudent = group(marks, (mark) =>
    mark.student ? `${mark.student.platform} ${mark.student.id}` : mark,
  );
  return Array.from(byStudent.values(), (own) =>
    own.reduce((best, next) => (rank(next) > rank(best) ? next : best)),
  );
}

/** @type {Record<Student["platform"], (lesson: Lesson, marks: Mark[], given: Given) => Table>} */
const GRADEBOOKS = {
  Canvas: (lesson, marks, given) => [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", lesson.title],
    ["Points Possible", "", "", "", "", possiblePoints(lesson)],
    ...marks.map((mark) => [mark.student?.name, mark.student?.id, "", "", "", totalOf(lesson, mark, given)]),
  ],
  // These are the columns of its offline grading worksheet. It wants the one of the date, though that may be empty.
  Moodle: (lesson, marks, given) => [
    ["Identifier", "Full name", "Grade", "Maximum grade", "Last modified (grade)", "Feedback comments"],
    ...marks.map((mark) => [
      `Participant ${mark.student?.id}`,
      mark.student?.name,
      totalOf(lesson, mark, given),
      possiblePoints(lesson),
      "",
      // Moodle shows a comment as HTML, and it may quote a student's own words.
      feedbackOf(lesson, mark, given)
        .replaceAll("&", "&amp;")
        .replaceAll("<", "&lt;")
        .replaceAll("\n", "<br>"),
    ]),
  ],
};

/** @type {(platform: Student["platform"], lesson: Lesson, marks: Mark[], given: Given) => Table} */
export function gradebook(platform, lesson, marks, given) {
  const own = marks.filter(({ student }) => student?.platform === platform);
  return GRADEBOOKS[platform](lesson, oneEach(lesson, own, given), given);
}

/**
 * The path and the text of each student's feedback. A platform's own prefix lets it hand the file back.
 * @type {(lesson: Lesson, marks: Mark[], given: Given) => string[][]}
 */
export function feedbackFiles(lesson, marks, given) {
  return oneEach(lesson, marks, given).map((mark, index) => [
    `${mark.student?.prefix ?? `${index + 1}-${stemFrom(mark.name || "unnamed")}-`}feedback.txt`,
    `${lesson.title}: ${totalOf(lesson, mark, given) ?? "?"} of ${possiblePoints(lesson)}\n\n${feedbackOf(lesson, mark, given)}\n`,
  ]);
}
