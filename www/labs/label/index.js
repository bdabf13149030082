// "Label my images": trains a CRF on a few painted strokes, and labels a whole folder with it.

import { Labeller } from "./labeller.js";
import { page } from "./page.js";
import style from "./style.css";

/** @type {import("../../ui/lab.js").Lab} */
export const labelLab = {
  key: "label",
  name: "Label my images",
  page,
  style,
  receive: (app, files) => app.part(Labeller).take(files),
  hasUnsavedWork: (app) => app.part(Labeller).hasUnsavedStrokes,
};
