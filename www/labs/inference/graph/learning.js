// The stage of learning: one node's tables as they truly are, as counting gives them, and as each racer has them.

import { html, nothing } from "lit";
import { lookOf } from "../../../ui/draw/palette.js";
import { swatch, table } from "../../../ui/views/parts.js";
import { number } from "../../../ui/words.js";
import { openTask } from "./actions.js";
import { diagram, selectedNode } from "./diagram.js";
import { factorName, jointStates } from "./steps.js";
import { factorsOf } from "./tables.js";
import { toolbar } from "./toolbar.js";

/** @import { Race } from "../../../ui/app.js" */
/** @import { Drawing, LearningScene, LearningView } from "#wasm" */

/** Of a longer table, only this many entries are compared. */
const MOST_ROWS = 64;

/**
 * A graph with other tables, as a config holds it.
 * @param {Drawing} drawing
 * @param {number[][]} tables
 */
const withTables = ({ isDirected, nodes, factors }, tables) => ({
  directed: isDirected,
  nodes,
  factors: factors.map((factor, index) => ({
    nodes: factor.nodes.map((node) => nodes[node].name),
    table: tables[index],
  })),
});

/** @param {Race} race */
export function learned(race) {
  const { app, labels, theme, frame, setup } = race;
  const { drawing, truth, counted, countedScores, sampleCount } = /** @type {LearningScene} */ (setup.scene);
  if (!drawing)
    return html`${toolbar(race)}
      <p class="empty">This graph is too large to draw.</p>`;
  const columns = [...(truth ? [truth] : []), counted, .../** @type {LearningView} */ (frame.view).tables];
  const names = [
    ...(truth ? ["True"] : []),
    "Counted",
    ...labels.map((label, racer) => html`${swatch(lookOf(theme, racer))} ${label}`),
  ];
  const compared = (/** @type {number} */ factor) => {
    const entry = (/** @type {number} */ share) =>
      html`<span class="share" .style="--share: ${share}">${share.toFixed(3)}</span>`;
    const { nodes } = drawing.factors[factor];
    const given = (/** @type {string} */ parents) =>
      jointStates(drawing, nodes.slice(-1)).map((child) => `${child} | ${parents}`);
    const isConditional = drawing.isDirected && nodes.length > 1;
    const all = isConditional
      ? jointStates(drawing, nodes.slice(0, -1)).flatMap(given)
      : jointStates(drawing, nodes);
    const states = all.slice(0, MOST_ROWS);
    const rows = states.map((name, cell) => [name, ...columns.map((tables) => entry(tables[factor][cell]))]);
    return table(factorName(drawing, factor), [html`<b>${factorName(drawing, factor)}</b>`, ...names], rows);
  };
  const [loss, , divergence] = countedScores.map((score) => number(score));
  const scores = `loss ${loss}${divergence ? `, divergence ${divergence}` : ""}`;
  const use = () => openTask(app, "infer", { graph: withTables(drawing, counted) });
  return html`${toolbar(race)}
    <div class="learning">${diagram(race, drawing, { size: [7.6, 2], gap: [1.4, 1.6] })}</div>
    ${app.awaitsPrediction ? nothing : html`<div class="compared">${factorsOf(drawing, selectedNode(race, drawing)).map(compared)}</div>`}
    <div class="row">
      <small
        >${sampleCount} samples${truth ? ", drawn from the true tables" : ""}. Counting:
        ${app.awaitsPrediction ? "?" : scores}.</small
      >
      ${app.shows("data") ? html`<button class="end" @click=${use}>Use the counted tables</button>` : nothing}
    </div>`;
}
