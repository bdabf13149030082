// Points that are clicked into the plot.

import { html, nothing } from "lit";
import { ARROWS, pointerShare } from "../../ui/draw/pointer.js";
import { editConfig } from "../../ui/state/document.js";
import { choices } from "../../ui/views/parts.js";
import { number } from "../../ui/words.js";
import { racersFor } from "./racers.js";

/** @import { FitScene, FitView } from "#wasm" */
/** @import { Race } from "../../ui/app.js" */
/** @import { Area, Point } from "../../ui/draw/plot.js" */

/** An arrow key moves the cursor by this share of the plot. */
const NUDGE = 1 / 40;

/**
 * Whether the plot shows every row whole, so that its points can stand for the data.
 * @param {Race} race
 */
export function canAddPoints({ app, setup, frame, config }) {
  const { layout, features, classes, training } = /** @type {FitScene} */ (setup.scene);
  const view = /** @type {FitView} */ (frame.view);
  const isWhole = layout === "curve" ? classes.length === 0 : layout === "regions" && features.length === 2;
  const isTable = app.lab?.hasOwnImages?.(config.problem);
  return (
    isWhole &&
    !isTable &&
    view.training.x.length === training &&
    view.heldOut.x.length === /** @type {FitScene} */ (setup.scene).heldOut &&
    app.canSet("data") &&
    app.shows("data")
  );
}

/**
 * Changes the rows of the data. A built-in set first becomes the user's own, with the points that it has now.
 * @param {Race} race
 * @param {(rows: number[][]) => number[][]} change Each row holds its features, and then its target.
 */
function changeRows({ app, setup, frame, config: full }, change) {
  const { features: names, classes } = /** @type {FitScene} */ (setup.scene);
  const { axes, training, heldOut } = /** @type {FitView} */ (frame.view);
  const shown = [training, heldOut].flatMap(({ x, y, classes: of }) =>
    Array.from(x, (x, at) => (classes.length > 0 ? [x, y[at], of[at]] : [x, y[at]])),
  );
  const { model } = /** @type {{ model: "linear" }} */ (full.problem);
  const edit = editConfig((config) => {
    const { data: old } = /** @type {{ data?: any }} */ (config.problem);
    const rows = change(
      old?.features?.map((/** @type {number[]} */ row, /** @type {number} */ at) => [
        ...row,
        old.targets[at],
      ]) ?? shown.map((row) => row.map(rounded)),
    );
    const data = {
      features: rows.map((row) => row.slice(0, -1)),
      targets: rows.map((row) => row[row.length - 1]),
      names,
      targetName: classes.length > 0 ? "class" : axes[1].label,
      window: axes.flatMap(({ range }) => range),
    };
    const isFewer = rows.length < shown.length;
    const optimizers = isFewer ? racersFor(config.optimizers, rows.length) : config.optimizers;
    const problem = /** @type {any} */ ({
      ...config.problem,
      model,
      data,
      classify: classes.length > 0,
      ...(isFewer && { heldOut: undefined }),
    });
    return { ...config, optimizers, problem };
  });
  return app.edit(edit, { isAllowed: true });
}

/** A pointer gives no more digits than this, and a link is shorter without them. @param {number} value */
const rounded = (value) => Number(value.toPrecision(4));

/** @param {Race} race */
export function pointButtons(race) {
  const { app, setup, frame, view } = race;
  const { classes } = /** @type {FitScene} */ (setup.scene);
  const { axes } = /** @type {FitView} */ (frame.view);
  const toggle = html`<button
    aria-pressed=${Boolean(view.isAdding)}
    @click=${() => app.choose({ view: { isAdding: !view.isAdding } })}
  >
    Add points
  </button>`;
  if (!view.isAdding) return toggle;
  const place = (/** @type {number} */ share) =>
    axes.map(({ range: [low, high] }) => rounded(low + share * (high - low)));
  const two = [0.35, 0.65].map((share, index) =>
    classes.length > 0 ? [...place(share), index] : place(share),
  );
  const names = classes.map((name, index) => [String(index), `Class ${name}`]);
  return html`${toggle}
    ${classes.length > 0 ? choices("Class of new points", names, String(view.newClass ?? 0), (index) => app.choose({ view: { newClass: Number(index) } })) : nothing}
    <button @click=${() => changeRows(race, () => two)}>Start from two</button>`;
}

/**
 * What lies over the plot while points are being added. The keyboard moves a cursor, which is given in shares.
 * @param {Race} race
 * @param {Area} area
 */
export function pointAdder(race, { valuesAt }) {
  const { app, setup, view } = race;
  const hasClasses = /** @type {FitScene} */ (setup.scene).classes.length > 0;
  const cursor = () => /** @type {Point} */ (app.choices.view.cursor ?? [0.5, 0.5]);
  const add = (/** @type {Point} */ share) =>
    changeRows(race, (rows) => [
      ...rows,
      [...valuesAt(share).map(rounded), ...(hasClasses ? [app.choices.view.newClass ?? 0] : [])],
    ]);
  const press = (/** @type {KeyboardEvent} */ event) => {
    const arrow = ARROWS[event.key];
    if (!arrow && event.key !== "Enter") return;
    event.preventDefault();
    if (!arrow) return add(cursor());
    app.choose({
      view: { cursor: cursor().map((share, axis) => Math.max(0, Math.min(1, share + NUDGE * arrow[axis]))) },
    });
  };
  const at = valuesAt(view.cursor ?? cursor())
    .map(number)
    .join(", ");
  return html`<div
    class="crosshair"
    role="application"
    tabindex="0"
    aria-label="Click to add a point, or move the cursor with the arrow keys and press Enter. It is at ${at}."
    @click=${(/** @type {MouseEvent} */ event) => add(pointerShare(event))}
    @keydown=${press}
  ></div>`;
}
