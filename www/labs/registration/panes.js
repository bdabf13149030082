// A pane for each racer, in which it pulls its own copy of the picture home.

import photograph from "../../../assets/portrait.webp";
import { html } from "lit";
import { drawLine, stretchPicture } from "../../ui/draw/canvas.js";
import { lookOf } from "../../ui/draw/palette.js";
import { arrival } from "../../ui/standings.js";
import { Job } from "../../ui/state/job.js";
import { scored } from "../../ui/words.js";
import { racerFigure } from "./racer-figure.js";
import { startMover } from "./start.js";

/** @import { RegistrationScene, RegistrationView } from "#wasm" */
/** @import { Race } from "../../ui/app.js" */
/** @import { Point } from "../../ui/draw/plot.js" */

/** A pane's shorter side spans this many times the picture's, which leaves room to throw it. */
const ROOM = 1.7;
/** The handle that turns the picture stands this share of its height above its centre. */
const HANDLE = 0.6;

/** @extends {Job<ImageBitmap>} The photograph in colour. The racers read a grey copy of it. */
class Colour extends Job {}

/**
 * @param {Race} race
 * @param {number} racer
 * @param {ImageBitmap | undefined} colour
 * @returns {import("../../ui/draw/canvas.js").Draw}
 */
const drawPane =
  ({ app, setup, frame, theme }, racer, colour) =>
  (context, width, height) => {
    const { fixed, moving } = /** @type {RegistrationScene} */ (setup.scene);
    const { poses, samples } = /** @type {RegistrationView} */ (frame.view);
    const zoom = Math.min(width, height) / (ROOM * moving.width);
    const look = lookOf(theme, racer);
    const pixel = theme.scale / zoom;
    const boxOf = (/** @type {ImageData} */ { width, height }) =>
      /** @type {[number, number, number, number]} */ ([-width / 2, -height / 2, width, height]);
    const paint = (/** @type {ImageData} */ picture) =>
      colour
        ? context.drawImage(colour, ...boxOf(picture))
        : stretchPicture(context, picture, boxOf(picture));
    context.transform(zoom, 0, 0, zoom, width / 2, height / 2);

    context.globalAlpha = 0.22;
    paint(moving);
    Object.assign(context, { globalAlpha: 1, strokeStyle: theme.muted, lineWidth: 1.5 * pixel }).setLineDash([
      6 * pixel,
      5 * pixel,
    ]);
    context.strokeRect(...boxOf(moving));
    context.setLineDash([]);

    context.save();
    context.transform(...poses[racer]);
    paint(fixed);
    Object.assign(context, { strokeStyle: look.colour, lineWidth: 4 * pixel }).strokeRect(...boxOf(fixed));
    /** @type {(point: Point, radius: number, fillStyle: string, strokeStyle: string) => void} */
    const disc = ([x, y], radius, fillStyle, strokeStyle) => {
      context.beginPath();
      context.arc(x, y, radius * pixel, 0, 2 * Math.PI);
      Object.assign(context, { fillStyle, strokeStyle, lineWidth: 1.5 * pixel }).fill();
      context.stroke();
    };
    const read = samples[racer] ?? [];
    for (const [x, y] of read)
      disc(
        [x - fixed.width / 2, y - fixed.height / 2],
        read.length > 60 || zoom < 0.5 ? 2 : 3.5,
        "#ffe600",
        "#000",
      );
    if (app.canSet("start") && frame.runs[racer].params.length > 2) {
      drawLine(
        context,
        [
          [0, -fixed.height / 2],
          [0, -HANDLE * fixed.height],
        ],
        { colour: look.colour },
        3 * pixel,
      );
      disc([0, -HANDLE * fixed.height], 9, look.colour, theme.card);
    }
    context.restore();

    const traces = app.awaitsPrediction ? frame.traces : (setup.preview ?? frame.traces);
    const [xs, ys] = traces[racer].params;
    const path = Array.from(xs, (x, at) => /** @type {Point} */ ([x, ys[at]]));
    drawLine(context, path, { colour: theme.card }, 5 * pixel);
    drawLine(context, path, { colour: look.colour }, 2.5 * pixel);
  };

/** @param {Race} race */
export function panes(race) {
  const { app, player, setup, config, frame, labels, score, latest } = race;
  const { fixed, moving } = /** @type {RegistrationScene} */ (setup.scene);
  const isPortrait = /** @type {{ images?: unknown }} */ (config.problem).images === "portrait";
  const colour = isPortrait
    ? app.job(Colour).ensure([], () => createImageBitmap(new Blob([photograph]))).result
    : undefined;
  /** @type {(share: Point, pane: HTMLElement) => Point} */
  const toPixels = ([across, down], { clientWidth, clientHeight }) => {
    const perPixel = (ROOM * moving.width) / Math.min(clientWidth, clientHeight);
    return [(across - 0.5) * clientWidth * perPixel, (down - 0.5) * clientHeight * perPixel];
  };
  const play = () => app.awaitsPrediction || player.play();
  const pane = (/** @type {string} */ label, /** @type {number} */ racer) => {
    const from = frame.runs[racer].params;
    // The handle is the only part that lies outside the circle that fits in the picture, and straight above it.
    const isTurning = (/** @type {Point} */ [x, y]) => {
      const [, , right, down, centreX, centreY] = /** @type {RegistrationView} */ (frame.view).poses[racer];
      return (
        Math.hypot(x - centreX + HANDLE * fixed.height * right, y - centreY + HANDLE * fixed.height * down) <
        0.11 * fixed.height
      );
    };
    const standing =
      arrival(race, racer) === undefined
        ? `${scored(latest(racer), score)} off`
        : `home after ${arrival(race, racer)} steps`;
    const name = `${label}'s picture`;
    return racerFigure(race, racer, {
      standing,
      description: `${label}'s copy of the picture is ${standing}`,
      draw: drawPane(race, racer, colour),
      source: colour,
      overlay: startMover(race, {
        name,
        from,
        toPixels,
        span: ROOM * moving.width,
        isTurning,
        reach: 0.5 * moving.width,
        onRelease: play,
        isCopy: racer > 0,
      }),
    });
  };

  return html`<div class="side-by-side panes">${labels.map(pane)}</div>
    <div class="row">
      <small
        >Yellow dots are the pixels that a step reads. The line is the path of the picture's centre.</small
      >
    </div>`;
}
