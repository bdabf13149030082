// A card of the page as a PNG: its canvases and captions where they stand, over a key to the racers.

import { drawLine, drawMarker } from "./canvas.js";
import { lookOf } from "./palette.js";

const [MARGIN, ROW, COLUMN] = [16, 22, 190];

/**
 * @param {Element} card
 * @param {string[]} labels
 * @param {import("./palette.js").Theme} theme
 * @returns {Promise<Blob>}
 */
export async function snapshot(card, labels, theme) {
  const parts = [...card.querySelectorAll("figcaption, canvas:not(button *)")].map((part) => ({
    part,
    box: part.getBoundingClientRect(),
  }));
  if (!parts.some(({ part }) => part instanceof HTMLCanvasElement))
    throw new Error("This view has no picture to save. Its numbers can be saved as CSV.");
  const edge = (/** @type {"left" | "top" | "right" | "bottom"} */ side) => parts.map(({ box }) => box[side]);
  const [left, top] = [Math.min(...edge("left")) - MARGIN, Math.min(...edge("top")) - MARGIN];
  const [width, height] = [
    Math.max(...edge("right")) - left + MARGIN,
    Math.max(...edge("bottom")) - top + MARGIN,
  ];
  const across = Math.max(1, Math.floor((width - MARGIN) / COLUMN));
  const density = Math.max(2, devicePixelRatio);
  const canvas = new OffscreenCanvas(
    density * width,
    density * (height + ROW * Math.ceil(labels.length / across) + MARGIN),
  );
  const context = /** @type {CanvasRenderingContext2D} */ (/** @type {unknown} */ (canvas.getContext("2d")));
  Object.assign(context, { fillStyle: theme.card }).fillRect(0, 0, canvas.width, canvas.height);
  context.scale(density, density);
  Object.assign(context, {
    fillStyle: theme.ink,
    font: "13px system-ui, sans-serif",
    textBaseline: "middle",
  });
  for (const { part, box } of parts) {
    if (part instanceof HTMLCanvasElement)
      context.drawImage(part, box.left - left, box.top - top, box.width, box.height);
    else
      context.fillText(
        part.textContent?.replace(/\s+/g, " ").trim() ?? "",
        box.left - left,
        box.top - top + box.height / 2,
        box.width,
      );
  }
  labels.forEach((label, racer) => {
    const [x, y, look] = [
      MARGIN + (racer % across) * COLUMN,
      height + ROW * (Math.floor(racer / across) + 0.5),
      lookOf(theme, racer),
    ];
    drawLine(
      context,
      [
        [x, y],
        [x + 36, y],
      ],
      look,
      2,
    );
    drawMarker(context, [x + 18, y], look, theme.card);
    context.fillText(label, x + 42, y, COLUMN - 50);
  });
  return canvas.convertToBlob();
}
