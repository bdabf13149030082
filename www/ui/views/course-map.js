// The map of the built-in course: its chapters, their lessons, and those that are done.

import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { Progress } from "../host/progress.js";

/** @import { Lesson } from "../../formats/lesson.js" */

/** @param {import("../app.js").Race} race */
export function courseMap({ app }) {
  const { chapters, lessons } = app.course;
  const progress = app.part(Progress);
  const doneOf = (/** @type {Lesson[]} */ some) => some.filter(({ id = "" }) => progress.done.has(id)).length;

  const item = (/** @type {Lesson} */ lesson) => {
    const { id = "", title } = lesson;
    const open = (/** @type {Event} */ { target }) => {
      // The focus brings the top of the page into view, where the lesson will be.
      const page = /** @type {Element} */ (target).closest(".page");
      /** @type {HTMLElement | null | undefined} */ (page?.querySelector("[data-drawer=map]"))?.focus();
      app.choose({ drawer: "" });
      app.attempt(() => (lesson === app.lesson ? app.openPage("") : app.navigation.openLesson(id)));
    };
    return html`<li>
      <label class="check"
        ><input
          type="checkbox"
          aria-label="Done: ${title}"
          .checked=${live(progress.done.has(id))}
          @change=${() => progress.mark(id, !progress.done.has(id))}
      /></label>
      <button class="quiet" aria-current=${id === app.lesson?.id} @click=${open}>
        ${lessons.indexOf(lesson) + 1}. ${title}
      </button>
    </li>`;
  };
  const chapter = (/** @type {import("../course.js").Chapter} */ { title, lessons }) =>
    html`<div>
      <h3>${title} <small>${doneOf(lessons)}/${lessons.length}</small></h3>
      <ol>
        ${lessons.map(item)}
      </ol>
    </div>`;
  return html`<div class="row">
      <progress aria-label="Lessons done" max=${lessons.length} value=${doneOf(lessons)}></progress>
      <span role="status">${doneOf(lessons)} of ${lessons.length} done</span>

      ${doneOf(lessons) > 0 ? html`<button @click=${() => progress.clear()}>Clear the ticks</button>` : nothing}
    </div>
    <small>
      Each lesson needs only earlier ones, and is ticked when you open its “What to notice”. Tick an
      assignment yourself.
      ${progress.isKept ? "The ticks stay in this browser." : "This browser lets the page keep nothing, so the ticks last until you leave."}
    </small>
    <div class="columns map">${chapters.map(chapter)}</div>`;
}
