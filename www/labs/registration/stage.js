// The pictures of a registration race: each racer's frame on the moving image, and both images in one.

import { html, nothing } from "lit";
import { drawLine, drawMarker, drawPicture, drawing } from "../../ui/draw/canvas.js";
import { stepArrows } from "../../ui/draw/paths.js";
import { THEMES, lookOf } from "../../ui/draw/palette.js";
import { overlay } from "../../ui/draw/plot.js";
import { choices, legend } from "../../ui/views/parts.js";
import { scored } from "../../ui/words.js";
import { startMover, startOf } from "./start.js";

/** @import { RegistrationScene, RegistrationView } from "#wasm" */
/** @import { Race } from "../../ui/app.js" */
/** @import { Draw } from "../../ui/draw/canvas.js" */
/** @import { Point } from "../../ui/draw/plot.js" */

const OVERLAYS = [
  ["blend", "Blend"],
  ["checkerboard", "Checkerboard"],
  ["difference", "Difference"],
];
/** @type {Record<string, string>} */
const CREDITS = {
  satellite: "Landsat 7: USGS.",
  twoDates: "Landsat 5: USGS.",
  brain: "MRI: the Insight Toolkit.",
  portrait: "Eileen Collins: NASA.",
};
/** @type {Record<string, string>} */
const READING = {
  blend: "One image is orange and one blue. They merge as they line up.",
  checkerboard: "Shapes run on across the squares once the images line up.",
  difference: "It goes dark as the images line up.",
};
/** A frame that reaches this many image widths away would be slow to draw, and could not be seen. */
const FURTHEST = 20;

/**
 * @param {ImageData} picture
 * @param {Point[]} sampled
 * @returns {Draw}
 */
const withSample = (picture, sampled) => (context, width, height) => {
  const place = drawPicture(context, picture, width, height);
  const dot = { ...lookOf(THEMES.dark, 0), colour: "#ffe600" };
  for (const pixel of sampled)
    drawMarker(context, place(pixel), dot, "#000", sampled.length > 50 ? 0.4 : 0.9);
};

/** @type {(race: Race) => Draw} */
const withFrames =
  ({ setup, frame, theme: { scale }, racer: chosen }) =>
  (context, width, height) => {
    const { moving, truth } = /** @type {RegistrationScene} */ (setup.scene);
    const { frames } = /** @type {RegistrationView} */ (frame.view);
    const place = drawPicture(context, moving, width, height);
    // The picture is dimmed, and the frames take the bright colours of the dark theme, so that they stand out.
    const [left, top] = place([-0.5, -0.5]);
    const [right, bottom] = place([moving.width - 0.5, moving.height - 0.5]);
    for (const [fillStyle, globalCompositeOperation] of [
      ["#39404d", "destination-over"],
      ["#0a0e1840", "source-over"],
    ])
      Object.assign(context, { fillStyle, globalCompositeOperation }).fillRect(
        left,
        top,
        right - left,
        bottom - top,
      );
    const loop = (/** @type {Point[]} */ corners) => [...corners, ...corners.slice(0, 2)].map(place);
    if (truth) drawLine(context, loop(truth), { colour: "#ffffffcc" }, 7 * scale);
    for (const racer of [...frames.keys()].sort((a, b) => Number(a === chosen) - Number(b === chosen))) {
      const corners = frames[racer];
      const look = lookOf(THEMES.dark, racer);
      if (!corners || corners.flat().some((at) => Math.abs(at) > FURTHEST * moving.width)) continue;
      drawLine(context, loop(corners), { colour: "#0a0e1888" }, 3.5 * scale);
      drawLine(context, loop(corners), look, 2 * scale);
      drawMarker(context, place(corners[racer % 4]), look, "#0a0e18", 1.2 * scale);
    }
  };

/** @param {Race} race */
export function frames(race) {
  const { app, setup, config, frame, labels, latest, score, racer, theme, isLesson } = race;
  const scene = /** @type {RegistrationScene} */ (setup.scene);
  const view = /** @type {RegistrationView} */ (frame.view);
  const credit = CREDITS[String(/** @type {{ images?: unknown }} */ (config.problem).images)] ?? "";
  const standing = (/** @type {number} */ racer) => `${labels[racer]}: ${scored(latest(racer), score)}`;
  const zoomIn = (/** @type {number} */ width, /** @type {number} */ height) =>
    Math.min(width / scene.moving.width, height / scene.moving.height);
  /** @type {(share: Point, box: HTMLElement) => Point} */
  const toPixels = ([across, down], { clientWidth: width, clientHeight: height }) =>
    /** @type {Point} */ (
      [(across - 0.5) * width, (down - 0.5) * height].map((at) => at / zoomIn(width, height))
    );
  // The shifts are the first two parameters, and the arrows show those parts of the step.
  const arrows = (/** @type {number} */ width, /** @type {number} */ height) => {
    const [x, y] = frame.runs[racer].params;
    const zoom = zoomIn(width, height);
    return stepArrows(
      { ...race, theme: { ...THEMES.dark, scale: theme.scale } },
      [width / 2 + zoom * x, height / 2 + zoom * y],
      ([right, down]) => [zoom * right, zoom * down],
    );
  };
  const sampled = view.samples[racer] ?? [];
  return html`<div class="side-by-side registration">
      <figure class="chart">
        <figcaption>Moving image, with each racer's frame</figcaption>
        <div class="plot">
          <canvas
            role="img"
            aria-label="The moving image with the racers' frames. ${score.label}: ${labels.map((_, racer) => standing(racer)).join(", ")}"
            ${drawing([frame, theme], withFrames(race))}
          ></canvas>
          ${frame.step ? overlay(theme, [frame], arrows) : nothing}
          ${startMover(race, { name: "The start", from: startOf(race), toPixels, span: scene.moving.width })}
        </div>
        <small
          >A frame shows where a racer puts the middle of the fixed
          image${scene.truth ? ", and the white one is the truth" : ""}.
          <span class="hint">${app.canSet("start") ? "Drag to move the start." : ""}</span></small
        >
      </figure>
      <figure class="chart">
        <figcaption>
          <span>Both, as <b>${labels[racer]}</b> aligns them</span>
        </figcaption>
        <div class="plot">
          <canvas
            role="img"
            aria-label="The two images overlaid. ${standing(racer)}"
            ${drawing([view], withSample(/** @type {ImageData} */ (view.overlay), sampled))}
          ></canvas>
        </div>
        <small
          >${READING[race.view.overlay]}${sampled.length > 0 ? " Yellow dots are the next step's pixels." : ""}
          ${credit}</small
        >
      </figure>
    </div>
    <div class="row">
      ${legend(race)}${isLesson ? nothing : choices("Overlay", OVERLAYS, race.view.overlay, (overlay) => app.choose({ view: { overlay } }), "choices end")}
    </div>`;
}
