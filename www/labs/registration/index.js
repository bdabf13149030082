// Registration: optimizers find the motion between two images from a few random pixels a step.

import { html } from "lit";
import { grids } from "./grids.js";
import { measure } from "./measure.js";
import { panes } from "./panes.js";
import { frames } from "./stage.js";
import style from "./style.css";
import { waves } from "./waves.js";

/** @type {(race: import("../../ui/app.js").Race) => boolean} */
const isSpline = ({ setup }) => Boolean(/** @type {import("#wasm").RegistrationScene} */ (setup.scene).grid);

/** The engine leaves it out under the option `panes`. @type {(race: import("../../ui/app.js").Race) => boolean} */
const hasOverlay = ({ frame }) =>
  Boolean(/** @type {import("#wasm").RegistrationView} */ (frame.view).overlay);

/** @type {import("../../ui/lab.js").Lab} */
export const registrationLab = {
  key: "registration",
  style,
  stage: (race) => (isSpline(race) ? grids(race) : hasOverlay(race) ? frames(race) : panes(race)),
  view: { overlay: "blend" },
  controls: ["images", "model", "measure", "sampleSize", "snr"],
  subject: () => ["images"],
  panels: {
    measure: {
      name: "Measure",
      render: measure,
      view: { measure: true },
      isTall: true,
      isOffered: (race) => !isSpline(race),
    },
    correlation: {
      name: "Waves",
      render: waves,
      isOffered: ({ setup }) =>
        Boolean(/** @type {import("#wasm").RegistrationScene} */ (setup.scene).correlations),
    },
  },
  inside: (race) =>
    isSpline(race)
      ? html`<small>Each parameter shifts one control point, in pixels.</small>`
      : html`<small>All but the shifts are scaled, so that one unit moves the image about a pixel.</small>`,
  hasOwnImages: ({ images }) => typeof images === "object",
};
