// The lesson's question, what to try, and what to notice; or an instructor's own words.

import { html, nothing } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { hasOwnImages } from "../../formats/experiment.js";
import { presetOf } from "../../lessons/index.js";
import { choices } from "./parts.js";

/**
 * Whether a config has all that a preset sets.
 * @param {any} config
 * @param {unknown} wanted
 * @returns {boolean}
 */
function has(config, wanted) {
  if (!(wanted instanceof Object)) return config === wanted;
  const isAsLong = !Array.isArray(wanted) || config?.length === wanted.length;
  return isAsLong && Object.entries(wanted).every(([key, value]) => has(config?.[key], value));
}

/**
 * @param {import("../app.js").Race} race
 * @param {import("../../lessons/index.js").Lesson} lesson
 */
function presets({ lab }, lesson) {
  const all = (lesson.presets ?? []).map(({ label }) => ({ label, ...presetOf(lesson, label) }));
  const chosen = all.findLast(({ config: { problem, optimizers, clock } }) =>
    has(lab.config, { problem, optimizers, ...(clock && { clock }) }),
  );
  const choose = (/** @type {string} */ label) => {
    const { config, length } = presetOf(lesson, label);
    lab.edit(({ seed }) => ({ ...config, seed }), { length: length ?? null });
  };
  return all.length > 0
    ? choices(
        "Set-ups to try",
        all.map(({ label }) => [label, label]),
        chosen?.label,
        choose,
      )
    : nothing;
}

/** @param {import("../app.js").Race} race */
export function intro(race) {
  const { app, lab } = race;
  const { lesson } = app;
  const { heading = lesson?.title, text, config } = lab.experiment ?? {};
  if (!app.shows("intro") || !(heading || text)) return html`<h2 class="unseen">The race</h2>`;
  // An instructor's text stands in place of the lesson's, and the lesson's claims are not about other data.
  const guide = text === undefined && config && !hasOwnImages(config) ? lesson : undefined;
  return html`<div class="intro">
    <div>
      <h2>${heading}</h2>
      <p>${text ?? guide?.question}</p>
    </div>
    ${
      guide
        ? html`<div class="row">
            <p><b>Try:</b> ${guide.try}</p>
            ${presets(race, guide)}
            ${keyed(
              guide.id,
              html`<details>
                <summary>What to notice</summary>
                <p>${guide.notice}</p>
              </details>`,
            )}
          </div>`
        : nothing
    }
  </div>`;
}
