// The builder: write a lesson on the open race, preview it, and take it away as a snippet, a link or a file.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { PANELS, allCode, ownLessons, withoutSolutions } from "../../formats/experiment.js";
import { checkLesson, isCoursework } from "../../formats/lesson.js";
import { forLink, parseFragment, readLink, writeLink } from "../../formats/link.js";
import { stemFrom } from "../../formats/names.js";
import {
  elementSnippet,
  iframeSnippet,
  isPrivate,
  mystSnippet,
  offlinePage,
  releaseIn,
} from "../../formats/snippets.js";
import { playground, releaseFolder } from "../host/home.js";
import { experimentForStudents, lessonForStudents, tryOut } from "../state/giving-out.js";
import { editDraft, experimentOfDraft, lessonToSave, unsavedLessons } from "../state/lesson-draft.js";
import { exported } from "./exported.js";
import { lessonForm, saveLesson, tickList } from "./lesson-form.js";
import { choices, textField } from "./parts.js";

/** @import { Experiment } from "../../formats/experiment.js" */
/** @import { Race } from "../app.js" */

const LAYOUTS = [
  ["lesson", "As a lesson"],
  ["workbench", "As the workbench"],
];
/** The preview follows typing after this many milliseconds of quiet. */
const QUIET = 250;

/**
 * Why students could not load a snippet from this folder, if they could not.
 * @param {string} release
 */
function unreachable(release) {
  if (!URL.canParse(release) || !/^https?:/.test(release))
    return "This is not a web address, so a snippet cannot load from it.";
  if (isPrivate(new URL(release)))
    return "Students cannot reach this address. Put dist/ on a public site and type its folder here, or download the page, which needs no site.";
  return release.startsWith("http:") ? "A course page on https cannot load from an http address." : "";
}

/** A second element, which shows what students will see. It is as wide as a column of a course page. */
class Preview {
  element = /** @type {import("../element.js").DescentLabElement} */ (document.createElement("descent-lab"));
  #timer = 0;
  #latest = {};

  constructor() {
    // Its events are not those of the element that holds it.
    for (const type of ["progress", "finish", "configchange"])
      this.element.addEventListener(type, (event) => event.stopPropagation());
  }

  /**
   * @param {Experiment} experiment
   * @param {boolean} isDark
   */
  show(experiment, isDark) {
    clearTimeout(this.#timer);
    this.element.setAttribute("theme", isDark ? "dark" : "light");
    const shown = (this.#latest = {});
    const open = async () => {
      const copy = await experimentForStudents(experiment).catch(() => withoutSolutions(experiment));
      if (shown === this.#latest) this.element.experiment = copy;
    };
    if (!this.element.isConnected) this.element.experiment = withoutSolutions(experiment);
    if (this.element.isConnected || ownLessons(experiment).some(isCoursework))
      this.#timer = window.setTimeout(open, QUIET);
    return this.element;
  }
}

/**
 * @param {Race} race
 * @param {Experiment} experiment
 * @param {import("../host/home.js").Context} context
 */
function outputs(race, experiment, { isStandalone }) {
  const { app } = race;
  const { exporter } = app;
  const { folder = releaseFolder(isStandalone) } = app.document.kept.builder ?? {};
  const release = releaseIn(folder);
  const page = playground(isStandalone);
  const { carried, warning } = forLink(experiment, app.hasOwnImages(experiment));
  const title = app.course.find(experiment.lesson)?.title || "Descent Lab";
  /** @typedef {Promise<Experiment>} Ready The students' copy, once it has passed its trial. */
  const link = async (/** @type {Ready} */ ready) => {
    const inLink = /** @type {Experiment} */ (forLink(await ready, false).carried);
    await tryOut(app, { config: inLink.config });
    const hash = await writeLink(inLink);
    await readLink(parseFragment(hash).value);
    return hash;
  };
  const frame = async (/** @type {Ready} */ ready) => {
    const [hash, { element }] = [await link(ready), app.part(Preview)];
    await element.ready;
    return iframeSnippet(hash, release, title, element.offsetHeight);
  };
  const savePage = async (/** @type {Ready} */ ready) => {
    const script = `(${descentLabScript})(${JSON.stringify(descentLabPayload)},${descentLabEngine})`;
    const text = offlinePage(await ready, title, script);
    return exporter.save(`${stemFrom(title.toLowerCase())}.html`, new Blob([text], { type: "text/html" }));
  };
  const saveStudents = async (/** @type {Ready} */ ready) => {
    await ready;
    return saveLesson(
      app,
      { lesson: await lessonForStudents((await lessonToSave(app)).lesson) },
      "-students",
    );
  };

  // Some browsers copy only during the press, so a copy is given the promise of its text.
  /** @type {[label: string, isPossible: unknown, work: (ready: Ready) => unknown][]} */
  const buttons = [
    ["Copy iframe", carried, (ready) => exporter.copy(frame(ready), true)],
    [
      "Copy element",
      true,
      (ready) =>
        exporter.copy(
          ready.then((copy) => elementSnippet(copy, release)),
          true,
        ),
    ],
    [
      "Copy for MyST",
      true,
      (ready) =>
        exporter.copy(
          ready.then((copy) => mystSnippet(copy, release)),
          true,
        ),
    ],
    ["Copy its link", carried && page, (ready) => exporter.copy(link(ready).then((hash) => page + hash))],
    ["Download page", true, savePage],
  ];
  if (ownLessons(experiment).some(isCoursework)) buttons.push(["Save students' file", true, saveStudents]);
  /** Nothing is given out that students could not use. @param {(ready: Ready) => unknown} work */
  const giveOut = (work) =>
    app.attempt(async () => {
      // The solutions are in no output but the lesson file.
      const lessons = unsavedLessons(app.document).filter((lesson) => !lesson.assignment);
      const ready = app.store.settled.then(async () => {
        const now = experimentOfDraft(app);
        await tryOut(app, now);
        return experimentForStudents(now);
      });
      await Promise.all([ready, work(ready)]);
      for (const lesson of lessons) app.navigation.givenOut.add(lesson);
    });
  // An assignment that is not finished can be saved, to go on with.
  const saveFile = () =>
    app.attempt(async () => {
      await app.store.settled;
      const what = await lessonToSave(app);
      await tryOut(app, { config: checkLesson(what.lesson).config });
      return saveLesson(app, what);
    });
  const count = experiment.course?.length;
  const asks =
    allCode(withoutSolutions(experiment)).length > 0 ? ", and ask each student before they run code" : "";
  // The buttons stand above all that comes and goes, so that none moves under the pointer.
  return html`<div class="row">
      ${buttons.map(([label, isPossible, work]) => html`<button ?disabled=${!isPossible} @click=${() => giveOut(work)}>${label}</button>`)}
      <button @click=${saveFile}>Save lesson file</button>
    </div>
    ${textField("Folder that serves this version", folder, (folder, how) => app.edit(editDraft({ folder }), how), { longest: 2000 })}
    ${
      unreachable(release)
        ? html`<small class="warning">${unreachable(release)}</small>`
        : html`<small
            ><a href="${release}index.html" target="_blank" rel="noopener">Check that it opens</a>, since
            snippets load from there.</small
          >`
    }
    ${count ? html`<small>A lesson file holds one of the ${count} lessons. Every other output holds them all.</small>` : nothing}
    ${warning ? html`<small class="warning">An iframe is a link. ${warning} The element and the page hold it all${asks}.</small>` : nothing}
    ${exported(exporter)}`;
}

/**
 * @param {Race} race
 * @param {import("../host/home.js").Context} context
 */
export function builder(race, context) {
  const { app, theme } = race;
  const experiment = experimentOfDraft(app);
  const { panels = [], layout } = experiment;
  // The racers are edited in their rows, so the one cannot show without the other.
  const setPanels = (/** @type {string[]} */ ticked) => {
    const isJustTicked = ticked.includes("edit") && !panels.includes("edit");
    const all = isJustTicked
      ? [...ticked, "racers"]
      : ticked.filter((name) => name !== "edit" || ticked.includes("racers"));
    return app.edit(editDraft({ panels: [...new Set(all)] }));
  };
  const ofWorkbench = ["racers", "edit", "settings"];
  const offered = Object.entries(PANELS).filter(
    ([key]) => layout === "workbench" || panels.includes("workbench") || !ofWorkbench.includes(key),
  );
  return html`<div class="builder">
    <div class="stack">
      ${lessonForm(race)}
      ${choices("How it opens", LAYOUTS, layout, (layout) => app.edit(editDraft({ layout })))}
      ${tickList("Students see", offered, panels, setPanels)}
    </div>
    <div class="stack">
      ${outputs(race, experiment, context)}
      <div class="preview" role="group" aria-label="Preview">
        ${guard([app.document, theme], () => app.part(Preview).show(experiment, theme.isDark))}
      </div>
    </div>
  </div>`;
}
