// A stack's axes and units, which ImageJ, OME and tifffile each keep in the first page's description.

import { typeOf } from "../image.js";

/** @import { Image, Metadata, Placement } from "../image.js" */

/** @typedef {NonNullable<Metadata["axes"]>} Axes */
/** @typedef {{ axes?: Axes, imageJ?: Record<string, string>, images?: number, ome?: string, placement?: Placement }} Description */

/** ImageJ's axes, slowest first, with its name for each. */
const IMAGEJ_AXES = Object.entries({ T: "frames", Z: "slices", C: "channels" });

/**
 * @param {string} text
 * @returns {Description}
 */
export function readDescription(text) {
  if (text.startsWith("ImageJ=")) {
    const pairs = [...text.matchAll(/^([^=\n]+)=(.*)$/gm)].map(([, key, value]) => [key, value]);
    const all = Object.fromEntries(pairs);
    const structure = ["ImageJ", "images", "hyperstack", "unit", ...IMAGEJ_AXES.map(([, name]) => name)];
    const others = pairs.filter(([key]) => !structure.includes(key));
    return {
      axes: IMAGEJ_AXES.map(([axis, name]) => [axis, Number(all[name] ?? 1)]),
      imageJ: others.length > 0 ? Object.fromEntries(others) : undefined,
      images: Number(all.images),
      placement: all.unit && { unit: all.unit },
    };
  }
  const pixels = text.match(/<(\w+:)?Pixels\s[^>]*>/)?.[0];
  if (pixels)
    return { ...readOme(pixels), ome: text.split(/<(?:\w+:)?Pixels\s/).length === 2 ? text : undefined };
  const axes = text.match(/^\{.*"axes": "([A-Z]+)"/)?.[1];
  const shape = text.match(/"shape": \[([\d, ]+)\]/)?.[1].split(",") ?? [];
  if (!axes) return {};
  const unit = text.match(/"unit": "([^"]+)"/)?.[1];
  /** @type {Axes} */
  const all = [...axes].map((axis, k) => [axis, Number(shape[k])]);
  return {
    axes: all.slice(0, axes.indexOf("Y")).filter(([axis]) => axis !== "S"),
    placement: unit ? { unit } : undefined,
  };
}

/**
 * @param {string} pixels The opening tag of OME-XML's Pixels element.
 * @returns {Description}
 */
function readOme(pixels) {
  const attribute = (/** @type {string} */ name) => pixels.match(`\\s${name}="([^"]*)"`)?.[1];
  const order = [...(attribute("DimensionOrder") ?? "").slice(2)].reverse();
  const resolution = ["X", "Y"].map((axis) => 1 / Number(attribute(`PhysicalSize${axis}`)));
  // OME's default unit is the micrometre, which ImageJ spells out.
  const unit = attribute("PhysicalSizeXUnit")?.replace(/^(µ|μ|u|&#181;)m$/, "micron") ?? "micron";
  const spacings = Object.entries({
    spacing: attribute("PhysicalSizeZ"),
    finterval: attribute("TimeIncrement"),
  });
  const given = spacings.filter(([, value]) => value);
  return {
    axes: order.map((axis) => [axis, Number(attribute(`Size${axis}`))]),
    imageJ: given.length > 0 ? /** @type {Record<string, string>} */ (Object.fromEntries(given)) : undefined,
    placement: resolution.every(Number.isFinite) ? { resolution, unit } : undefined,
  };
}

/**
 * The axes that are longer than 1, if there are any and they account for exactly `count` pages.
 * @param {Axes | undefined} axes
 * @param {number} count
 */
export function axesOfPages(axes = [], count) {
  const long = axes.filter(([, length]) => length > 1);
  const fits = (/** @type {Axes} */ some) =>
    some.length > 0 && some.reduce((n, [, length]) => n * length, 1) === count;
  // OME counts the red, green and blue of one page as channels.
  return [long, long.filter(([axis]) => axis !== "C")].find(fits);
}

/**
 * The description of `count` pages. An OME stack keeps its own. Others are in ImageJ's form where that can state
 * their order, and else in tifffile's.
 * @param {Image} first
 * @param {number} count
 * @param {string | undefined} unit A unit of length that TIFF itself has no number for.
 */
export function writeDescription(first, count, unit) {
  const { width, height, channels, metadata } = first;
  if (count === 1 && !unit && !metadata?.imageJ) return undefined;
  if (metadata?.ome && axesOfPages(metadata.axes, count)) return updatedOme(metadata.ome, first);
  const axes = axesOfPages(metadata?.axes, count) ?? (count > 1 ? [["T", count]] : []);
  const order = axes.map(([axis]) => axis).join("");
  if (!/^T?Z?C?$/.test(order) || ![1, 3].includes(channels)) {
    const shape = [...axes.map(([, length]) => length), height, width, ...(channels > 1 ? [channels] : [])];
    const more = unit ? `, "unit": ${JSON.stringify(unit)}` : "";
    return `{"shape": [${shape.join(", ")}], "axes": "${order}YX${channels > 1 ? "S" : ""}"${more}}`;
  }
  const names = Object.fromEntries(IMAGEJ_AXES);
  const lines = [
    // tifffile writes this version too. ImageJ only checks that there is one.
    ["ImageJ", "1.11a"],
    ["images", count],
    ...axes.toReversed().map(([axis, length]) => [names[axis], length]),
    ...(axes.length > 1 ? [["hyperstack", true]] : []),
    ...(unit ? [["unit", unit]] : []),
    ...Object.entries(metadata?.imageJ ?? {}),
  ];
  return lines.map(([key, value]) => `${key}=${value}\n`).join("");
}

/**
 * OME-XML with the size and the number type of `page`, and with its pages in this one file, in order.
 * @param {string} xml
 * @param {Image} page
 */
function updatedOme(xml, { width, height, data }) {
  const type = typeOf(data).toLowerCase().replace("float32", "float").replace("float64", "double");
  /** @type {Record<string, unknown>} */
  const values = { SizeX: width, SizeY: height, Type: type, BigEndian: false };
  const updated = (/** @type {string} */ tag) =>
    tag.replace(/\s(SizeX|SizeY|Type|BigEndian)="[^"]*"/g, (_, name) => ` ${name}="${values[name]}"`);
  let count = 0;
  return xml
    .replace(/<(\w+:)?Pixels\s[^>]*>/, updated)
    .replace(/<(\w+:)?TiffData\b([^>]*\/>|.*?TiffData>)/gs, (_, prefix = "") =>
      count++ ? "" : `<${prefix}TiffData/>`,
    );
}
