// An aligned pair, by swipe, blink, checkerboard or difference; and placing the moving image by hand.

import { html, nothing } from "lit";
import { drawLine, drawing, stretchPicture } from "../../ui/draw/canvas.js";
import { fields } from "../../ui/views/field.js";
import { ARROWS } from "../../ui/draw/pointer.js";
import { bound } from "../../ui/views/control.js";
import { choices } from "../../ui/views/parts.js";

/** @import { Aligner } from "./aligner.js" */
/** @import { Draw } from "../../ui/draw/canvas.js" */

const MODES = [
  ["swipe", "Swipe"],
  ["blink", "Blink"],
  ["checkerboard", "Checkerboard"],
  ["difference", "Difference"],
];
/** @type {Record<string, string>} */
const READING = {
  swipe: "The fixed image is left of the line, and the aligned one right of it.",
  blink:
    "The two take turns, and nothing jumps if they are aligned. With reduced motion, hover or focus to turn.",
  checkerboard: "Shapes run on across the squares if they are aligned.",
  difference: "It is dark where they agree. Images that differ in contrast stay bright.",
  placing: "The moving image lies half clear on the fixed one. Drag it, or use the arrow keys.",
};
const SQUARE = 64;

/** @type {WeakMap<Element, number[]>} Where the pointer last was in each viewer. */
const lastPointer = new WeakMap();

/**
 * The layer that lies over the fixed image.
 * @param {import("../../engine/desk.js").Comparison} pictures
 * @param {string} mode
 * @param {number} swipe
 * @param {string} colour
 * @returns {Draw}
 */
const upperLayer = (pictures, mode, swipe, colour) => (context, width, height) => {
  context.save();
  context.beginPath();
  if (mode === "checkerboard") {
    for (let y = 0; y < height; y += SQUARE)
      for (let x = y % (2 * SQUARE); x < width; x += 2 * SQUARE) context.rect(x, y, SQUARE, SQUARE);
  } else context.rect(mode === "swipe" ? swipe * width : 0, 0, width, height);
  context.clip();
  stretchPicture(context, mode === "difference" ? pictures.difference : pictures.moving, [
    0,
    0,
    width,
    height,
  ]);
  context.restore();
  // What lies outside the fixed image is not saved, so it is not shown.
  context.globalCompositeOperation = "destination-in";
  if (mode !== "placing") stretchPicture(context, pictures.fixed, [0, 0, width, height]);
  context.globalCompositeOperation = "source-over";
  if (mode === "swipe")
    drawLine(
      context,
      [
        [swipe * width, 0],
        [swipe * width, height],
      ],
      { colour },
      2,
    );
};

/**
 * @param {Aligner} aligner
 * @param {import("../../ui/draw/palette.js").Theme} theme
 */
export function viewer(aligner, theme) {
  const { viewport, result } = aligner;
  const { pictures, swipe, zoom } = viewport;
  const mode = result?.matrix ? viewport.mode : "placing";
  const move = (/** @type {number[]} */ by) => {
    if (mode !== "placing") return viewport.pan(by);
    aligner.place(
      aligner.placement.map((value, index) =>
        index < 2 ? Number((value + by[index] * viewport.step).toFixed(1)) : value,
      ),
    );
  };
  const drag = (/** @type {PointerEvent} */ event) => {
    const view = /** @type {HTMLElement} */ (event.currentTarget);
    const [{ clientX, clientY }, before] = [event, lastPointer.get(view)];
    lastPointer.set(view, [clientX, clientY]);
    if (event.type === "pointerdown") return view.setPointerCapture(event.pointerId);
    if (!before || !view.hasPointerCapture(event.pointerId)) return;
    const { left, width } = view.getBoundingClientRect();
    if (mode === "swipe" && zoom === 1)
      viewport.choose({ swipe: Math.max(0, Math.min(1, (clientX - left) / width)) });
    else move([clientX - before[0], clientY - before[1]].map((by) => (by * view.clientWidth) / width));
  };
  const press = (/** @type {KeyboardEvent} */ event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    move(arrow.map((sign) => sign * (mode === "placing" ? 4 : -40)));
  };
  /** @type {Draw} */
  const lowerLayer = (context, width, height) => {
    if (width !== viewport.size[0] || height !== viewport.size[1]) viewport.choose({ size: [width, height] });
    if (pictures) stretchPicture(context, pictures.fixed, [0, 0, width, height]);
  };
  const slider = (
    /** @type {string} */ label,
    /** @type {number} */ share,
    /** @type {(share: number) => void} */ set,
  ) =>
    html`<label class="inline"
      >${label}
      <input
        type="range"
        max="1"
        step="0.01"
        ${bound({ value: String(share), isLive: true, commit: (share) => set(Number(share)) })}
    /></label>`;
  return html`<div class="row">
      ${
        mode === "placing"
          ? nothing
          : choices("How to compare", MODES, mode, (mode) => viewport.choose({ mode }))
      }
      ${mode === "swipe" ? slider("Line", swipe, (swipe) => viewport.choose({ swipe })) : nothing}
      ${slider("Zoom", Math.log(zoom) / Math.log(viewport.mostZoom), (share) =>
        viewport.choose({ zoom: viewport.mostZoom ** share }),
      )}
    </div>
    <div
      class="viewer ${mode}"
      role="img"
      tabindex="0"
      aria-label="The two images compared. ${READING[mode]}"
      @pointerdown=${drag}
      @pointermove=${drag}
      @keydown=${press}
    >
      <canvas ${drawing([pictures, viewport], lowerLayer)}></canvas>
      <canvas
        ${drawing(
          [pictures, mode, swipe, theme],
          pictures ? upperLayer(pictures, mode, swipe, theme.accent) : () => {},
        )}
      ></canvas>
    </div>
    <small
      >${
        READING[mode]
      }${zoom > 1 && mode !== "placing" ? " Drag, or use the arrow keys, to look around." : ""}</small
    >`;
}

/** @param {Aligner} aligner */
export function placementControls(aligner) {
  const { width = 1, height = 1 } = aligner.sides[0]?.facts ?? {};
  /** @type {[string, [number, number, boolean]][]} */
  const sliders = [
    ["Right, px", [-width, width, false]],
    ["Down, px", [-height, height, false]],
    ["Turn, degrees", [-180, 180, false]],
    ["Size", [0.1, 10, true]],
  ];
  const entries = sliders.map(([label, slider], index) => {
    const allowed = /** @type {const} */ ({ type: "number", min: slider[0], max: slider[1], whole: false });
    return {
      key: String(index),
      label,
      help: "",
      allowed,
      slider: { from: slider[0], to: slider[1], isLog: slider[2] },
      value: aligner.placement[index],
      default: 0,
      active: true,
      nullMeans: null,
      ownType: null,
    };
  });
  return fields(entries, async (set) => {
    const [[index, value]] = Object.entries(set);
    const isTaken =
      typeof value === "number" &&
      Math.abs(value) < 1e6 &&
      (index !== "3" || (value >= 0.01 && value <= 100));
    if (isTaken) aligner.place(aligner.placement.with(Number(index), value));
    return isTaken;
  });
}
