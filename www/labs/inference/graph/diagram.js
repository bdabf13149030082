// A graph as cards joined by arrows or lines. A card is moved by its name, and joined to another by its handle.

import { max, min } from "d3-array";
import { html, nothing, svg } from "lit";
import { dragging, nudging } from "../../../ui/draw/pointer.js";
import { editGraph } from "./actions.js";

/** @import { Race } from "../../../ui/app.js" */
/** @import { Drawing } from "#wasm" */
/** @typedef {[number, number]} Point */

/**
 * @typedef {object} Cards What each node shows. Sizes are in em.
 * @property {Point} size
 * @property {Point} gap The room between two cards.
 * @property {(node: number) => unknown} [body] What stands under its name.
 * @property {(node: number) => string} [classes]
 * @property {number[][]} [moreEdges] Pairs of nodes that are joined by a dashed line.
 */

/** A node moves by steps of this share of the distance between two cards. */
const SNAP = 0.25;
const ARROWHEAD = "M0 0l-.75 .3v-.6z";

/** The drag that is under way, if one is. */
class Drag {
  /** @type {{ node: number, at: Point, isJoining: boolean } | undefined} */
  now;
}

/** The node whose tables show. @type {(race: Race, drawing: Drawing) => number} */
export const selectedNode = ({ view }, { nodes }) =>
  Math.max(0, Math.min(Math.floor(Number(view.node)) || 0, nodes.length - 1));

/** @param {Race} race */
export const isEditing = ({ app }) => app.panel === "tables" && app.canSet("graph");

/**
 * @param {Race} race
 * @param {Drawing} drawing
 * @param {Cards} cards
 */
export function diagram(race, drawing, { size, gap, body, classes, moreEdges = [] }) {
  const { app, theme } = race;
  const { nodes, edges, isDirected } = drawing;
  const drag = app.part(Drag);
  const places = nodes.map(({ at }) => /** @type {Point} */ (at ?? [0, 0]));
  const pitch = [0, 1].map((axis) => size[axis] + gap[axis]);
  const first = [0, 1].map((axis) => min(places, (place) => place[axis]) ?? 0);
  const [width, height] = [0, 1].map(
    (axis) => ((max(places, (place) => place[axis]) ?? 0) - first[axis]) * pitch[axis] + size[axis] + 1.6,
  );
  /** @type {(place: Point) => Point} The middle of a card there, in em. */
  const onBoard = (place) =>
    /** @type {Point} */ (
      place.map((part, axis) => (part - first[axis]) * pitch[axis] + size[axis] / 2 + 0.8)
    );
  const middle = (/** @type {number} */ node) =>
    onBoard(drag.now?.node === node && !drag.now.isJoining ? drag.now.at : places[node]);

  /** An edge ends where it meets the card that it leads to. @type {(from: Point, to: Point, meetsCard?: boolean) => unknown} */
  const line = (from, to, meetsCard = true) => {
    const [across, down] = [to[0] - from[0], to[1] - from[1]];
    const hidden = meetsCard ? Math.min(size[0] / 2 / Math.abs(across), size[1] / 2 / Math.abs(down), 1) : 0;
    const end = [to[0] - hidden * across, to[1] - hidden * down];
    const turn = (Math.atan2(down, across) * 180) / Math.PI;
    return svg`<path d="M${from}L${end}" />${isDirected ? svg`<path class="head" d=${ARROWHEAD} transform="translate(${end}) rotate(${turn})" />` : nothing}`;
  };

  /** @type {(node: number, isJoining: boolean) => (down: PointerEvent) => void} */
  const startDrag = (node, isJoining) => (down) => {
    const grip = /** @type {HTMLElement} */ (down.currentTarget);
    const board = /** @type {Element} */ (grip.closest(".board")).getBoundingClientRect();
    const em = board.width / width;
    const box = grip.getBoundingClientRect();
    dragging((start) => ({
      move(share) {
        const moved = [(share[0] - start[0]) * box.width, (share[1] - start[1]) * box.height];
        // The name moves with its card, so the pointer's place is taken from where the name is now.
        const { left, top } = grip.getBoundingClientRect();
        const pixels = [
          moved[0] + left - box.left,
          moved[1] + top - box.top + (isJoining ? (size[1] / 2) * em : 0),
        ];
        if (!drag.now && Math.hypot(...moved) < em / 2) return;
        drag.now = {
          node,
          isJoining,
          at: /** @type {Point} */ (pixels.map((part, axis) => places[node][axis] + part / em / pitch[axis])),
        };
        app.changed();
      },
      async end() {
        const at = drag.now?.at;
        if (!at) return;
        const to = places.findIndex((place) =>
          [0, 1].every((axis) => Math.abs(place[axis] - at[axis]) * pitch[axis] < size[axis] / 2 + 0.5),
        );
        if (!isJoining)
          await editGraph(app, {
            kind: "move",
            node,
            at: /** @type {Point} */ (at.map((part) => Math.round(part / SNAP) * SNAP)),
          });
        else if (to >= 0 && to !== node && (await editGraph(app, { kind: "join", from: node, to })))
          app.choose({ view: { node: to } });
        drag.now = undefined;
        app.changed();
      },
    }))(down);
  };

  const card = (/** @type {Drawing["nodes"][number]} */ { name }, /** @type {number} */ node) => {
    const [left, top] = middle(node);
    const isSelected = (app.panel === "tables" || !body) && node === selectedNode(race, drawing);
    const nudge = nudging(
      places[node],
      ([x, y], [across, down]) => /** @type {Point} */ ([x + SNAP * across, y + SNAP * down]),
      (at, gesture) => editGraph(app, { kind: "move", node, at }, gesture),
    );
    return html`<div
      class="variable ${classes?.(node) ?? ""}"
      role="group"
      aria-label=${name}
      .style="left: ${left}em; top: ${top}em"
    >
      <button
        class="node-name"
        title=${name}
        aria-pressed=${isSelected}
        @click=${() => app.choose({ view: { node }, ...(body && { panel: "tables" }) })}
        @pointerdown=${isEditing(race) ? startDrag(node, false) : nothing}
        @keydown=${isEditing(race) ? nudge : nothing}
      >
        <span .style="--letters: ${name.length}">${name}</span>
      </button>
      ${body?.(node)}
      ${isEditing(race) ? html`<span class="handle" title="Drag to another node, to join them" @pointerdown=${startDrag(node, true)}></span>` : nothing}
    </div>`;
  };
  const sizes = `--across: ${width}; --down: ${height}; --card-width: ${size[0]}em; --card-height: ${size[1]}em`;
  return html`<div class="graph ${isEditing(race) ? "editing" : ""}" .style=${sizes}>
    <div class="board">
      <svg viewBox="0 0 ${width} ${height}" stroke=${theme.muted} fill=${theme.muted} aria-hidden="true">
        ${edges.map(([from, to]) => line(middle(from), middle(to)))}
        ${moreEdges.map(([from, to]) => svg`<path class="added" d="M${middle(from)}L${middle(to)}" />`)}
        ${drag.now?.isJoining ? line(middle(drag.now.node), onBoard(drag.now.at), false) : nothing}
      </svg>
      ${nodes.map(card)}
    </div>
  </div>`;
}
