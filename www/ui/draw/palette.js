// The colours of the page, and the look of each racer: a colour, a dash and a shape, so that colour is never the only cue.

const LIGHT = {
  isDark: false,
  /** How many times larger than usual type and lines are drawn. */
  scale: 1,
  page: "#f6f7f9",
  card: "#ffffff",
  ink: "#1b2330",
  muted: "#566173",
  line: "#dfe3ea",
  edge: "#7d8798",
  accent: "#1d5fc2",
  onAccent: "#ffffff",
  soft: "#e9f0fb",
  warning: "#8a4b00",
  danger: "#b3261e",
  good: "#0a7048",
  contour: "#3b78b8",
  racers: [
    "#1f6fd0",
    "#d9650a",
    "#0b8f63",
    "#cc3399",
    "#6d45c9",
    "#8a7400",
    "#0e8fa8",
    "#c9312c",
    "#5c6675",
    "#4f8a10",
  ],
};

/** @typedef {typeof LIGHT} Theme */

/** @type {Theme} */
const DARK = {
  isDark: true,
  scale: 1,
  page: "#12151b",
  card: "#1b2029",
  ink: "#e8ecf3",
  muted: "#a3adbd",
  line: "#303848",
  edge: "#778296",
  accent: "#7db3ff",
  onAccent: "#0c1524",
  soft: "#232f44",
  warning: "#ffc46b",
  danger: "#ff9c94",
  good: "#5fdcaa",
  contour: "#6ea5e0",
  racers: [
    "#5aa5ff",
    "#ff9d42",
    "#35d6a0",
    "#ff79cb",
    "#b49aff",
    "#ead84a",
    "#55d6ee",
    "#ff7a70",
    "#b6bfcd",
    "#9bd85a",
  ],
};

export const THEMES = { light: LIGHT, dark: DARK };

/** Type must be about this much larger to be read from the back of a hall. */
const HALL_SCALE = 1.6;
const FOR_A_HALL = [LIGHT, DARK].map((theme) => ({ ...theme, scale: HALL_SCALE }));

/** @type {(isDark: boolean, isPresenting: boolean) => Theme} */
export const themeOf = (isDark, isPresenting) => (isPresenting ? FOR_A_HALL : [LIGHT, DARK])[Number(isDark)];

const DASHES = [[], [8, 4], [2, 3], [10, 3, 2, 3], [4, 2], [14, 4], [6, 2, 2, 2, 2, 2]];
/** SVG paths around the origin, which canvases take too. */
const SHAPES = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.7-3.7h7.4v7.4h-7.4z",
  "M0-5l5 8.5h-10z",
  "M0-5.2l5.2 5.2l-5.2 5.2l-5.2-5.2z",
  "M0 5l5-8.5h-10z",
  "M-1.7-5h3.4v3.3h3.3v3.4h-3.3v3.3h-3.4v-3.3h-3.3v-3.4h3.3z",
];

/** @typedef {{ colour: string, dash: number[], shape: string }} Look */

/**
 * @param {Theme} theme
 * @param {number} racer
 * @returns {Look}
 */
export function lookOf({ racers }, racer) {
  return {
    colour: racers[racer % racers.length],
    dash: DASHES[racer % DASHES.length],
    shape: SHAPES[racer % SHAPES.length],
  };
}
