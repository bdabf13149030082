// The labs. This is the only list of them.

import { alignLab } from "./align/index.js";
import { checkLab } from "./check/index.js";
import { crfLab } from "./crf/index.js";
import { inferenceLabs } from "./inference/index.js";
import { fitLab } from "./fit/index.js";
import { quadraticLab } from "./quadratic/index.js";
import { labelLab } from "./label/index.js";
import { registrationLab } from "./registration/index.js";
import { strokesLab } from "./strokes/index.js";
import { surfaceLab } from "./surface/index.js";

/** @type {import("../ui/lab.js").Lab[]} */
export const LABS = [
  registrationLab,
  surfaceLab,
  quadraticLab,
  fitLab,
  crfLab,
  strokesLab,
  ...inferenceLabs,
  alignLab,
  labelLab,
  checkLab,
];
