// Files and folders that are dropped or pasted go to what is open, if it takes files.

import { isLessonFile } from "../../formats/file.js";
import { isCoursework } from "../../formats/lesson.js";
import { openFiles } from "../state/opening.js";
import { filesOf } from "./dropped.js";
import { isInTextBox } from "./keys.js";

/**
 * @param {import("../app.js").App} app
 * @param {File[]} files
 */
async function receive(app, files) {
  const page = app.course.lab(app.document.page);
  const isExperiment = files.every((file) => /\.json$/i.test(file.name) || isLessonFile(file));
  if (page?.receivesExperiments) return page.receive?.(app, files);
  // A student may go on from their own hand-in, whatever the page hides.
  if (isExperiment) return (app.shows("share") || isCoursework(app.lesson)) && openFiles(app, files);
  const open = page ?? (app.shows("data") ? app.lab : undefined);
  if (open?.receive) return open.receive(app, files);
  const other = app.course.labs.find((lab) => lab.receivesOtherFiles);
  if (other && app.shows("menu") && (await app.openPage(other.key))) other.receive?.(app, files);
}

/**
 * @param {EventTarget} target The window where the app is the whole page, or else the element.
 * @param {import("../app.js").App} app
 * @param {AbortSignal} signal
 */
export function takeFiles(target, app, signal) {
  const take = (/** @type {Event} */ event) => {
    const { dataTransfer, clipboardData } = /** @type {DragEvent & ClipboardEvent} */ (event);
    const transfer = dataTransfer ?? clipboardData;
    if (!transfer?.files.length || event.defaultPrevented || !app.store.document) return;
    // A word processor copies a picture of the text too. In a box for text, it is the text that is meant.
    if (clipboardData?.getData("text/plain") && isInTextBox(event)) return;
    event.preventDefault();
    const files = filesOf(transfer);
    app.attempt(async () => receive(app, await files));
  };
  for (const type of ["paste", "drop"]) target.addEventListener(type, take, { signal });
  target.addEventListener("dragover", (event) => event.preventDefault(), { signal });
}
