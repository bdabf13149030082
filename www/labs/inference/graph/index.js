// Graphical models of one's own: to draw, to question and to learn.

import { openFile } from "./actions.js";
import { beliefs } from "./beliefs.js";
import { learned } from "./learning.js";
import { exactRacer, steps } from "./steps.js";
import style from "./style.css";
import { tables } from "./tables.js";

/** @import { Lab } from "../../../ui/lab.js" */

const TABLES = { name: "Tables", render: tables, isTall: true };

/** @type {Omit<Lab, "key">} */
const SHARED = {
  view: { node: 0 },
  subject: () => ["graph"],
  receive: (app, [file]) => openFile(app, file),
};

/** @type {Lab} */
export const graphLab = {
  ...SHARED,
  key: "graph",
  style,
  stage: beliefs,
  controls: [],
  panels: {
    tables: TABLES,
    steps: { name: "Steps", render: steps, showsResult: true, isOffered: (race) => exactRacer(race) >= 0 },
  },
};

/** @type {Lab} */
export const learningLab = {
  ...SHARED,
  key: "learning",
  stage: learned,
  controls: ["sampleCount", "tied", "pseudoCount"],
  panels: { tables: TABLES },
  // One's own samples may be private, so no link carries them.
  hasOwnImages: ({ samples }) => Boolean(samples),
};
