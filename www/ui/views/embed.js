// The embed builder: choose what students see, preview it, and take it away in one of three forms.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { ifDefined } from "lit/directives/if-defined.js";
import { PANELS, hasCode, toJson } from "../../formats/experiment.js";
import { forLink, writeLink } from "../../formats/link.js";
import { elementSnippet, iframeSnippet, isPrivate, offlinePage } from "../../formats/snippets.js";
import { releaseFolder } from "../host/home.js";
import { checkbox } from "./field.js";
import { handoutView } from "./handout.js";
import { withValue } from "./parts.js";

/** @import { Experiment } from "../../formats/experiment.js" */

/** What students see unless the instructor chooses otherwise. */
const USUAL_PANELS = ["intro", "pictures", "curves", "racers", "edit"];

/**
 * @param {string} legend
 * @param {string[][]} all The key and the words of each.
 * @param {string[]} ticked
 * @param {(ticked: string[]) => void} commit
 */
function tickList(legend, all, ticked, commit) {
  const tick = (/** @type {string[]} */ [key, label]) =>
    checkbox(label, ticked.includes(key), (isTicked) =>
      commit(isTicked ? [...ticked, key] : ticked.filter((other) => other !== key)),
    );
  return html`<fieldset>
    <legend>${legend}</legend>
    ${all.map(tick)}
  </fieldset>`;
}

/**
 * Why students could not load a snippet from this folder, if they could not.
 * @param {string} release
 */
function unreachable(release) {
  if (!URL.canParse(release) || !/^https?:/.test(release))
    return "This is not a web address, so a snippet cannot load from it.";
  if (isPrivate(new URL(release))) {
    return "Students cannot reach this address. Put dist/ on a public site and type its folder here, or download the page, which needs no site.";
  }
  return release.startsWith("http:") ? "A course page on https cannot load from an http address." : "";
}

/**
 * @param {Experiment} experiment
 * @param {boolean} isDark
 */
function preview({ config, lesson, length, heading, text, panels, controls }, isDark) {
  // The events of the preview are not those of the element that holds it.
  const keep = (/** @type {Event} */ event) => event.stopPropagation();
  return html`<descent-lab
    theme=${isDark ? "dark" : "light"}
    lesson=${ifDefined(lesson)}
    length=${ifDefined(length)}
    heading=${ifDefined(heading)}
    text=${ifDefined(text)}
    panels=${ifDefined(panels?.join(" "))}
    controls=${ifDefined(controls?.join(" "))}
    config=${toJson(config)}
    @progress=${keep}
    @finish=${keep}
    @configchange=${keep}
  ></descent-lab>`;
}

/**
 * @param {import("../app.js").Race} race
 * @param {import("./page.js").Setting} setting
 */
export function embedBuilder({ app, lab, setup }, { isStandalone, theme }) {
  const { whole, embed, handout, lesson } = app;
  if (!whole) return nothing;
  const { release: typed = releaseFolder(isStandalone), ...chosen } = embed;
  const release = typed.trim().replace(/\/?$/, "/");
  const usualPanels = lesson?.tab && lesson.tab in PANELS ? [...USUAL_PANELS, lesson.tab] : USUAL_PANELS;
  const experiment = { ...whole, panels: whole.panels ?? usualPanels, controls: app.controls, ...chosen };
  const set = (/** @type {typeof embed} */ choices) => {
    app.embed = { ...embed, ...choices };
    handout.clear();
  };
  const { carried, warning } = forLink(experiment);
  const problem = unreachable(release);
  const copyFrame = async () => {
    const title = experiment.heading || lesson?.title || "Descent Lab";
    if (carried) await handout.copy(iframeSnippet(await writeLink(carried), release, title), true);
  };
  const download = () =>
    handout.save(
      "descent-lab.html",
      new Blob([offlinePage(experiment, `(${descentLabScript})()`)], { type: "text/html" }),
    );
  const settings = [...setup.problemSheet, ...setup.raceSheet]
    .filter(({ active }) => active)
    .map(({ key, label }) => [key, label]);
  return html`<div class="columns">
      <div class="stack">
        <label class="field"
          >Title
          <input
            class="text"
            maxlength="200"
            placeholder=${lesson?.title ?? ""}
            .value=${experiment.heading ?? ""}
            @change=${withValue((heading) => set({ heading: heading || undefined }))}
        /></label>
        <label class="field"
          >Text
          <textarea
            rows="4"
            maxlength="5000"
            placeholder=${lesson?.question ?? ""}
            .value=${experiment.text ?? ""}
            @change=${withValue((text) => set({ text: text || undefined }))}
          ></textarea>
        </label>
        <label class="field"
          >Folder that serves this version
          <input class="text" type="url" .value=${typed} @change=${withValue((release) => set({ release }))}
        /></label>
        ${
          problem
            ? html`<small class="warning">${problem}</small>`
            : html`<small
                ><a href="${release}index.html" target="_blank" rel="noopener">Check that it opens</a>, since
                snippets load from there.</small
              >`
        }
      </div>
      ${tickList("Students see", Object.entries(PANELS), experiment.panels, (panels) => set({ panels }))}
      ${tickList("Students can set", settings, experiment.controls, (controls) => set({ controls }))}
    </div>
    <div class="row">
      <button class="primary" ?disabled=${!carried} @click=${() => app.attempt(copyFrame)}>
        Copy iframe
      </button>
      <button @click=${() => handout.copy(elementSnippet(experiment, release), true)}>Copy element</button>
      <button @click=${download}>Download page</button>
      ${
        warning
          ? html`<small class="warning"
              >An iframe is a link. ${warning.split(". ")[0]}. The element and the page hold it
              all${hasCode(whole.config) ? ", and ask each student before they run code" : ""}.</small
            >`
          : nothing
      }
    </div>
    ${handoutView(handout)}
    <details class="preview" open>
      <summary>Preview</summary>
      ${guard([lab.experiment, embed, theme], () => preview(experiment, theme.isDark))}
    </details>`;
}
