// Surfaces: functions of one or two variables, on which a racer's whole path can be seen.

import { constraintsField, parametersField } from "./constraints.js";
import { convergence } from "./convergence.js";
import { formulaField, shapeField } from "./formula.js";
import { stage } from "./stage.js";
import style from "./style.css";

/** @type {import("../../ui/lab.js").Lab} */
export const surfaceLab = {
  key: "surface",
  style,
  stage,
  fields: {
    formula: formulaField,
    shape: shapeField,
    parameters: parametersField,
    constraints: constraintsField,
  },
  controls: ["shape", "formula", "parameters", "constraints", "set", "condition", "angle", "gradientNoise"],
  // A lesson that invites a formula is about the methods, whatever is typed.
  subject: (_, isOffered) => (isOffered("formula") ? [] : ["shape", "formula"]),
  panels: { theory: { name: "Theory", render: convergence, view: { convergence: true }, showsResult: true } },
};
