// The experiment that an element's attributes describe.

import { checkExperiment } from "../../formats/experiment.js";
import { FIRST_LESSON, experimentOf } from "../../lessons/index.js";

/** @import { Experiment } from "../../formats/experiment.js" */

/**
 * @param {Element} element
 * @param {import("../../api/types.js").Config | undefined} given A config that stands in place of the attribute.
 * @returns {Experiment}
 */
export function experimentIn(element, given) {
  const text = (/** @type {string} */ name) => element.getAttribute(name) ?? undefined;
  const list = (/** @type {string} */ name) =>
    text(name)
      ?.split(/[\s,]+/)
      .filter(Boolean);
  const [json, lesson, length] = [text("config"), text("lesson"), text("length")];
  try {
    const config = given ?? (json === undefined ? undefined : JSON.parse(json));
    return checkExperiment({
      ...(config === undefined ? experimentOf(lesson ?? FIRST_LESSON) : { config, lesson }),
      ...(length !== undefined && { length: Number(length) }),
      heading: text("heading"),
      text: text("text"),
      panels: list("panels"),
      controls: list("controls"),
    });
  } catch (cause) {
    const { message } = /** @type {Error} */ (cause);
    const reason = cause instanceof SyntaxError ? `its config is not JSON (${message})` : message;
    throw new Error(`This <descent-lab> cannot start: ${reason}.`, { cause });
  }
}

/**
 * Throws if a control is named that the problem does not have.
 * @param {Experiment} experiment
 * @param {import("../../engine/session.js").Setup} setup
 */
export function checkControls({ controls }, { problemSheet, raceSheet }) {
  const known = [...problemSheet, ...raceSheet].map(({ key }) => key).concat("length");
  const unknown = controls?.find((key) => !known.includes(key));
  if (unknown) throw new Error(`controls names "${unknown}", but must name some of: ${known.join(", ")}.`);
}
