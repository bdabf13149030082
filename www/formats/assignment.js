// An assignment: parts with points, each student's own numbers, and what the students' copy leaves out.

import { MOST_RACERS } from "#limits";
import { OBJECT, checkMembers, isObject, listOf, oneOf, text, whole } from "./members.js";

/** @import { Lesson } from "./lesson.js" */
/** @import { Rule } from "./members.js" */

/**
 * @typedef {object} Part One question. docs/assignments.md says which kind has which members.
 * @property {"rule" | "function" | "goal" | "number" | "choice" | "words"} kind
 * @property {number} [points] It is 1 by default.
 * @property {string} [question]
 * @property {string} [starter] The code that a student starts from.
 * @property {any} [solution] The instructor's code or, for a goal, a value for some controls.
 * @property {import("#config").Optimizer} [reference]
 * @property {string} [name] The name of the function.
 * @property {"values" | "gradient" | "samples"} [check]
 * @property {string} [inputs] Code that defines `inputs(random, size)` and, for a gradient check, `value`.
 * @property {{ calls: unknown[][], expected: unknown[] }} [examples] Cases that students may try their code on.
 * @property {{ objective?: string, start: number[], optimizers: object[], length?: number }} [race]
 * @property {number} [tolerance]
 * @property {number} [goal]
 * @property {string} [score]
 * @property {number} [racer]
 * @property {number | string} [answer]
 * @property {string[]} [options]
 */

/** @typedef {{ from: number, to: number, step?: number, sets?: string }} Variable `sets` names a setting. */
/** @typedef {{ parts: Part[], variables?: Record<string, Variable> }} Assignment */

export const LONGEST_CODE = 100_000;
const [WORDS, CODE] = [text(5000), text(LONGEST_CODE)];
/** @type {Rule} */
const NUMBER = [Number.isFinite, "a number"];
/** @type {Rule} */
const AMOUNT = [(value) => Number.isFinite(value) && value >= 0, "a number, 0 or more"];
/** @type {Rule} */
const NAME = [
  (value) => typeof value === "string" && /^[A-Za-z_]\w{0,99}$/.test(value),
  "a name such as loss",
];

/** @type {Record<Part["kind"], { members: Record<string, Rule>, required?: string[] }>} */
const KINDS = {
  rule: { members: { reference: OBJECT, starter: CODE, solution: CODE } },
  function: {
    members: {
      name: NAME,
      starter: CODE,
      solution: CODE,
      inputs: CODE,
      check: oneOf("values", "gradient", "samples"),
      tolerance: AMOUNT,
      examples: [
        (value) => Array.isArray(value?.calls) && Array.isArray(value.expected),
        "{ calls, expected }",
      ],
      race: OBJECT,
    },
    required: ["name"],
  },
  goal: {
    members: { goal: NUMBER, score: text(200), racer: whole(1, MOST_RACERS), solution: OBJECT },
    required: ["goal"],
  },
  number: {
    members: {
      answer: [(value) => Number.isFinite(value) || WORDS[0](value), "a number or a formula"],
      tolerance: AMOUNT,
    },
  },
  choice: {
    members: { options: listOf(WORDS[0], "a list of texts"), answer: whole(1, 100) },
    required: ["options"],
  },
  words: { members: {} },
};
const SHARED = { kind: oneOf(...Object.keys(KINDS)), points: AMOUNT, question: WORDS };
const VARIABLE = {
  from: NUMBER,
  to: NUMBER,
  step: /** @type {Rule} */ ([(value) => Number.isFinite(value) && value > 0, "over 0"]),
  sets: NAME,
};
const RACE = {
  objective: CODE,
  start: listOf(Number.isFinite, "a list of numbers"),
  optimizers: listOf((racer) => isObject(racer) && racer.kind !== "custom", "a list of built-in racers"),
  length: whole(1, 10_000),
};

/** @param {any} given */
export function checkAssignment(given) {
  checkMembers(given, { parts: listOf(isObject, "a list of parts"), variables: OBJECT }, "the assignment's", [
    "parts",
  ]);
  for (const [name, variable] of Object.entries(given.variables ?? {})) {
    if (!NAME[0](name) || !isObject(variable))
      throw new Error("each variable is a name with { from, to, step }");
    checkMembers(variable, VARIABLE, `the variable ${name}'s`, ["from", "to"]);
    if (variable.to < variable.from) throw new Error(`the variable ${name} ends before it starts`);
  }
  const values = valuesFor(given, "");
  for (const [index, written] of given.parts.entries()) {
    const [part, owner] = [filledPart(written, values), `part ${index + 1}'s`];
    checkMembers({ kind: part.kind }, SHARED, owner, ["kind"]);
    const { members, required } = KINDS[part.kind];
    checkMembers(part, { ...SHARED, ...members }, owner, required);
    if (part.race) checkMembers(part.race, RACE, `${owner} race's`, ["start", "optimizers"]);
    if (part.options && Number(part.answer) > part.options.length)
      throw new Error(`${owner} answer is none of its options`);
  }
}

/** Ids that differ only in case or spaces are one. @param {string} [id] */
export const plainId = (id = "") => id.normalize("NFKC").replace(/\s/g, "").toLowerCase();

/**
 * A number from 0 to 1 that a text decides: its FNV-1a hash, mixed so that neighbouring ids get unrelated ones.
 * Hand-ins are marked by it, so it never changes.
 * @param {string} words
 */
function shareOf(words) {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(words)) hash = Math.imul(hash ^ byte, 0x01000193);
  for (const factor of [0x85ebca6b, 0xc2b2ae35]) hash = Math.imul(hash ^ (hash >>> 16), factor);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

/** @type {(assignment: Assignment, id: string) => Map<string, number>} */
function valuesFor({ variables = {} }, id) {
  const entries = Object.entries(variables).map(([name, { from, to, step = 1 }]) => {
    const count = Math.floor((to - from) / step + 1e-9) + 1;
    const value = from + step * Math.floor(count * shareOf(`${name} ${plainId(id)}`));
    return /** @type {[string, number]} */ ([name, Number(value.toPrecision(12))]);
  });
  return new Map(entries);
}

/**
 * A value with a number in place of each `{{name}}`. A text that is only that becomes the number itself.
 * @param {any} value
 * @param {Map<string, number>} values
 * @param {(value: number) => string} [write]
 * @returns {any}
 */
function filled(value, values, write = String) {
  if (typeof value === "string") {
    const alone = values.get(value.match(/^\{\{(\w+)\}\}$/)?.[1] ?? "");
    return (
      alone ??
      value.replace(/\{\{(\w+)\}\}/g, (all, name) =>
        values.has(name) ? write(Number(values.get(name))) : all,
      )
    );
  }
  if (Array.isArray(value)) return value.map((part) => filled(part, values, write));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, filled(part, values, write)]));
}

/** In a formula or in code a number stands in brackets, so that its sign stays its own. @type {(part: any, values: Map<string, number>) => Part} */
function filledPart({ question, options, ...rest }, values) {
  const asWords = (/** @type {any} */ words) =>
    ["string", "number"].includes(typeof words) ? String(filled(words, values)) : words;
  return {
    ...filled(rest, values, (value) => `(${value})`),
    question: asWords(question),
    ...(options !== undefined && { options: Array.isArray(options) ? options.map(asWords) : options }),
  };
}

/** Whether students get their own numbers. @param {Lesson | undefined} lesson */
export const isPersonal = (lesson) => Object.keys(lesson?.assignment?.variables ?? {}).length > 0;

/**
 * A config with the settings that are a student's own.
 * @param {Lesson["config"]} config
 * @param {Assignment} assignment
 * @param {string} id
 */
export function withOwnNumbers(config, assignment, id) {
  const own = [...valuesFor(assignment, id)].flatMap(([name, value]) => {
    const { sets } = assignment.variables?.[name] ?? {};
    return sets ? [[sets, value]] : [];
  });
  if (own.length === 0) return config;
  const { seed = config.seed, ...settings } = Object.fromEntries(own);
  return { ...config, seed, problem: { ...config.problem, ...settings } };
}

/** @type {WeakMap<Lesson, { id: string, own: Lesson }>} The latest of each, since views compare lessons by identity. */
const latest = new WeakMap();

/**
 * A lesson as one student has it. Its first goal also stands as its `homework`, which locks the race.
 * @template {Lesson | undefined} Given
 * @param {Given} lesson
 * @returns {Given}
 */
export function forStudent(lesson, id = "") {
  if (!lesson?.assignment) return lesson;
  const known = latest.get(lesson);
  if (known && (known.id === id || !isPersonal(lesson))) return /** @type {Given} */ (known.own);
  const values = valuesFor(lesson.assignment, id);
  const parts = lesson.assignment.parts.map((part) => filledPart(part, values));
  const goal = parts.find(({ kind }) => kind === "goal");
  const own = {
    ...lesson,
    assignment: { ...lesson.assignment, parts },
    ...(plainId(id) && { config: withOwnNumbers(lesson.config, lesson.assignment, id) }),
    ...(goal && { homework: homeworkOf(goal) }),
  };
  latest.set(lesson, { id, own });
  return own;
}

/** @type {(part: Part) => import("./lesson.js").Homework} */
export const homeworkOf = ({ goal = 0, score, racer }) => ({ goal, score, racer });

/** @param {Part} part */
export const pointsOf = ({ points = 1 }) => points;

/** Whether a part has all that marking it needs. @param {Part} part */
export function canBeMarked({ kind, reference, solution, inputs, check, answer }) {
  if (kind === "rule") return Boolean(reference || solution);
  if (kind === "function") return Boolean(inputs && (solution || check === "gradient"));
  return kind === "goal" || kind === "words" || answer !== undefined;
}

/**
 * A lesson with no solution, answer or hidden case. A built-in rule stays as a reference, so that students can check
 * their own, since its question must name it anyway.
 * @param {Lesson} lesson
 * @returns {Lesson}
 */
export function studentsCopy(lesson) {
  if (!lesson.assignment) return lesson;
  const SECRET = { solution: undefined, answer: undefined, inputs: undefined };
  const parts = lesson.assignment.parts.map((part) => ({
    ...part,
    ...Object.fromEntries(Object.entries(SECRET).filter(([key]) => key in part)),
    ...(part.reference?.kind === "custom" && { reference: undefined }),
  }));
  return { ...lesson, answer: undefined, assignment: { ...lesson.assignment, parts } };
}

/**
 * The code of an assignment that runs unseen. A starter runs only from the editor, where the student has it in view.
 * @param {Lesson} lesson
 * @returns {string[]}
 */
export function codeOfAssignment({ assignment }) {
  const all = assignment?.parts.flatMap(({ solution, inputs, reference, race }) => [
    solution,
    inputs,
    Object(reference).code,
    race?.objective,
  ]);
  return all?.filter((code) => typeof code === "string") ?? [];
}
