// Play, Pause, Step, Reset and the timeline; Undo and Redo; and the way between a lesson and the workbench.

import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { SPEEDS } from "../../formats/lesson.js";
import { setExperiment } from "../state/document.js";
import { isEdited, startOver } from "../state/shelf.js";
import { icon, iconButton, select } from "./parts.js";

/**
 * Undo and Redo, once there is anything for them to do.
 * @param {import("../app.js").App} app
 */
export function undoButtons({ store }) {
  if (!store.canUndo && !store.canRedo) return nothing;
  return html`<span class="undo"
    >${iconButton("undo", "Undo", () => store.undo(), { isDisabled: !store.canUndo })}
    ${iconButton("redo", "Redo", () => store.redo(), { isDisabled: !store.canRedo })}</span
  >`;
}

/**
 * @param {import("../app.js").Race} race
 * @param {unknown} [last] What ends the row.
 */
export function transport({ app, player, clock, isLesson }, last = nothing) {
  const { isPlaying, time, length } = player;
  const isDisabled = app.awaitsPrediction;
  const play = () => {
    // In the workbench, a race is played where it can be seen.
    if (!isLesson && app.panels[app.panel]?.isStill && app.shows("curves")) app.choose({ panel: "curves" });
    player.play();
  };
  const setSpeed = (/** @type {string} */ speed) => ((player.speed = Number(speed)), app.changed());
  const switchLayout = () => {
    app.choose({ panel: "" });
    app.edit(setExperiment({ layout: isLesson ? "workbench" : "lesson" }));
  };
  const canSwitch = app.shows("workbench") && !app.choices.isPresenting && (isLesson || app.lesson);
  return html`<div class="transport">
    ${iconButton("reset", "Reset", () => player.seek(0))}
    <button class="primary" ?disabled=${isDisabled} @click=${() => (isPlaying ? player.pause() : play())}>
      ${icon(isPlaying ? "pause" : "play")}${isPlaying ? "Pause" : "Play"}
    </button>
    ${iconButton("step", "Step", () => app.runner.step(1), { isDisabled })}
    <input
      type="range"
      aria-label="Timeline"
      aria-valuetext=${clock.words(time)}
      max=${length}
      ?disabled=${isDisabled}
      .value=${live(String(time))}
      @input=${(/** @type {Event} */ { target }) => player.seek(/** @type {HTMLInputElement} */ (target).valueAsNumber)}
    />
    <span class="clock">${clock.words(player.frame?.time ?? 0)}</span>
    <span class="row more">
      ${
        isLesson
          ? nothing
          : select(
              "Speed",
              SPEEDS.map((speed) => [speed, `${speed}×`]),
              player.speed,
              setSpeed,
            )
      }
      ${undoButtons(app)}
      ${app.lesson && isEdited(app.document) ? iconButton("restart", "Start this lesson over", () => app.edit(startOver, { isAllowed: true })) : nothing}
      ${canSwitch ? html`<button @click=${switchLayout}>${isLesson ? "Open the workbench" : "Back to the lesson"}</button>` : nothing}
      ${last}
    </span>
  </div>`;
}
