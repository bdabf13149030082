// The pictures of a registration race.

import { html, nothing } from "lit";
import { drawLine, drawMarker, drawPicture, drawing } from "../draw/canvas.js";
import { THEMES, lookOf } from "../draw/palette.js";
import { scored } from "../words.js";
import { choices } from "./parts.js";

/** @import { Point, RegistrationScene, RegistrationView } from "../../engine/pictures.js" */
/** @import { Draw } from "../draw/canvas.js" */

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
};
const READING = {
  blend: "One image is orange and one blue. Their shapes merge as they line up.",
  checkerboard: "Shapes run on across the squares once the images line up.",
  difference: "It goes dark as the images line up.",
};

/**
 * @param {import("../../engine/pictures.js").Picture} picture
 * @param {Point[] | null} sampled
 * @returns {Draw}
 */
const withSample = (picture, sampled) => (context, width, height) => {
  const place = drawPicture(context, picture, width, height);
  const dot = { ...lookOf(THEMES.dark, 0), colour: "#ffe600" };
  for (const pixel of sampled?.slice(0, 2048) ?? [])
    drawMarker(context, place(pixel), dot, "#000", Number(sampled?.length) > 50 ? 0.4 : 0.9);
};

/**
 * @param {RegistrationScene} scene
 * @param {RegistrationView} view
 * @param {number} selected
 * @returns {Draw}
 */
const withFrames =
  ({ moving, truth }, { frames }, selected) =>
  (context, width, height) => {
    const place = drawPicture(context, moving, width, height);
    // The picture is dimmed, and the frames take the bright colours of the dark theme, so that they stand out.
    Object.assign(context, { fillStyle: "#0a0e1855" }).fillRect(0, 0, width, height);
    Object.assign(context, { fillStyle: "#39404d", globalCompositeOperation: "destination-over" }).fillRect(
      0,
      0,
      width,
      height,
    );
    context.globalCompositeOperation = "source-over";
    const loop = (/** @type {Point[]} */ corners) => [...corners, ...corners.slice(0, 2)].map(place);
    if (truth) drawLine(context, loop(truth), { colour: "#ffffffcc" }, 7);
    for (const racer of [...frames.keys()].sort((a, b) => Number(a === selected) - Number(b === selected))) {
      const [corners, look] = [frames[racer], lookOf(THEMES.dark, racer)];
      if (!corners || corners.flat().some((at) => Math.abs(at) > 20 * moving.width)) continue;
      drawLine(context, loop(corners), { colour: "#0a0e1888" }, 3.5);
      drawLine(context, loop(corners), look, 2);
      drawMarker(context, place(corners[racer % 4]), look, "#0a0e18", 1.2);
    }
  };

/** @param {import("../app.js").Race} race */
export function registrationStage({ player, setup, frame, labels, latest }) {
  const [scene, view] = [
    /** @type {RegistrationScene} */ (setup.scene),
    /** @type {RegistrationView} */ (frame.view),
  ];
  const { racer, overlay } = player.view;
  const [score] = setup.about.scores;
  const { problem } = setup.full;
  const credit = problem.kind === "registration" && CREDITS[String(problem.images)];
  const standing = (/** @type {number} */ racer) => `${labels[racer]}: ${scored(latest(racer, 0), score)}`;
  return html`<div class="registration">
    <div class="aside">
      <figure>
        <figcaption>Fixed image</figcaption>
        <canvas
          class="square"
          role="img"
          aria-label="The fixed image"
          ${drawing([scene, view.sampled], withSample(scene.fixed, view.sampled))}
        ></canvas>
      </figure>
      <small
        >Each racer looks for this image in the moving one. A frame shows where it puts the
        middle${scene.truth ? "; the white one is the truth" : ""}. ${credit || ""}</small
      >
    </div>
    <figure>
      <figcaption>Moving image, with each racer's frame</figcaption>
      <canvas
        class="square"
        role="img"
        aria-label="The moving image with the racers' frames. ${score.label}: ${labels.map((_, racer) => standing(racer)).join(", ")}"
        ${drawing([scene, view], withFrames(scene, view, racer))}
      ></canvas>
    </figure>
    <figure>
      <figcaption>Both, as <b>${labels[racer]}</b> aligns them</figcaption>
      <canvas
        class="square"
        role="img"
        aria-label="The two images overlaid. ${standing(racer)}"
        ${drawing([view], withSample(view.overlay, view.sampled))}
      ></canvas>
    </figure>
    <div class="below">
      <small
        >${
          READING[/** @type {keyof typeof READING} */ (overlay)]
        }${view.sampled ? " Yellow dots are the pixels of the next step." : nothing}</small
      >
      ${choices("Overlay", OVERLAYS, overlay, (overlay) => player.show({ overlay }))}
    </div>
  </div>`;
}
