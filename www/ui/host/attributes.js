// The experiment that an element's attributes, and the lessons inside it, describe.

import { LONGEST_RUN } from "../../formats/config.js";
import { checkExperiment } from "../../formats/experiment.js";
import { parseControl } from "../../formats/lesson.js";
import { LESSON_TYPE, readInlineLesson } from "../../formats/snippets.js";

/** @import { App } from "../app.js" */

/** Those that decide what opens. */
export const ATTRIBUTES = [
  "lesson",
  "config",
  "length",
  "time",
  "layout",
  "heading",
  "text",
  "panels",
  "controls",
];

/**
 * @param {Element} element
 * @param {App["course"]} course
 * @param {import("../../api/types.js").Config | undefined} given A config that stands in place of the attribute.
 * @returns {import("../../formats/experiment.js").Experiment}
 */
export function experimentIn(element, course, given) {
  const text = (/** @type {string} */ name) => element.getAttribute(name) ?? undefined;
  const list = (/** @type {string} */ name) =>
    text(name)
      ?.split(/[\s,]+/)
      .filter(Boolean);
  const json = text("config");
  const length = text("length");
  const time = text("time");
  const panels = list("panels");
  try {
    const scripts = [...element.querySelectorAll(`:scope > script[type="${LESSON_TYPE}"]`)];
    const lessons = [
      ...(list("lesson") ?? []),
      ...scripts.map((script) => readInlineLesson(script.textContent ?? "")),
    ];
    const config = given ?? (json === undefined ? undefined : JSON.parse(json));
    // Every id is looked up now, so that a wrong one is refused before a student reaches it.
    if (config === undefined) lessons.forEach((lesson) => course.experimentOf(lesson));
    const opened = config === undefined ? course.experimentOf(lessons[0]) : { config, lesson: lessons[0] };
    // A page's script counts steps from the start, so a built-in lesson opens there even if it usually opens finished.
    const isFromStart = typeof lessons[0] === "string";
    // A page that gives a config, or names the panels of a built-in lesson, means the workbench.
    const isWorkbench = config !== undefined || (panels && scripts.length === 0);
    const layout = text("layout") ?? (isWorkbench ? undefined : "lesson");
    return checkExperiment({
      ...opened,
      ...(lessons.length > 1 && { course: lessons }),
      ...(length !== undefined && { length: Number(length) }),
      ...(isFromStart && { time: 0 }),
      ...(time !== undefined && { time: time === "end" ? LONGEST_RUN : Number(time) }),
      layout,
      heading: text("heading"),
      text: text("text"),
      panels,
      controls: list("controls"),
    });
  } catch (cause) {
    const { message } = /** @type {Error} */ (cause);
    const reason = cause instanceof SyntaxError ? `its config is not JSON (${message})` : message;
    throw new Error(`This <descent-lab> cannot start: ${reason}.`, { cause });
  }
}

/**
 * Throws if the page or its lesson names a control that the race does not have.
 * @param {App} app
 */
export function checkControls({ experiment, runner: { setup }, player }) {
  const { controls, lesson } = experiment;
  const entries = [...(setup?.problemSheet ?? []), ...(setup?.raceSheet ?? []), ...player.racerSheets.flat()];
  const known = [...new Set(entries.map(({ key }) => key)), "length"];
  // A set-up may bring a racer with settings of its own.
  const named = controls ?? (typeof lesson === "object" && !lesson.setups ? lesson.controls : []);
  const unknown = named?.find((control) => !known.includes(parseControl(control).key));
  if (unknown) throw new Error(`controls names "${unknown}", but must name some of: ${known.join(", ")}.`);
}
