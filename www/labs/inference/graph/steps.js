// An exact method at work: the factors that elimination makes, or the cliques of the junction tree.

import { cross } from "d3-array";
import { html, nothing } from "lit";
import { table } from "../../../ui/views/parts.js";

/** @import { Race } from "../../../ui/app.js" */
/** @import { Cliques, Drawing, GraphAnswer, GraphScene, GraphView } from "#wasm" */

/** A longer list shows only this many cliques, around the latest. */
const MOST_LISTED = 40;

/** The chosen racer if it is an exact method, and otherwise the first that is. @param {Race} race */
export function exactRacer({ frame, racer }) {
  const { answers } = /** @type {GraphView} */ (frame.view);
  return answers[racer]?.cliques ? racer : answers.findIndex(({ cliques }) => cliques);
}

/**
 * What the diagram shows of the latest step: its clique, the nodes that are gone, and the edges that have been added.
 * @param {GraphAnswer | undefined} answer
 * @param {Drawing} drawing
 */
export function workUnderWay(answer, { edges }) {
  const { all = [], progress: [up, down] = [0, 0], latest = null } = answer?.cliques ?? {};
  if (latest === null || down === all.length) return { classOf: () => "", addedEdges: [] };
  const gone = new Set(all.slice(0, up - down).flatMap(({ nodes, shared }) => nodes.slice(shared)));
  const joined = new Set(edges.flatMap(([a, b]) => [`${a} ${b}`, `${b} ${a}`]));
  const pairs = all.slice(0, up).flatMap(({ nodes }) => cross(nodes, nodes));
  return {
    classOf: (/** @type {number} */ node) =>
      all[latest].nodes.includes(node) ? "active" : gone.has(node) ? "gone" : "",
    addedEdges: pairs.filter(([a, b]) => a < b && !joined.has(`${a} ${b}`) && joined.add(`${a} ${b}`)),
  };
}

/**
 * The name of each joint state of some nodes, with the last varying fastest.
 * @param {Drawing} drawing
 * @param {number[]} nodes
 */
export function jointStates(drawing, nodes) {
  const extend = (/** @type {string[][]} */ rows, /** @type {number} */ node) =>
    rows.flatMap((row) => drawing.nodes[node].states.map((state) => [...row, state]));
  return nodes.reduce(extend, [[]]).map((row) => row.join(", "));
}

/** @type {(drawing: Drawing, nodes: number[]) => string} */
export const namesOf = (drawing, nodes) => nodes.map((node) => drawing.nodes[node].name).join(", ");

/**
 * A table of a graph in symbols: P(child | parents), or ψ(nodes).
 * @param {Drawing} drawing
 * @param {number} factor
 */
export function factorName(drawing, factor) {
  const { nodes } = drawing.factors[factor];
  if (!drawing.isDirected) return `ψ(${namesOf(drawing, nodes)})`;
  const parents = nodes.length > 1 ? ` | ${namesOf(drawing, nodes.slice(0, -1))}` : "";
  return `P(${namesOf(drawing, nodes.slice(-1))}${parents})`;
}

/**
 * Each elimination as a sum.
 * @param {Drawing} drawing
 * @param {Cliques} cliques
 */
function eliminations(drawing, { all, cells, progress: [up], latest }) {
  const made = (/** @type {number} */ index) =>
    html`τ<sub>${index + 1}</sub>(${namesOf(drawing, all[index].nodes.slice(0, all[index].shared))})`;
  const start = Math.max(0, (latest ?? 0) - MOST_LISTED / 2);
  const row = (/** @type {number} */ index) => {
    const { nodes, factors, children } = all[index];
    return html`<li
      class=${index === latest ? "active" : index >= up ? "later" : ""}
      aria-current=${index === latest ? "step" : nothing}
    >
      <span
        >${made(index)} = Σ<sub>${namesOf(drawing, nodes.slice(-1))}</sub>
        ${factors.map((factor) => `${factorName(drawing, factor)} `)}${children.map((child) => html`${made(child)} `)}</span
      >
      <small>${cells[index]}</small>
    </li>`;
  };
  return html`<ol class="cliques">
    ${[...all.keys()].slice(start, start + MOST_LISTED).map(row)}
  </ol>`;
}

/**
 * The junction tree, with each clique under its parent, and an arrow for each message that has passed between them.
 * @param {Drawing} drawing
 * @param {Cliques} cliques
 */
function junctionTree(drawing, { all, cells, progress: [up, down], latest }) {
  const rows = [];
  for (
    const waiting = [...all.keys()].filter((index) => all[index].parent === null).map((index) => [index, 0]);
    waiting.length > 0;
  ) {
    const [index, depth] = waiting.pop() ?? [];
    rows.push({ index, depth });
    waiting.push(...all[index].children.map((child) => [child, depth + 1]));
  }
  const start = Math.max(0, rows.findIndex(({ index }) => index === latest) - MOST_LISTED / 2);
  const shown = rows.slice(start, start + MOST_LISTED);
  const least = Math.min(...shown.map(({ depth }) => depth));
  const row = (/** @type {{ index: number, depth: number }} */ { index, depth }) => {
    const { nodes, shared, parent } = all[index];
    const arrows =
      parent === null ? "" : `${index < up ? "↑" : "·"}${parent >= all.length - down ? "↓" : "·"}`;
    return html`<li
      class=${index === latest ? "active" : index >= up ? "later" : ""}
      aria-current=${index === latest ? "step" : nothing}
      .style="--depth: ${Math.min(depth - least, 10)}"
    >
      <span>
        ${parent === null ? nothing : html`<small>${arrows} ${namesOf(drawing, nodes.slice(0, shared))}</small><br />`}
        <b>${namesOf(drawing, nodes)}</b>
      </span>
      <small>${cells[index]}</small>
    </li>`;
  };
  return html`<ol class="cliques tree">
    ${shown.map(row)}
  </ol>`;
}

/** @param {Race} race */
export function steps(race) {
  const racer = exactRacer(race);
  const { drawing } = /** @type {GraphScene} */ (race.setup.scene);
  const { cliques } = /** @type {GraphView} */ (race.frame.view).answers[racer] ?? {};
  if (!drawing || !cliques) return nothing;

  const { all, cells, progress, latest, message } = cliques;
  const isTree = race.config.optimizers[racer].kind === "junctionTree";
  const width = all.reduce((widest, { nodes }) => Math.max(widest, nodes.length - 1), 0);
  const separator = latest === null ? [] : all[latest].nodes.slice(0, all[latest].shared);
  const title =
    progress[1] > 0 ? "The message from above" : isTree ? "The message sent up" : "The new factor";
  const rows =
    message && separator.length > 0
      ? jointStates(drawing, separator).map((name, cell) => [name, message[cell].toFixed(4)])
      : [];
  return html`<p>
      <b>${race.labels[racer]}</b>: width ${width}, and ${cells.reduce((sum, count) => sum + count, 0)}
      entries in all.
      <small>Each line has the size of its table on the right.</small>
    </p>
    ${isTree ? junctionTree(drawing, cliques) : eliminations(drawing, cliques)}
    ${rows.length > 0 ? table(title, [namesOf(drawing, separator), `${title}, scaled to a sum of 1`], rows) : nothing}`;
}
