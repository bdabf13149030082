// A card of the page as a picture: its plots, canvases and words, each where it stands.

import { svgElement, vectorsOf } from "./paint.js";
import { FONT_FAMILY } from "./plot.js";

const MARGIN = 14;
/** What is only there to be pressed, or read aloud. */
const LEFT_OUT = "button, select, label, summary, progress, .unseen, .tip, .hint, details:not([open])";
/** A PNG has at least this many pixels for each of the page's, so that it is sharp on a slide. */
const DENSITY = 2;

/**
 * Each word of a text, with its box.
 * @param {Text} text
 */
function wordsOf(text) {
  const { color, fontSize, fontWeight, fontFamily, fontStyle, textTransform, textDecorationLine } =
    getComputedStyle(/** @type {Element} */ (text.parentNode));
  const style = {
    fill: color,
    "font-size": fontSize,
    "font-weight": fontWeight,
    "font-family": fontFamily,
    ...(textDecorationLine === "underline" && { "text-decoration": "underline" }),
    "font-style": textTransform === "math-auto" ? "italic" : fontStyle,
  };
  return [...text.data.matchAll(/\S+/g)].map(({ 0: word, index }) => {
    const range = new Range();
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    const box = range.getBoundingClientRect();
    return {
      box,
      copy: svgElement(
        "text",
        { ...style, x: box.left, y: box.top + box.height / 2, "dominant-baseline": "central" },
        word,
      ),
    };
  });
}

/**
 * Copies of all that a node shows, placed as on the screen.
 * @param {Node} node
 * @returns {{ box: DOMRect, copy: Element }[]}
 */
function partsOf(node) {
  if (node instanceof Text) return wordsOf(node);
  if (!(node instanceof Element) || node.matches(LEFT_OUT)) return [];
  const box = node.getBoundingClientRect();
  const place = { x: box.left, y: box.top, width: box.width, height: box.height };
  if (node instanceof HTMLCanvasElement) {
    const vectors = vectorsOf(node);
    return [
      {
        box,
        copy: vectors
          ? svgElement("svg", place, ...vectors)
          : svgElement("image", { ...place, href: node.toDataURL() }),
      },
    ];
  }
  if (node instanceof SVGSVGElement) {
    const angle = parseFloat(getComputedStyle(node).rotate) || 0;
    const transform = `rotate(${angle} ${box.left + box.width / 2} ${box.top + box.height / 2})`;
    return [{ box, copy: svgElement("g", { transform }, svgElement("svg", place, node.cloneNode(true))) }];
  }
  if (node.matches(".framed")) {
    const { backgroundColor: fill, borderTopColor: stroke, borderTopLeftRadius: rx } = getComputedStyle(node);
    const frame = { box, copy: svgElement("rect", { ...place, fill, stroke, rx }) };
    return [frame, ...[...node.childNodes].flatMap(partsOf)];
  }
  if (node.localName !== "msqrt" && node.localName !== "mfrac") return [...node.childNodes].flatMap(partsOf);
  // A root's sign and a fraction's bar are not text.
  const inner = node.children[0].getBoundingClientRect();
  const stroke = getComputedStyle(node).color;
  const root = `M${box.left} ${box.top + 0.6 * box.height}L${(box.left + inner.left) / 2} ${box.bottom}L${inner.left} ${box.top}H${box.right}`;
  const d = node.localName === "msqrt" ? root : `M${box.left} ${inner.bottom + 2}H${box.right}`;
  return [
    { box, copy: svgElement("path", { d, stroke, fill: "none" }) },
    ...[...node.childNodes].flatMap(partsOf),
  ];
}

/**
 * @param {Element} card
 * @param {import("./palette.js").Theme} theme
 * @param {"svg" | "png"} format
 * @returns {Promise<Blob>}
 */
export async function snapshot(card, theme, format) {
  const parts = partsOf(card).filter(({ box }) => box.width > 0);
  if (!card.querySelector("canvas, .framed"))
    throw new Error("This view has no picture to save. Its numbers can be saved as CSV.");
  const edge = (/** @type {"left" | "top" | "right" | "bottom"} */ side) => parts.map(({ box }) => box[side]);
  const [x, y] = [Math.min(...edge("left")) - MARGIN, Math.min(...edge("top")) - MARGIN];
  const [width, height] = [
    Math.max(...edge("right")) - x + MARGIN,
    Math.max(...edge("bottom")) - y + MARGIN,
  ].map(Math.ceil);
  const whole = svgElement(
    "svg",
    { width, height, viewBox: [x, y, width, height].join(" "), "font-family": FONT_FAMILY },
    svgElement("rect", { x, y, width, height, fill: theme.card }),
    ...parts.map(({ copy }) => copy),
  );
  const text = new XMLSerializer().serializeToString(whole).replace(/<!--.*?-->/g, "");
  if (format === "svg") return new Blob([text], { type: "image/svg+xml" });

  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const density = Math.max(DENSITY, devicePixelRatio);
  const canvas = new OffscreenCanvas(density * width, density * height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
