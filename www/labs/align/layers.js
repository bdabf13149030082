// Draws the layers of the viewer: the fixed image, and what lies over it.

import { drawLine } from "../../ui/draw/canvas.js";

/** @import { Draw } from "../../ui/draw/canvas.js" */
/** @import { Theme } from "../../ui/draw/palette.js" */
/** @import { Drawn } from "./viewport.js" */

/** In CSS pixels: the side of a checkerboard's square, and the gap between the lines of a hatching. */
const [SQUARE, HATCH] = [64, 8];

/** @type {(drawn: Drawn) => Draw} */
export const fixedLayer =
  ({ pictures }) =>
  (context, width, height) =>
    context.drawImage(pictures.fixed, 0, 0, width, height);

/**
 * The moving image, or the difference. Where it has no data it is hatched, since the fixed image showing through
 * would look like a perfect match.
 * @param {Drawn} drawn
 * @param {{ mode: string, swipe: number, isClipped: boolean }} how `isClipped` hides what lies outside the fixed image.
 * @param {Theme} theme
 * @returns {Draw}
 */
export const movingLayer =
  ({ pictures }, { mode, swipe, isClipped }, theme) =>
  (context, width, height) => {
    /** @type {[number, number, number, number]} */
    const whole = [0, 0, width, height];
    if (mode === "mark") return;
    if (mode === "place") return context.drawImage(pictures.moving, ...whole);
    context.save();
    context.beginPath();
    for (let y = 0; mode === "checkerboard" && y < height; y += SQUARE)
      for (let x = y % (2 * SQUARE); x < width; x += 2 * SQUARE) context.rect(x, y, SQUARE, SQUARE);
    if (mode !== "checkerboard") context.rect(mode === "swipe" ? swipe * width : 0, 0, width, height);
    context.clip();
    // The fixed image is only a stencil here: all that follows is kept within it.
    context.drawImage(pictures.fixed, ...whole);
    context.globalCompositeOperation = "source-atop";
    context.fillStyle = theme.page;
    context.fillRect(...whole);
    for (let x = -height; x < width; x += HATCH)
      drawLine(
        context,
        [
          [x, height],
          [x + height, 0],
        ],
        { colour: theme.edge },
        0.5,
      );
    if (!isClipped) context.globalCompositeOperation = "source-over";
    context.drawImage(mode === "difference" ? pictures.difference : pictures.moving, ...whole);
    context.restore();
    if (mode === "swipe")
      drawLine(
        context,
        [
          [swipe * width, 0],
          [swipe * width, height],
        ],
        { colour: theme.accent },
        2,
      );
  };

/**
 * The bent grid, and the marked region.
 * @param {Drawn} drawn
 * @param {{ grid: number[][][], corners?: number[][], isIgnored?: boolean }} marks In the fixed image's pixels.
 * @returns {Draw}
 */
export const marksLayer =
  ({ window: [centreX, centreY, step, across] }, { grid, corners, isIgnored }) =>
  (context, width, height) => {
    const scale = width / (step * across);
    /** @type {(point: number[]) => [number, number]} */
    const place = ([x, y]) => [width / 2 + (x - centreX) * scale, height / 2 + (y - centreY) * scale];
    // A dark line under a bright one shows on any picture.
    const stroke = (/** @type {number[][]} */ line, /** @type {number} */ thickness) => {
      drawLine(context, line.map(place), { colour: "#00000080" }, thickness + 1.5);
      drawLine(context, line.map(place), { colour: "#ffd23f" }, thickness);
    };
    for (const line of grid) stroke(line, 1);
    if (!corners) return;
    const [[left, top], [right, bottom]] = corners;
    const [[x, y], [farX, farY]] = corners.map(place);
    context.beginPath();
    if (!isIgnored) context.rect(0, 0, width, height);
    context.rect(x, y, farX - x, farY - y);
    context.fillStyle = "#00000050";
    context.fill("evenodd");
    stroke(
      [
        [left, top],
        [right, top],
        [right, bottom],
        [left, bottom],
        [left, top],
      ],
      2,
    );
  };
