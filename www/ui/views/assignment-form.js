// The builder's form for an assignment's parts, and for each student's own numbers.

import { html, nothing } from "lit";
import { dump, load } from "js-yaml";
import { LONGEST_CODE, checkAssignment } from "../../formats/assignment.js";

import { iconButton, lineField, select, textField } from "./parts.js";

/** @import { Assignment, Part } from "../../formats/assignment.js" */
/** @import { Race } from "../app.js" */

const STEP = (/** @type {string} */ body) =>
  `function step({ x, gradient, stepSize, t, state }) {\n  ${body}\n}\n`;

/** @type {Record<Part["kind"], { name: string, first: Omit<Part, "kind">, fields: [keyof Part, string, "code" | "data"][] }>} */
const KINDS = {
  rule: {
    name: "An update rule",
    first: {
      question: "Write gradient descent with a momentum of 0.9.",
      reference: { kind: "momentum", momentum: 0.9 },
      starter: STEP("return { x, state };"),
    },
    fields: [
      ["reference", "Reference racer", "data"],
      ["starter", "Starter", "code"],
      ["solution", "Your solution", "code"],
    ],
  },
  function: {
    name: "A function",
    first: {
      question: "Write `loss(x)`, the sum of the squares of a list.",
      name: "loss",
      starter: "function loss(x) {\n  return 0;\n}\n",
      solution: "function loss(x) {\n  return x.reduce((sum, value) => sum + value ** 2, 0);\n}\n",
      inputs: "function inputs(random, size) {\n  return [Array.from({ length: size }, random)];\n}\n",
    },
    fields: [
      ["name", "Name", "data"],
      ["check", "Check: values, gradient or samples", "data"],
      ["starter", "Starter", "code"],
      ["solution", "Your solution", "code"],
      ["inputs", "Hidden inputs", "code"],
    ],
  },
  goal: {
    name: "A goal for the race",
    first: { question: "Set the race so that it ends under the goal." },
    fields: [
      ["goal", "The most that the score may be", "data"],
      ["score", "Score", "data"],
      ["racer", "Racer, from 1", "data"],
      ["solution", "Your solution, as in stepSize@1: 0.5", "data"],
    ],
  },
  number: {
    name: "A number",
    first: { question: "" },
    fields: [
      ["answer", "Answer, or its formula", "data"],
      ["tolerance", "Tolerance, if not 1%", "data"],
    ],
  },
  choice: {
    name: "A choice",
    first: { question: "", options: ["Yes", "No"], answer: 1 },
    fields: [
      ["options", "Options", "data"],
      ["answer", "The right one, from 1", "data"],
    ],
  },
  words: { name: "Words, which you mark", first: { question: "" }, fields: [] },
};

/** A value as it stands in the lesson file, on one line. @param {unknown} value */
const asYaml = (value) => (value === undefined ? "" : dump(value, { flowLevel: 0, lineWidth: -1 }).trim());

/** Text that begins with a student's own number is no YAML, and is taken as it is. @param {string} text */
const fromYaml = (text) => (text.trim().startsWith("{{") ? text.trim() : (load(text) ?? undefined));

/**
 * @param {Race} race
 * @param {Assignment | undefined} assignment
 * @param {(edit: (now: Assignment) => Assignment | undefined, how?: { gesture?: object }) => unknown} change
 * @param {number} goal A goal that the race does not meet as it stands.
 */
export function assignmentForm({ score }, assignment, change, goal) {
  /** @type {typeof change} */
  const checked = (edit, how) =>
    change((now) => {
      const next = edit(now);
      if (next) checkAssignment(next);
      return next?.parts.length ? next : undefined;
    }, how);
  const dataField = (
    /** @type {string} */ label,
    /** @type {unknown} */ value,
    /** @type {(read: () => any) => unknown} */ set,
  ) => lineField(label, asYaml(value), (text) => set(() => fromYaml(text)));
  const partForm = (/** @type {Part} */ part, /** @type {number} */ index) => {
    const set = (/** @type {string} */ key, /** @type {() => unknown} */ read, how = {}) =>
      checked(
        (now) => ({ ...now, parts: now.parts.with(index, { ...now.parts[index], [key]: read() }) }),
        how,
      );
    const field = (/** @type {[keyof Part, string, string]} */ [key, label, type]) =>
      type === "code"
        ? textField(
            label,
            /** @type {string} */ (part[key]),
            (text, how) => set(key, () => text || undefined, how),
            { rows: 4, longest: LONGEST_CODE },
          )
        : dataField(label, part[key], (read) => set(key, read));
    return html`<div class="card stack" role="group" aria-label="Part ${index + 1} of the assignment">
      <div class="row">
        <b>Part ${index + 1}: ${KINDS[part.kind].name}</b>
        <span class="end"
          >${iconButton("close", `Remove part ${index + 1}`, () => checked((now) => ({ ...now, parts: now.parts.toSpliced(index, 1) })))}</span
        >
      </div>
      ${textField("Its question", part.question, (text, how) => set("question", () => text, how), { rows: 2, longest: 5000 })}
      ${dataField("Points", part.points ?? 1, (read) => set("points", read))}${KINDS[part.kind].fields.map(field)}
      ${part.kind === "goal" ? html`<small>A share is written as a fraction, so 5% is 0.05.</small>` : nothing}
    </div>`;
  };
  const add = (/** @type {string} */ key) => {
    const kind = /** @type {Part["kind"]} */ (key);
    const part = { kind, ...KINDS[kind].first, ...(kind === "goal" && { goal, score: score.key }) };
    return checked((now) => ({ ...now, parts: [...now.parts, part] }));
  };
  const kinds = Object.entries(KINDS).map(([key, { name }]) => [key, name]);
  return html`${assignment?.parts.map(partForm)}${select("Add a part with points", [["", "Add a part with points…"], ...kinds], "", add)}
  ${
    assignment
      ? html`${dataField("Each student's own numbers", assignment.variables, (read) => checked((now) => ({ ...now, variables: read() })))}
          <small>As in <code>c: {from: 5, to: 50}</code>. Then write <code>{{c}}</code> in any part.</small>`
      : nothing
  }`;
}
