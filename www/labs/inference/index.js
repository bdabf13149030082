// Inference and decoding, on grids of pixels and on any graph. The racers are methods, and an iteration is one sweep.

import { html } from "lit";
import { choices } from "../../ui/views/parts.js";
import { number, scored } from "../../ui/words.js";
import { tiles } from "../crf/tiles.js";
import { bracket } from "./bracket.js";
import { byHand, diagram } from "./diagram.js";
import { graphLab, learningLab } from "./graph/index.js";
import style from "./style.css";

/** @import { Race } from "../../ui/app.js" */
/** @import { Lab } from "../../ui/lab.js" */
/** @import { DecodingScene, DecodingView, InferenceScene, InferenceView } from "#wasm" */

const LEFT_OUT = { name: "", render: () => "", isOffered: () => false };
/** These racers have no parameters to map and no step to look into. */
const NO_PARAMETERS = { landscape: LEFT_OUT, profile: LEFT_OUT, step: LEFT_OUT };

const sceneOf = (/** @type {Race} */ { setup }) => /** @type {InferenceScene} */ (setup.scene);

/** @param {Race} race */
function marginals(race) {
  const { app, frame, view } = race;
  const { image, exact, exactLogZ } = sceneOf(race);
  const logZ = (/** @type {number | null} */ value) => `log Z = ${value?.toFixed(1).replace("-", "−")}`;
  const reference = exact
    ? { name: "Exact", picture: exact, note: logZ(exactLogZ) }
    : { name: "True labels", picture: image.truth };
  const answers = /** @type {InferenceView} */ (frame.view).answers.map((answer) => ({
    picture: (view.layer === "sample" && answer.sample) || answer.marginals,
    note: logZ(answer.logZ),
  }));
  const layers = [
    ["marginals", "Probabilities"],
    ["sample", "Last sample"],
  ];
  return html`${tiles(race, [{ name: "Input", picture: image.observed }, reference], answers)}
    <div class="row">
      ${choices("What the methods show", layers, view.layer, (layer) => app.choose({ view: { layer } }))}
      <small>A pixel between two colours is one that the method is unsure of.</small>
    </div>`;
}

/** @type {Lab} */
const inferenceLab = {
  key: "inference",
  style,
  stage(race) {
    const { diagram: numbers } = sceneOf(race);
    return numbers ? diagram(race, numbers) : marginals(race);
  },
  view: { layer: "marginals" },
  controls: ["coupling", "evidence", "noise"],
  panels: {
    ...NO_PARAMETERS,
    bracket: {
      name: "By coupling",
      render: bracket,
      showsResult: true,
      isOffered: (race) => Boolean(sceneOf(race).exact),
    },
    byHand: { name: "By hand", render: byHand, isOffered: (race) => Boolean(sceneOf(race).diagram) },
  },
};

/** @param {Race} race */
function labellings(race) {
  const { app, setup, frame, view } = race;
  const { image, trueEnergy } = /** @type {DecodingScene} */ (setup.scene);
  const data = [
    { name: "Input", picture: image.observed },
    { name: "True labels", picture: image.truth, note: `E = ${number(trueEnergy)}` },
  ];
  const { pictures, bounds } = /** @type {DecodingView} */ (frame.view);
  const answers = pictures.map((picture, racer) => {
    const [energy, wrong] = frame.runs[racer].params;
    const bound = bounds[racer] === null ? "" : `, and none is under ${number(bounds[racer])}`;
    return { picture, note: `E = ${number(energy)}${bound}; ${scored(wrong, setup.about.scores[1])} wrong` };
  });
  const layers = [
    ["false", "Labels"],
    ["true", "Errors"],
  ];
  return html`${tiles(race, data, answers)}
    <div class="row">
      ${choices("What the decoders show", layers, String(view.errors), (key) => app.choose({ view: { errors: key === "true" } }))}
      <small>${view.errors ? "Red pixels are labelled wrongly." : "Each colour is one label."}</small>
    </div>`;
}

/** @type {Lab} */
const decodingLab = {
  key: "decoding",
  stage: labellings,
  view: { errors: false },
  controls: ["coupling", "evidence", "noise"],
  panels: NO_PARAMETERS,
};

export const inferenceLabs = [
  inferenceLab,
  decodingLab,
  { ...graphLab, panels: { ...NO_PARAMETERS, ...graphLab.panels } },
  learningLab,
];
