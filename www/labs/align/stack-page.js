// The aligner with a stack: its frames before and after, their means, and the drift.

import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { csvBlob } from "../../formats/csv.js";
import { stemOf } from "../../formats/names.js";
import { chart } from "../../ui/draw/chart.js";
import { lookOf } from "../../ui/draw/palette.js";
import { numberBox } from "../../ui/views/field.js";
import {
  choices,
  filePicker,
  iconButton,
  inline,
  lineField,
  pictureCanvas,
  select,
} from "../../ui/views/parts.js";
import { Movie } from "./movie.js";
import { carryOver, modelList, saved, status } from "./parts.js";
import { set, setStack } from "./state.js";

/** @import { FrameReport } from "./stack-service.js" */
/** @import { Theme } from "../../ui/draw/palette.js" */
/** @import { Aligner } from "./aligner.js" */

/** No more flagged frames than this are listed. The CSV has all. */
const MOST_LISTED = 8;
const VIEWS = [
  ["frames", "Frames"],
  ["means", "Mean of all"],
];

const TROUBLES = {
  blank: "It is blank.",
  unrelated: "It does not match the others.",
  ambiguous: "Its detail does not settle its motion.",
  model: "This kind of motion cannot follow it.",
};

/** @param {FrameReport} report */
const trouble = ({ error, result }) => error ?? (result.reason ? TROUBLES[result.reason] : "");

/**
 * @param {Aligner} aligner
 * @param {File[]} files
 * @param {import("./stack-service.js").Motions} motions
 */
function verdict(aligner, files, motions) {
  const { frames, table, losses, remarks } = motions;
  const movie = aligner.app.part(Movie);
  const flagged = frames.filter(({ result }) => !result.matrix);
  const farthest = frames.reduce(
    (most, { result: { motion } }) => Math.max(most, Math.hypot(motion?.shiftX ?? 0, motion?.shiftY ?? 0)),
    0,
  );
  const aligned = { files, frames, axes: aligner.state.axes };
  const saveMean = () =>
    aligner.save("Averaging", (service, report) => service.stack("meanImage", aligned, report));
  const saveStack = (/** @type {File | undefined} */ other = undefined) =>
    aligner.save("Saving at full size", (service, report) =>
      service.stack("alignedStack", aligned, report, other),
    );
  const names = files.map(({ name }) => name);
  const listed = flagged.slice(0, MOST_LISTED).map(
    (report) =>
      html`<li>
        <button
          class="quiet"
          @click=${() => movie.choose({ frame: report.frame, isPlaying: false, showsMeans: false })}
        >
          Frame ${report.frame}${files.length > 1 ? `, ${names[report.file]}` : ""}
        </button>
        ${trouble(report)}
      </li>`,
  );
  const heading = `Aligned ${flagged.length > 0 ? `${frames.length - flagged.length} of` : "all"} ${frames.length} frames.`;
  const notes = [flagged.length > 0 && "The rest are flagged, and saved as they are.", ...losses, ...remarks];
  const saveTable = () =>
    aligner.save("Saving", async () => ({ name: `${stemOf(names[0])}-motions.csv`, blob: csvBlob(table) }));
  return html`<p class="verdict" role="status">
      <b class=${flagged.length + losses.length > 0 ? "warning" : ""}>${heading}</b>
      ${notes.filter(Boolean).join(" ")} The largest drift is ${Number(farthest.toFixed(1))} px.
    </p>
    ${
      listed.length > 0
        ? html`<ul class="flagged">
            ${listed}${flagged.length > MOST_LISTED ? html`<li>The CSV lists the others.</li>` : nothing}
          </ul>`
        : nothing
    }
    <div class="row">
      <button class="primary" @click=${() => saveStack()}>Save aligned stack</button>
      <button @click=${saveTable}>Save motions</button>
      <button @click=${saveMean}>Save mean</button>
    </div>
    ${saved(aligner)}
    <details>
      <summary>Use these motions elsewhere</summary>
      <div class="stack">
        ${carryOver(saveStack, "Pick a stack of masks or of another channel, or a CSV of points with columns x, y and frame.")}
      </div>
    </details>`;
}

/**
 * @param {Aligner} aligner
 * @param {number} count Of frames, or 0 while that is not known.
 * @param {number} channels
 */
function settings(aligner, count, channels) {
  const { app, state } = aligner;
  const setReference = (/** @type {any} */ reference) =>
    app.edit((document) => {
      if (Number.isInteger(reference) && reference >= 0 && reference < (count || Infinity))
        return set({ reference })(document);
      throw new Error(
        `The reference frame is ${reference}, but must be a whole number from 0${count ? ` to ${count - 1}` : ""}.`,
      );
    });
  const setAxes = (/** @type {string} */ axes) =>
    app.edit(set({ axes: axes.trim(), reference: 0, channel: 0 }));
  const all = Array.from({ length: channels }, (_, at) => [at, `Find it on channel ${at}`]);
  return html`<details>
    <summary>Guide the search</summary>
    <div class="row">
      ${modelList(aligner)}
      ${channels > 1 ? select("Channel", all, state.channel, (channel) => app.edit(set({ channel: Number(channel) }))) : nothing}
      ${inline("Reference frame", numberBox("Reference frame", state.reference, setReference))}
      ${lineField("Order of the pages", state.axes, setAxes, "As the file says")}
    </div>
    <small
      >Name time, slices and channels, slowest first: “T, Z=12, C=2”. With slices, the reference is a
      time.</small
    >
  </details>`;
}

/**
 * @param {Movie} movie
 * @param {FrameReport[]} frames
 * @param {number} count
 * @param {Theme} theme
 */
function drift(movie, frames, count, theme) {
  const { frame, showsMeans } = movie;
  const describe = () => {
    const done = frames.filter(({ result }) => result.motion);
    const series = (
      /** @type {string} */ label,
      /** @type {"shiftX" | "shiftY" | "degreesClockwise" | "shiftZ"} */ term,
      /** @type {number} */ index,
    ) => ({
      label,
      look: lookOf(theme, index),
      x: done.map(({ frame }) => frame),
      y: done.map(({ result }) => (term === "shiftZ" ? result.shiftZ : (result.motion?.[term] ?? NaN))),
      markerAt: showsMeans
        ? undefined
        : Math.max(
            0,
            done.findLastIndex((report) => report.frame <= frame),
          ),
    });
    const all = [
      series("right, px", "shiftX", 0),
      series("down, px", "shiftY", 1),
      series("turn, degrees", "degreesClockwise", 2),
      series("deeper, slices", "shiftZ", 3),
    ];
    return {
      series: all.filter(({ y }, index) => index < 2 || y.some((value) => value !== 0)),
      theme,
      xLabel: "Frame",
      xRange: /** @type {[number, number]} */ ([0, Math.max(1, count - 1)]),
      isLinear: true,
      onPick: (/** @type {number} */ at) =>
        movie.choose({ frame: Math.max(0, Math.min(count - 1, Math.round(at))), showsMeans: false }),
    };
  };
  return chart("Drift from the reference", [frames, frame, showsMeans, theme], describe, {
    className: "drift",
  });
}

/**
 * The side card, and then the main one.
 * @param {Aligner} aligner
 * @param {File[]} files
 * @param {Theme} theme
 */
export function stackCards(aligner, files, theme) {
  const { app } = aligner;
  const movie = aligner.app.part(Movie);
  const tracking = movie.tracking();
  const { frames = [], count = 0, means, motions } = tracking;
  const finished = frames.filter(Boolean);
  const { pages = [], slices = 1, result } = finished.find(({ error }) => !error) ?? {};
  const size = result
    ? `${slices > 1 ? `${count / slices} times, each with ${slices} slices` : `${count} frames`} of ${result.width} × ${result.height}${pages.length > 1 ? `, in ${pages.length} channels` : ""}`
    : "";
  const side = html`<p class="source">
      <b>${files[0].name}</b>${files.length > 1 ? ` and ${files.length - 1} more` : ""}<br /><small
        >${size}</small
      >
    </p>
    <div class="row">
      ${filePicker("Pick other images", (files) => aligner.take(files), { multiple: true })}
      <button @click=${() => app.edit(setStack(null))}>Close the stack</button>
    </div>
    ${status(aligner, { ...tracking, done: count ? finished.length / count : undefined }, Boolean(motions))}
    ${motions ? verdict(aligner, files, motions) : nothing}${settings(aligner, count, pages.length)}`;
  if (finished.length === 0) {
    return [
      side,
      html`<div class="empty welcome">
        <p>${tracking.isRunning ? "Looking for the motions…" : "The frames are not aligned."}</p>
      </div>`,
    ];
  }

  const { frame, isPlaying, showsMeans } = movie;
  const shown = movie.pictures(frames[frame]);
  movie.advance(frames[frame] ? shown?.frame : frame, count);
  const pictures = showsMeans ? means?.[frames[frame]?.series ?? 0] : shown?.pictures;
  const subject = showsMeans ? "the mean of the aligned frames" : `frame ${shown?.frame ?? frame}`;
  const figure = (/** @type {"before" | "after"} */ key, /** @type {string} */ caption) =>
    html`<figure>
      <figcaption>${caption}</figcaption>
      ${pictures ? pictureCanvas(pictures[key], `${caption}: ${subject}`) : html`<p class="square empty">No picture</p>`}
    </figure>`;
  const seek = (/** @type {Event} */ { target }) =>
    movie.choose({ frame: /** @type {HTMLInputElement} */ (target).valueAsNumber, showsMeans: false });
  const main = html`<div class="row playback">
      ${choices("What to show", VIEWS, showsMeans ? "means" : "frames", (key) => movie.choose({ showsMeans: key === "means", isPlaying: false }))}
      ${iconButton(isPlaying ? "pause" : "play", isPlaying ? "Pause" : "Play", () => movie.choose({ isPlaying: !isPlaying, showsMeans: false }))}
      <input type="range" aria-label="Frame" max=${count - 1} .value=${live(String(frame))} @input=${seek} />
      <span class="value">Frame ${frame}</span>
    </div>
    <div class="before-after">${figure("before", "Before")}${figure("after", "After")}</div>
    <small class="frame-note"
      >${showsMeans ? "Drift blurs the mean, so it is sharper after alignment." : frames[frame] ? trouble(frames[frame]) : "This frame is not aligned yet."}</small
    >
    ${drift(movie, frames, count, theme)}`;
  return [side, main];
}
