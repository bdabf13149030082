// Checking homework: an assignment and a class's hand-ins go in, and a table comes out.

import { hasUnsavedPoints } from "./marks.js";
import { page, receive } from "./page.js";
import style from "./style.css";

/** @type {import("../../ui/lab.js").Lab} */
export const checkLab = {
  key: "check",
  name: "Check homework",
  page,
  style,
  receive,
  hasUnsavedWork: hasUnsavedPoints,
  receivesExperiments: true,
  isForInstructors: true,
};
