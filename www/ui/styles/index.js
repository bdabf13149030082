// One style sheet for every element. A constructed one needs no leave from a content security policy.

import editorLayout from "prism-code-editor/layout.css";
import plotLayout from "uplot/dist/uPlot.min.css";
import { THEMES } from "../draw/palette.js";
import align from "./align.css";
import controls from "./controls.css";
import page from "./page.css";
import panels from "./panels.css";
import stages from "./stages.css";

/** @type {CSSStyleSheet | undefined} */
let sheet;

export function styleSheet() {
  if (sheet) return sheet;
  const themes = Object.entries(THEMES).map(([name, theme]) => {
    const colours = Object.entries(theme).filter(([, value]) => typeof value === "string");
    return `.root.${name}{color-scheme:${name};${colours.map(([key, value]) => `--${key}:${value}`).join(";")}}`;
  });
  sheet = new CSSStyleSheet();
  sheet.replaceSync([plotLayout, editorLayout, controls, page, stages, panels, align, ...themes].join("\n"));
  return sheet;
}
