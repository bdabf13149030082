// The racers' paths over a map of two parameters.

import { number } from "../words.js";
import { drawLine, drawMarker, stretchPicture } from "./canvas.js";
import { lookOf } from "./palette.js";

/** @import { Picture, Point } from "../../engine/pictures.js" */

/**
 * @param {object} map
 * @param {Picture} map.picture
 * @param {number[][]} map.ranges
 * @param {number[]} map.axes
 * @param {Point[]} [map.minima]
 * @param {import("../../engine/session.js").Frame} frame
 * @param {number} selected
 * @param {import("./palette.js").Theme} theme
 * @returns {import("./canvas.js").Draw}
 */
export function drawPaths({ picture, ranges, axes, minima = [] }, frame, selected, theme) {
  const [[left, right], [bottom, top]] = ranges;
  return (context, width, height) => {
    // A dashed line that runs far off the canvas takes very long to draw.
    const near = (/** @type {number} */ share) => Math.max(-3, Math.min(4, share));
    /** @type {(x: number, y: number) => Point} */
    const place = (x, y) => [
      near((x - left) / (right - left)) * width,
      near((top - y) / (top - bottom)) * height,
    ];
    stretchPicture(context, picture, [0, 0, width, height]);
    Object.assign(context, { fillStyle: theme.muted, font: "11px system-ui, sans-serif" });
    context.fillText(`${number(left)}, ${number(bottom)}`, 6, height - 6);
    context.textAlign = "right";
    context.fillText(`${number(right)}, ${number(top)}`, width - 6, 15);

    for (const [x, y] of minima.map(([x, y]) => place(x, y))) {
      for (const side of [-7, 7])
        drawLine(
          context,
          [
            [x - 7, y - side],
            [x + 7, y + side],
          ],
          { colour: theme.ink },
          1.5,
        );
    }
    const order = [...frame.runs.keys()].sort((a, b) => Number(a === selected) - Number(b === selected));
    const heads = frame.runs.map(({ params }) => place(params[axes[0]], params[axes[1]]));
    for (const racer of order) {
      const [xs, ys] = axes.map((axis) => frame.traces[racer].params[axis]);
      const points = [...Array.from(xs, (x, index) => place(x, ys[index])), heads[racer]];
      const length = points.reduce(
        (sum, [x, y], index) =>
          sum + Math.hypot(x - points[Math.max(index - 1, 0)][0], y - points[Math.max(index - 1, 0)][1]),
        0,
      );
      const look = lookOf(theme, racer);
      // A long, tangled path is drawn thin and whole: its dashes could not be seen.
      if (length > 12 * width) drawLine(context, points, { colour: look.colour }, 0.7);
      else drawLine(context, points, look, racer === selected ? 2.25 : 1.6);
    }
    for (const racer of order) drawMarker(context, heads[racer], lookOf(theme, racer), theme.card, 1.3);
  };
}
