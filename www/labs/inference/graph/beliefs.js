// The stage of a graph: each node's probabilities, exact and by the chosen method. A press on a state fixes it.

import { max } from "d3-array";
import { html, nothing } from "lit";
import { lookOf } from "../../../ui/draw/palette.js";
import { racerSelect, swatch } from "../../../ui/views/parts.js";
import { number } from "../../../ui/words.js";
import { clearEvidence, toggleEvidence } from "./actions.js";
import { diagram } from "./diagram.js";
import { workUnderWay } from "./steps.js";
import { toolbar } from "./toolbar.js";

/** @import { Race } from "../../../ui/app.js" */
/** @import { GraphAnswer, GraphScene, GraphView } from "#wasm" */

/** A graph with more nodes or states has small cards, on which each state is a column and not a row. */
const MOST_LARGE_CARDS = 14;
const MOST_ROWS = 4;

export const sceneOf = (/** @type {Race} */ { setup }) => /** @type {GraphScene} */ (setup.scene);

/** The chosen racer's answer. @type {(race: Race) => GraphAnswer | undefined} */
const answerOf = ({ frame, racer }) => /** @type {GraphView} */ (frame.view).answers[racer];

/** @param {number} probability */
export function percent(probability) {
  const digits = probability > 0 && probability < 1 && Math.min(probability, 1 - probability) < 0.1 ? 1 : 0;
  return probability > 0 && probability < 0.0005
    ? "<0.1%"
    : probability < 1 && probability > 0.9995
      ? ">99.9%"
      : `${(100 * probability).toFixed(digits)}%`;
}

/**
 * A button for each state of a node. Its bar is the exact answer, and the line under that is the chosen racer's.
 * @param {Race} race
 * @param {number} node
 */
export function stateButtons(race, node) {
  const { app, theme, racer } = race;
  const { drawing, evidence, exact } = sceneOf(race);
  const { name = "", states = [] } = drawing?.nodes[node] ?? {};
  const answer = answerOf(race);
  const isHidden = app.awaitsPrediction && evidence[node] === null;
  /** @type {(answer: GraphAnswer | null | undefined, state: number) => number} */
  const shareOf = (answer, state) =>
    isHidden ? 0 : (answer?.marginals[node]?.[state] ?? Number(answer?.states[node] === state));
  const button = (/** @type {string} */ state, /** @type {number} */ index) => {
    const [share, estimate] = [shareOf(exact ?? answer, index), shareOf(answer, index)];
    const words = isHidden ? "?" : answer?.marginals.length ? percent(share) : share ? "best" : "";
    return html`<button
      class="state ${answer?.marginals.length && answer.states[node] === index && !isHidden ? "drawn" : ""}"
      .style="--share: ${share}; --estimate: ${estimate}; --racer: ${lookOf(theme, racer).colour}"
      aria-pressed=${evidence[node] === index}
      title="${name} = ${state}${words && `: ${words}`}"
      ?disabled=${!app.canSet("evidence")}
      @click=${() => toggleEvidence(app, name, state)}
    >
      <span>${state}</span><span>${words}</span>
    </button>`;
  };
  return html`<div class="states">${states.map(button)}</div>`;
}

/** @param {Race} race */
function legend(race) {
  const { app, labels, racer, theme } = race;
  const { exact, evidence, refusal } = sceneOf(race);
  const answer = answerOf(race);
  const name = answer?.marginals.length ? "log Z" : "score";
  const total = (/** @type {GraphAnswer | null | undefined} */ answer) =>
    answer && !app.awaitsPrediction && answer.effectiveSamples !== 0
      ? `${name} ${number(Math.abs(answer.total) < 1e-6 ? 0 : answer.total)}`
      : "";
  const worth =
    typeof answer?.effectiveSamples === "number"
      ? `, worth ${Math.round(answer.effectiveSamples)} samples`
      : "";

  return html`<div class="row">
      ${exact ? html`<small><i class="exact-key"></i> Exact ${total(exact)}</small>` : nothing}
      <small>
        ${swatch(lookOf(theme, racer))}
        ${labels.length > 1 ? racerSelect(race, "The method that shows") : labels[0]} ${total(answer)}${worth}
      </small>
      ${
        evidence.some((state) => state !== null) && app.canSet("evidence")
          ? html`<button class="end" @click=${() => clearEvidence(app)}>Free all</button>`
          : nothing
      }
    </div>
    ${refusal ? html`<small role="status">There is no exact answer, since ${refusal}.</small>` : nothing}`;
}

/** @param {Race} race */
export function beliefs(race) {
  const { drawing, evidence } = sceneOf(race);
  if (!drawing)
    return html`${toolbar(race)}
      <p class="empty">This graph is too large to draw. Its methods still race.</p>
      ${legend(race)}`;
  const rows = max(drawing.nodes, ({ states }) => states.length) ?? 0;
  const isSmall = drawing.nodes.length > MOST_LARGE_CARDS || rows > MOST_ROWS;
  const { classOf, addedEdges } = workUnderWay(answerOf(race), drawing);
  return html`${toolbar(race)}
  ${diagram(race, drawing, {
    size: isSmall ? [7.6, 2.7] : [7.6, 2 + 2 * rows],
    gap: isSmall ? [1, 1.5] : [1.3, 2],
    body: (node) => stateButtons(race, node),
    classes: (node) =>
      [isSmall && "small", evidence[node] !== null && "known", classOf(node)].filter(Boolean).join(" "),
    moreEdges: addedEdges,
  })}
  ${legend(race)}`;
}
