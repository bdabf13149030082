// The reader's own CRF data: paint a shape or load images with masks, then label a new image.

import { html, nothing } from "lit";
import { MOST_LABELS, UNLABELLED } from "#limits";
import { stemOf } from "../../formats/names.js";
import { keep } from "../../ui/state/document.js";
import { Job } from "../../ui/state/job.js";
import { exported } from "../../ui/views/exported.js";
import { alert, filePicker, pictureCanvas, racerSelect } from "../../ui/views/parts.js";
import { painter } from "./painter.js";
import { chip } from "./tiles.js";
import { addFiles, ask } from "./training-data.js";

/** @import { Race } from "../../ui/app.js" */

/** @extends {Job<Awaited<ReturnType<typeof import("./worker.js").labelFile>>>} */
class Labelling extends Job {}

/** @type {(race: Race) => { palette?: number[][], labels: Uint8Array[], channels?: number } | undefined} */
function loadedData({ config }) {
  const { data } = /** @type {any} */ (config.problem);
  return data?.observed ? data : undefined;
}

/**
 * @param {Race} race
 * @param {number[][]} colours
 */
function loader(race, colours) {
  const { app } = race;
  const data = loadedData(race);
  const picker = (/** @type {"images" | "masks"} */ role, /** @type {string} */ other) => {
    /** @type {File[] | undefined} */
    const files = app.document.kept.crf?.waiting?.[role];
    const waits = files?.length === 1 ? `${files[0].name} waits` : `${files?.length} ${role} wait`;
    return html`<div class="row">
      ${filePicker(`Pick ${role}`, (files) => addFiles(app, { [role]: files }), { multiple: true })}
      <small role="status">${files ? `${waits} for the ${other}.` : ""}</small>
    </div>`;
  };
  const value = (/** @type {number[]} */ [red, green, blue, opacity]) =>
    opacity === 0 ? "transparent" : red === green && green === blue ? red : `${red}, ${green}, ${blue}`;
  const count = data?.labels.length;
  return html`<h3>Or load images and their masks</h3>
    <small
      >Pick them, or drop them here. A mask has one value for each label, up to ${MOST_LABELS}; beside labels
      0, 1, 2…, ${UNLABELLED} means “not labelled”. Name it after its image, as in cell1.png and
      cell1_mask.png. Nothing leaves your browser.</small
    >
    ${picker("images", "masks")}${picker("masks", "images")}
    ${data ? html`<small>The race has ${count} ${data.channels === 3 ? "colour" : "grey"} ${count === 1 ? "image" : "images"} of yours.</small>` : nothing}
    ${data?.palette
      ?.slice(0, colours.length)
      .map(
        (colour, label) =>
          html`<small>${chip(colours[label])} Label ${label} is ${value(colour)} in the masks</small>`,
      )}`;
}

/**
 * The picked image, as the chosen racer labels it now.
 * @param {Race} race
 * @param {File} file
 */
function labelled(race, file) {
  const { app, player, setup, frame, racer } = race;
  const { iteration } = frame.runs[racer];
  if (iteration === 0)
    return html`<small>This racer has learnt nothing yet. Press Play to label ${file.name}.</small>`;
  if (player.isPlaying || frame.time !== player.time)
    return html`<small>${file.name} is labelled when the race pauses or ends.</small>`;
  // In a drawn data set, a pixel is its label plus noise.
  const white = loadedData(race) ? 1 : /** @type {import("#wasm").CrfScene} */ (setup.scene).labelCount - 1;
  const { result, error } = app
    .job(Labelling)
    .ensure([file, setup, racer, iteration], () =>
      ask(app, "labelFile", { racer, file, white, palette: loadedData(race)?.palette }),
    );
  if (!result) return error ? alert(error) : html`<progress class="thin" aria-label="Labelling"></progress>`;
  const save = () => app.exporter.save(`${stemOf(file.name)}-labels.${result.extension}`, result.blob);
  return html`<div class="pair">
      ${pictureCanvas(result.observed, file.name)}${pictureCanvas(result.picture, `${file.name}, as ${race.labels[racer]} labels it`)}
    </div>
    <button @click=${save}>Save the labels</button>`;
}

/** @param {Race} race */
function labeller(race) {
  const { app } = race;
  const file = app.document.kept.crf?.toLabel;

  return html`<h3>Then label a new image</h3>
    <div class="row">
      ${filePicker("Pick a new image", ([toLabel]) => app.edit(keep("crf", { toLabel })))}
      <small>with the weights of</small>
      ${racerSelect(race, "Racer that labels")}
    </div>
    ${file ? labelled(race, file) : nothing}`;
}

/** @param {Race} race */
export function ownData(race) {
  const { colours } = /** @type {import("#wasm").CrfScene} */ (race.setup.scene);
  const parts = [painter(race.app, colours), loader(race, colours), labeller(race)];
  return html`<div class="columns">${parts.map((part) => html`<div class="stack">${part}</div>`)}</div>
    ${exported(race.app.exporter)}`;
}
