// "Align my images": finds the motion between the user's own images, with no settings.

import { Aligner } from "./aligner.js";
import { page } from "./page.js";
import style from "./style.css";

/** @type {import("../../ui/lab.js").Lab} */
export const alignLab = {
  key: "align",
  name: "Align my images",
  page,
  style,
  receive: (app, files) => app.part(Aligner).take(files),
  receivesOtherFiles: true,
};
