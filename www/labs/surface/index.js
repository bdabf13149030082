// Surfaces: functions of two variables, on which a racer's whole path can be seen.

import { convergence } from "./convergence.js";
import { CHAPTERS } from "./lessons.js";
import { stage } from "./stage.js";

/** @type {import("../../ui/lab.js").Lab} */
export const surfaceLab = {
  key: "surface",
  name: "Surfaces",
  chapters: CHAPTERS,
  stage,
  controls: ["shape", "condition", "angle", "gradientNoise"],
  subject: ["shape", "formula"],
  panels: { theory: { name: "Theory", render: convergence, view: { convergence: true } } },
};
