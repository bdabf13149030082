// Line plots as SVG, drawn by Vega-Lite.

/** Only this folder's own package has them, so the type checker is not shown their names. */
const [vega, vegaLite] = await Promise.all(["vega", "vega-lite"].map((name) => import(name)));

/** @typedef {{ panel: string, racer: string, x: number, y: number, low?: number, high?: number }} Point */
/** @typedef {{ title: string, log?: boolean }} Axis */

/**
 * A panel for each `panel`, with a line for each racer, and a band where points have `low` and `high`.
 * @param {Point[]} points
 * @param {{ title: string, x: Axis, y: Axis }} words
 * @returns {Promise<string>}
 */
export function plot(points, { title, x, y }) {
  const axis = (/** @type {string} */ field, /** @type {Axis} */ { title, log }) => ({
    field,
    title,
    type: "quantitative",
    scale: log ? { type: "log", nice: false } : { zero: false },
  });
  const racer = { field: "racer", title: null, sort: null };
  const shared = { x: axis("x", x), color: racer };
  const band = {
    mark: { type: "area", fillOpacity: 0.1 },
    encoding: { x: shared.x, color: racer, y: axis("low", y), y2: { field: "high" } },
  };
  const line = { mark: "line", encoding: { ...shared, y: axis("y", y), strokeDash: racer } };
  const { spec } = vegaLite.compile({
    title,
    data: { values: points },
    facet: { field: "panel", title: null, sort: [...new Set(points.map(({ panel }) => panel))] },
    columns: 3,
    config: { legend: { symbolOpacity: 1 } },
    spec: { width: 320, height: 240, layer: "low" in points[0] ? [band, line] : [line] },
    resolve: { scale: { x: "independent" } },
  });
  return new vega.View(vega.parse(spec), { renderer: "none" }).toSVG();
}
