// The image, with the model's labels and the user's paint over it.

import { UNLABELLED } from "#limits";
import { ObjectBrush, drawStroke, painter } from "../strokes/painter.js";
import { nameOf, updateEntry } from "./state.js";

/** @import { Labeller } from "./labeller.js" */
/** @import { Entry } from "./state.js" */

/** How strongly each layer covers the image. */
const OPACITY = { labels: 0.9, doubt: 0.8, image: 0 };
/** The eraser is this many times as wide as the brush. */
const ERASER_WIDTH = 3;

/** @type {(labeller: Labeller, label: number) => number[]} */
export const colourOf = ({ shown }, label) =>
  label === UNLABELLED || !shown ? [255, 255, 255] : [...shown.colours.subarray(3 * label, 3 * label + 3)];

/**
 * @param {Labeller} labeller
 * @param {Entry} entry
 */
export function imagePicture(labeller, entry) {
  const { app, zoom, layer } = labeller;
  const drawn = labeller.drawn();
  return painter(app.part(ObjectBrush), zoom, {
    description: `${nameOf(entry)}, with ${entry.strokes.length} strokes`,
    inputs: [drawn, entry, layer],
    strokeOf: (label, points) => ({
      label,
      radius: ((label === UNLABELLED ? ERASER_WIDTH : 1) * labeller.radius) / zoom.magnification,
      points: points.flat().map((at) => Math.round(10 * at) / 10),
    }),
    add: async (stroke) =>
      drawn && app.edit(updateEntry(entry.id, ({ strokes }) => ({ strokes: [...strokes, stroke] }))),
    draw(context, pending) {
      if (!drawn) return;
      const { left, top, step, width, height } = drawn.viewed;
      context.imageSmoothingEnabled = zoom.magnification * step < 2;
      for (const picture of [drawn.image, drawn.overlay, drawn.paint]) {
        context.globalAlpha = picture === drawn.overlay ? OPACITY[layer] : 1;
        if (picture) context.drawImage(picture, left, top, width * step, height * step);
      }
      context.globalAlpha = 1;
      // The newest strokes show at once, before the worker has painted them.
      for (const stroke of [...entry.strokes.slice(drawn.strokes.length), ...pending])
        drawStroke(context, stroke, `rgb(${colourOf(labeller, stroke.label)})`);
    },
  });
}
