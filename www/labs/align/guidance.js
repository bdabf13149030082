// How the user can guide the search: by the kind of motion, a placement by hand, or a marked region.

import { html, nothing } from "lit";
import { field, numberEntry } from "../../ui/views/field.js";
import { checkbox } from "../../ui/views/parts.js";
import { modelList } from "./parts.js";
import { set, setRegion, stateOf } from "./state.js";
import { Viewport } from "./viewport.js";

/** @import { Aligner } from "./aligner.js" */
/** @import { Facts } from "./pair-service.js" */

/**
 * A control for one of a list of numbers, which refuses what is out of its range.
 * @param {Aligner} aligner
 * @param {[label: string, from: number, to: number, isLog?: boolean]} declared
 * @param {number} value
 * @param {(value: number) => import("../../ui/state/document.js").Action} action
 * @param {boolean} [hasSlider]
 */
function numberField({ app }, [label, from, to, isLog = false], value, action, hasSlider = true) {
  const allowed = /** @type {const} */ ({ type: "number", min: from, max: to, whole: false });
  const entry = numberEntry("value", label, value, {
    allowed,
    slider: hasSlider ? { from, to, isLog } : null,
  });
  return field(entry, ({ value }, how) =>
    app.edit((document) => {
      if (typeof value === "number" && value >= from && value <= to) return action(value)(document);
      throw new Error(`${label} is ${value}, but must be a number from ${from} to ${to}.`);
    }, how),
  );
}

/**
 * @param {Aligner} aligner
 * @param {Facts[]} images
 */
function byHand(aligner, images) {
  const { app, link, pair, state } = aligner;
  const viewport = app.part(Viewport);
  const [width, height] = /** @type {const} */ (["width", "height"]).map((side) =>
    Math.max(images[0][side], images[1][side]),
  );
  /** @type {Parameters<typeof numberField>[1][]} */
  const declared = [
    ["Right, px", -width, width],
    ["Down, px", -height, height],
    ["Turn, degrees", -180, 180],
    ["Size", 0.05, 20, true],
  ];
  /** @type {(index: number) => Parameters<typeof numberField>[3]} */
  const place = (index) => (value) => (document) => {
    viewport.tool = "place";
    return set({ placement: stateOf(document).placement.with(index, value) })(document);
  };
  const use = (/** @type {boolean} */ isForced) => () =>
    app.edit(async (document) => {
      const start = await link.call((service) => service.pair("placed", pair, stateOf(document).placement));
      viewport.tool = "";
      return set({ start, startBend: null, isForced })(document);
    });
  return html`${declared.map((one, index) => numberField(aligner, one, state.placement[index], place(index)))}
    <div class="row">
      <button class="primary" @click=${use(false)}>Refine from here</button>
      <button @click=${use(true)}>Use as placed</button>
    </div>`;
}

/** The marked region as numbers, so that it can be set without a pointer. @param {Aligner} aligner */
function regionFields(aligner) {
  const region = aligner.state.regions[0] ?? { box: [0, 0, 1, 1], isIgnored: false };
  const edges = ["Left", "Top", "Right", "Bottom"].map((name, index) => {
    const other = Math.round(100 * region.box[(index + 2) % 4]);
    const [from, to] = index < 2 ? [0, other - 1] : [other + 1, 100];
    const move = (/** @type {number} */ percent) =>
      setRegion({ ...region, box: region.box.with(index, percent / 100) });
    return numberField(
      aligner,
      [`${name} edge, %`, from, to],
      Math.round(100 * region.box[index]),
      move,
      false,
    );
  });
  return html`<div class="edges">${edges}</div>`;
}

/**
 * @param {Aligner} aligner
 * @param {Facts[]} images
 * @param {import("../../api/align.js").Alignment | undefined} result With no match, the placement shows unasked.
 */
export function guidance(aligner, images, result) {
  const { app, state } = aligner;
  const viewport = app.part(Viewport);
  const [region] = state.regions;
  const { tool } = viewport;
  const hasNoMatch = result?.status === "no-match";
  const choose = async (/** @type {Viewport["tool"]} */ key) => {
    const matrix = key === "place" && result?.matrix;
    // Placing by hand goes on from the match that shows.
    if (matrix)
      await app.edit(async (document) => {
        const placement = await aligner.link.call((service) =>
          service.pair("placementOf", aligner.pair, matrix),
        );
        return set({ placement })(document);
      });
    viewport.choose({ tool: key });
  };
  const toolButton = (/** @type {Viewport["tool"]} */ key, /** @type {string} */ label) =>
    html`<button aria-pressed=${tool === key} @click=${() => choose(tool === key ? "" : key)}>
      ${label}
    </button>`;
  const marked = region
    ? html`<div class="row">
        ${checkbox("Ignore the region, and match the rest", region.isIgnored, (isIgnored) => app.edit(setRegion({ ...region, isIgnored })))}
        <button @click=${() => app.edit(setRegion(null))}>Clear the region</button>
      </div>`
    : nothing;
  const started = state.start
    ? html`<div class="row">
        <small>This starts from the motion that you gave.</small>
        <button @click=${() => app.edit(set({ start: null, isForced: false }))}>Search everywhere</button>
      </div>`
    : nothing;
  return html`<div class="row">
      ${modelList(aligner)}${toolButton("mark", "Mark a region")}${toolButton("place", "Place by hand")}${toolButton("landmarks", "Mark landmarks")}
    </div>
    ${tool === "mark" ? regionFields(aligner) : nothing}${marked}${started}
    ${tool === "place" || (hasNoMatch && !tool) ? byHand(aligner, images) : nothing}`;
}
