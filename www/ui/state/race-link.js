// A link in a lesson's words that sets the race up, as `race:setup=2&stepSize@1=0.5` does.

import { LONGEST_RUN, codeIn } from "../../formats/config.js";
import { parseControl, racesOf } from "../../formats/lesson.js";
import { applySetUp } from "./document.js";
import { setRace, setRacers } from "./settings.js";

/** @import { App } from "../app.js" */

/** A number, a flag or a list is written as in JSON, and anything else is text. @param {string} text */
function valueOf(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/**
 * The names and the values in a link. A plus stays a plus, since a formula may have one.
 * @param {string} link
 */
const pairsIn = (link) =>
  link.split("&").map((pair) => {
    const [name, ...value] = decodeURIComponent(pair).split("=");
    return [name, value.join("=")];
  });

/**
 * Follows a link as one edit, shows the whole of its race, and says whether it could.
 * @param {App} app
 * @param {string} link What follows `race:`.
 */
export function followRaceLink(app, link) {
  const { lesson, runner } = app;
  if (!lesson) return false;
  if (app.awaitsPrediction) throw new Error("Make your prediction first.");

  /** @type {(document: import("./document.js").Document, name: string, text: string) => unknown} */
  function follow(document, name, text) {
    if (!lesson) return document;
    if (name === "setup") {
      const setUp = lesson.setups?.find(({ label }) => label === text) ?? lesson.setups?.[Number(text) - 1];
      if (!setUp && text !== "0")
        throw new Error(`The link names the set-up "${text}", which the lesson lacks.`);
      return applySetUp(lesson, setUp)(document);
    }
    const { key, racer } = parseControl(name);
    const set = { [key]: valueOf(text) };
    if (!app.canSet(key, racer)) throw new Error("The homework keeps this locked.");
    const { optimizers } = document.experiment.config;
    if (racer !== undefined) {
      if (!optimizers[racer]) throw new Error(`The link names racer ${racer + 1}, which the race lacks.`);
      return setRacers([racer], set)(document);
    }
    // What is known of a racer's settings comes from one of its kind in the race that runs.
    const sheetOf = (/** @type {string} */ kind) =>
      app.player.racerSheets[runner.config?.optimizers.findIndex((one) => one.kind === kind) ?? -1] ?? [];
    const having = [...optimizers.keys()].filter((at) =>
      sheetOf(optimizers[at].kind).some((entry) => entry.key === key),
    );
    const isOfRace = having.length === 0 || key in (runner.config?.problem ?? {});
    return (isOfRace ? setRace(runner, set, lesson) : setRacers(having, set))(document);
  }

  return app.edit(
    async (before) => {
      let document = before;
      for (const [name, text] of pairsIn(link))
        document = /** @type {typeof before} */ (await follow(document, name, text));
      // The reader has agreed to run the lesson's own code, and has not seen any that a link holds.
      const agreed = [before.experiment, ...racesOf(lesson)].flatMap(({ config }) => codeIn(config));
      if (codeIn(document.experiment.config).some((code) => !agreed.includes(code)))
        throw new Error("A link cannot set code.");
      return document;
    },
    { isAllowed: true, time: LONGEST_RUN },
  );
}
