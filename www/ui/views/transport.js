// Play, Pause, Step, Reset, the timeline and the speed.

import { html } from "lit";
import { live } from "lit/directives/live.js";
import { icon, iconButton, options, withValue } from "./parts.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 16].map((speed) => [speed, `${speed}×`]);

/** @param {import("../app.js").Race} race */
export function transport({ app, lab, player, clock }) {
  const { isPlaying, time, length } = player;
  return html`<div class="transport">
    ${iconButton("reset", "Reset", () => player.seek(0))}
    <button class="primary" @click=${() => (isPlaying ? player.pause() : app.play())}>
      ${icon(isPlaying ? "pause" : "play")}${isPlaying ? "Pause" : "Play"}
    </button>
    ${iconButton("step", "Step", () => lab.step(1))}
    <input
      type="range"
      aria-label="Timeline"
      aria-valuetext=${clock.words(time)}
      max=${length}
      .value=${live(String(time))}
      @input=${withValue((time) => player.seek(Number(time)))}
    />
    <span class="clock">${clock.words(player.frame?.time ?? 0)}</span>
    <select aria-label="Speed" title="Speed" @change=${withValue((speed) => (player.speed = Number(speed)))}>
      ${options(SPEEDS, player.speed)}
    </select>
    <button class="quiet" ?disabled=${!lab.canUndo} @click=${() => lab.undo()}>Undo</button>
  </div>`;
}
