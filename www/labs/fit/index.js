// Fitting a line, a logistic regression or a small network to points, or to the user's own table.

import { predictor, shownWeights, unscaledWeights } from "./model.js";
import { ownData } from "./own-data.js";
import { stage } from "./stage.js";
import style from "./style.css";
import { openTable } from "./table-actions.js";

/** @type {import("../../ui/lab.js").Lab} */
export const fitLab = {
  key: "fit",
  style,
  stage,
  controls: [
    "data",
    "model",
    "hidden",
    "heldOut",
    "l2",
    "l1",
    "basis",
    "degree",
    "centres",
    "width",
    "standardize",
  ],
  // Points that were clicked into the plot have its window, and are still the lesson's data.
  subject: ({ data }) => (data.window ? ["model"] : ["data", "model"]),
  drawers: {
    data: { title: "Your own data", render: ownData },
    predict: { title: "Predict a new row", render: predictor },
  },
  inside: unscaledWeights,
  shownWeights,
  // Points that were clicked in travel in a link. A table, which has no window of its own, may be private.
  hasOwnImages: ({ data }) => data instanceof Object && !data.window,
  receive: (app, [file]) => openTable(app, file),
};
