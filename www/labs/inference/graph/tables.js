// One node's name, states, neighbours and tables, to read or to edit.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { bound } from "../../../ui/views/control.js";
import { iconButton, lineField, select, table } from "../../../ui/views/parts.js";
import { readList, readNumber } from "../../../ui/words.js";
import { editGraph } from "./actions.js";
import { stateButtons } from "./beliefs.js";
import { selectedNode } from "./diagram.js";
import { factorName, jointStates, namesOf } from "./steps.js";

/** @import { Race } from "../../../ui/app.js" */
/** @import { Drawing, Edit } from "#wasm" */

/** A table with more entries is not written out. */
const MOST_ENTRIES = 1024;

/** The factors that a node's panel shows: its own, or without arrows all that it is in. @type {(drawing: Drawing, node: number) => number[]} */
export const factorsOf = ({ factors, isDirected }, node) =>
  [...factors.keys()].filter((factor) =>
    isDirected ? factors[factor].nodes.at(-1) === node : factors[factor].nodes.includes(node),
  );

/** Reads 0.25, 0,25, 25% or 1/4. @param {string} text */
function entryIn(text) {
  const [above, below = 1, ...more] = text.split("/").map((part) => readNumber(part) ?? NaN);
  return more.length > 0 ? NaN : above / below;
}

/**
 * A list from which one of the other nodes is picked.
 * @param {string} label
 * @param {Drawing} drawing
 * @param {number[]} taken
 * @param {(node: number) => unknown} pick
 */
function nodePicker(label, { nodes }, taken, pick) {
  const others = [...nodes.keys()]
    .filter((node) => !taken.includes(node))
    .map((node) => [node, nodes[node].name]);
  return others.length > 0
    ? select(label, [["", `${label}…`], ...others], "", (node) => pick(Number(node)))
    : nothing;
}

/**
 * @param {Race} race
 * @param {Drawing} drawing
 * @param {number} factor
 */
function factorTable({ app }, drawing, factor) {
  const { nodes, table: entries } = drawing.factors[factor];
  const [given, { name, states }] = [nodes.slice(0, -1), drawing.nodes[nodes[nodes.length - 1]]];
  const [title, isLocked] = [factorName(drawing, factor), !app.canSet("graph")];
  const edit = (/** @type {Edit} */ change) => editGraph(app, change);
  const box = (/** @type {number} */ cell, /** @type {string} */ label) => {
    const commit = (/** @type {string} */ text) => {
      const value = entryIn(text);
      return Number.isFinite(value)
        ? edit({ kind: "setEntry", factor, cell, value })
        : app.refuse(`“${text}” is not a number.`);
    };
    const value = String(Number(entries[cell].toPrecision(10)));
    return html`<input
      class="entry"
      inputmode="decimal"
      aria-label=${label}
      ?readonly=${isLocked}
      ${bound({ value, commit })}
    />`;
  };
  const row = (/** @type {string} */ condition, /** @type {number} */ index) => [
    condition || "all",
    ...states.map((state, column) =>
      box(index * states.length + column, `${name} = ${state}${condition && `, given ${condition}`}`),
    ),
  ];
  const leave = (/** @type {number} */ node) =>
    html`<button
      aria-label="Remove the arrow from ${drawing.nodes[node].name}"
      @click=${() => edit({ kind: "shrink", factor, node })}
    >
      ${drawing.nodes[node].name} ×
    </button>`;
  const tools = html`${drawing.isDirected ? given.map(leave) : nothing}
  ${nodePicker(drawing.isDirected ? "Add a parent" : "Add a node to it", drawing, nodes, (node) => edit({ kind: "extend", factor, node }))}
  ${drawing.isDirected ? nothing : iconButton("close", `Remove ${title}`, () => edit({ kind: "removeFactor", factor }))}`;
  return html`<div class="row"><b>${title}</b>${isLocked ? nothing : tools}</div>
    ${
      entries.length > MOST_ENTRIES
        ? html`<small>It has ${entries.length} entries, which are too many to show.</small>`
        : table(title, [namesOf(drawing, given) || "Given", ...states], jointStates(drawing, given).map(row))
    }`;
}

/**
 * @param {Race} race
 * @param {Drawing} drawing
 * @param {number} node
 */
function nodeFields({ app }, drawing, node) {
  const { name, states } = drawing.nodes[node];
  const edit = (/** @type {Edit} */ change) => editGraph(app, change);

  const add = async () =>
    (await edit({ kind: "addNode", at: null })) && app.choose({ view: { node: drawing.nodes.length } });
  return html`<div class="row">
      <button class="primary" @click=${add}>Add a node</button>
      ${drawing.isDirected ? nothing : nodePicker("Join to", drawing, [node], (to) => edit({ kind: "join", from: node, to }))}
      <button
        class="end"
        ?disabled=${drawing.nodes.length === 1}
        @click=${() => edit({ kind: "removeNode", node })}
      >
        Remove ${name}
      </button>
    </div>
    ${lineField("Name", name, (text) => edit({ kind: "rename", node, name: text.trim() }))}
    ${lineField("States, with commas", states.join(", "), (text) => edit({ kind: "setStates", node, states: readList(text) }))}`;
}

/** @param {Race} race */
export function tables(race) {
  const { drawing } = /** @type {{ drawing: Drawing | null }} */ (race.setup.scene);
  if (!drawing) return html`<p class="empty">This graph is too large to edit here.</p>`;
  const node = selectedNode(race, drawing);
  // What is typed for one node must never be entered for the next.
  return keyed(
    node,
    html`<div class="node-tables">
      ${race.app.canSet("graph") ? nodeFields(race, drawing, node) : nothing}
      ${factorsOf(drawing, node).map((factor) => factorTable(race, drawing, factor))}
      ${race.config.problem.kind === "graph" ? html`<b>${drawing.nodes[node].name}, given the evidence</b>${stateButtons(race, node)}` : nothing}
    </div>`,
  );
}
