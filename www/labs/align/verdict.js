// What came of aligning a pair, and what can be done with it.

import { html, nothing } from "lit";
import { checkbox, choices } from "../../ui/views/parts.js";
import { SIX_RULES } from "../registration/racers.js";
import { carryOver, saved } from "./parts.js";
import { set } from "./state.js";
import { Viewport } from "./viewport.js";
import { residualInWords, refusalInWords } from "./words.js";

/** @import { Matrix } from "../../api/align.js" */
/** @import { Aligner } from "./aligner.js" */
/** @import { Found } from "./pair-service.js" */

/**
 * @param {Aligner} aligner
 * @param {Matrix | undefined} found Without it, the race starts from the placement by hand.
 */
function raceButton(aligner, found) {
  const { app, link, pair, state } = aligner;
  const race = async (/** @type {AbortSignal} */ signal) => {
    const matrix =
      found ?? (await link.call((service) => service.pair("placed", pair, state.placement), signal));
    const lesson = {
      title: "Your two images",
      try: "Small grey copies of your pair, starting a few pixels from where they were left. The true motion is unknown, so the curves show the measure itself.",
      config: {
        problem: await link.call((service) => service.pair("problem", pair, matrix), signal),
        optimizers: SIX_RULES,
      },
      length: 300,
    };
    await app.navigation.open({
      ...app.course.experimentOf(lesson),
      layout: "workbench",
      panels: app.experiment.panels,
    });
  };
  return html`<button @click=${() => aligner.run("Preparing the race", race)}>
    Race optimizers on this pair
  </button>`;
}

/**
 * @param {Aligner} aligner
 * @param {Found} found
 */
function noMatch(aligner, { result, guesses }) {
  const { app, state } = aligner;
  const viewport = app.part(Viewport);
  const index = viewport.guess < guesses.length ? viewport.guess : 0;
  const guess = viewport.tool === "place" ? undefined : guesses[index];
  const isChoice = guesses.length > 1;
  const labels = guesses.map((_, at) => [String(at), isChoice ? `Motion ${at + 1}` : "Best guess"]);
  const show = (/** @type {string} */ key) => viewport.choose({ guess: Number(key), tool: "" });
  // A choice is refined and judged. A guess that has been judged already is taken as it is.
  const use = () => app.edit(set({ start: guess?.matrix, startBend: null, isForced: !isChoice }));
  return html`<p class="verdict" role="status">
      <b class="warning">No match.</b> ${refusalInWords(result, state.model)}
    </p>
    ${labels.length > 0 ? choices("Motion to show", labels, guess && String(index), show) : nothing}
    ${guess ? html`<small>${isChoice ? "By this motion" : "By the best guess, which may be wrong"}, the scene is ${guess.phrases || "not moved"}.</small>` : nothing}
    <div class="row">
      ${guess ? html`<button class=${isChoice ? "primary" : ""} @click=${use}>${isChoice ? "Use this motion" : "Use it anyway"}</button>` : nothing}
      ${raceButton(aligner, guess?.matrix)}
    </div>`;
}

/**
 * @param {Aligner} aligner
 * @param {Found} found
 */
function match(aligner, { result, words: inWords }) {
  const { app, pair, state } = aligner;
  const { matrix, motion, bend, confidence } = result;
  if (!matrix || !motion) return nothing;
  const saveImage = () =>
    aligner.save("Saving at full size", (service) =>
      service.pair("alignedImage", pair, result, state.expands),
    );
  const saveAs = (/** @type {"json" | "itk" | "map"} */ format) => () =>
    aligner.save("Saving", (service) => service.pair("transformFile", pair, result, state.expands, format));
  const apply = (/** @type {File} */ file) =>
    aligner.save(`Moving ${file.name}`, (service) =>
      service.pair("carryOver", pair, result, state.expands, file),
    );
  const heading = state.isForced
    ? "Placed as you chose"
    : bend
      ? "Aligned by bending the moving image"
      : "Aligned";
  const check = state.isForced ? "and not checked" : `with confidence ${confidence.toFixed(2)}`;
  const words = `, ${check}. ${inWords} `;
  const rows = matrix.map((row) =>
    row.map((entry) => String(Number(entry.toPrecision(6))).padStart(14)).join(" "),
  );
  return html`<p class="verdict" role="status">
      <b class=${state.isForced ? "warning" : ""}>${heading}</b>${words}<small
        >${residualInWords(result)}</small
      >
    </p>
    <div class="row">
      <button class="primary" @click=${saveImage}>Save aligned image</button>
      <button @click=${saveAs("json")}>Save matrix</button>${raceButton(aligner, matrix)}
    </div>
    ${checkbox("Enlarge the canvas to hold both images", state.expands, (expands) => app.edit(set({ expands })))}
    ${saved(aligner)}
    <details>
      <summary>Use this motion elsewhere</summary>
      <div class="stack">
        ${carryOver(apply, "Pick a mask or another channel of the moving image, or a CSV of its points, with columns x and y.")}
        <div class="row">
          <button @click=${saveAs("itk")}>Save for ITK</button>
          <button @click=${saveAs("map")}>Save map for OpenCV</button>
        </div>
        <pre tabindex="0" role="group" aria-label="The matrix">${rows.join("\n")}</pre>
        <small
          >The matrix takes a fixed pixel (x, y, 1) to its place in the moving image: x right, y down, from
          the centre of the top-left
          pixel.${bend ? " It leaves out the bend, which all the saved files hold." : ""}</small
        >
      </div>
    </details>`;
}

/** @type {(aligner: Aligner, found: Found) => unknown} */
export const verdict = (aligner, found) =>
  found.result.matrix ? match(aligner, found) : noMatch(aligner, found);
