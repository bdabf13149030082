// One style sheet for every element. A content security policy does not block a constructed one.

import editorLayout from "prism-code-editor/layout.css";
import { THEMES } from "../draw/palette.js";
import controls from "./controls.css";
import page from "./page.css";
import panels from "./panels.css";
import plots from "./plots.css";
import lesson from "./lesson.css";

/** @type {CSSStyleSheet | undefined} */
let sheet;

/** @param {import("../lab.js").Lab[]} labs */
export function styleSheet(labs) {
  if (sheet) return sheet;
  const themes = Object.entries(THEMES).map(([name, theme]) => {
    const colours = Object.entries(theme).filter(([, value]) => typeof value === "string");
    return `.root.${name}{color-scheme:${name};${colours.map(([key, value]) => `--${key}:${value}`).join(";")}}`;
  });
  sheet = new CSSStyleSheet();
  const ofLabs = new Set(labs.map(({ style }) => style ?? ""));
  sheet.replaceSync([editorLayout, controls, page, plots, panels, lesson, ...ofLabs, ...themes].join("\n"));
  return sheet;
}
