// Checking homework: an assignment and a class's hand-ins go in, and a table comes out.

import { page, receive } from "./page.js";
import style from "./style.css";

/** @type {import("../../ui/lab.js").Lab} */
export const checkLab = {
  key: "check",
  name: "Check homework",
  page,
  style,
  receive,
  receivesExperiments: true,
  isForInstructors: true,
};
