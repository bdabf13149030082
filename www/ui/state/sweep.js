// Runs the race for many values of one or two settings, in a worker of its own.

import { withoutRacers } from "../../formats/config.js";
import { parseControl } from "../../formats/lesson.js";
import { Bridge } from "./bridge.js";
import { withRacerSettings } from "./document.js";
import { runWatched } from "./endless-code.js";
import { Job } from "./job.js";

/** @import { Config, Entry } from "../../api/types.js" */
/** @import { Race } from "../app.js" */

/**
 * @typedef {object} Sweepable A number among the settings.
 * @property {string} id Its key, and after a dot its part, as in `set.radius`.
 * @property {string} label
 * @property {number} value
 * @property {boolean} isLog
 * @property {boolean} isOfRacers
 * @property {(count: number) => number[]} values So many over the range of its slider.
 */

/** @typedef {{ values: number[][], scores: number[][] }} Grid Each setting's values, and for each cell so far, each racer's last score. */

/** How many values a sweep of one setting has, and one of two has each way. */
const COUNTS = [33, 13];
/** The range of a setting that has no slider of its own. */
const USUAL_RANGE = { from: -5, to: 5, isLog: false };

/** @extends {Job<Grid>} */
export class Sweep extends Job {}

/**
 * The numbers that an entry holds: itself, or those of its group, or the named parameters of a formula.
 * @param {Entry} entry
 * @returns {Entry[]}
 */
function numbersIn(entry) {
  const { key, allowed, value, active, slider } = entry;
  if (!active) return [];
  if (allowed.type === "group")
    return allowed.entries.flatMap(numbersIn).map((part) => ({ ...part, key: `${key}.${part.key}` }));
  if (key !== "parameters") return slider && typeof value === "number" ? [entry] : [];
  return Object.entries(Object(value)).map(([label, value]) => ({
    ...entry,
    key: `${key}.${label}`,
    label,
    value,
  }));
}

/**
 * The settings of the chosen racer and of the problem that the user may sweep.
 * @param {Race} race
 * @returns {Sweepable[]}
 */
export function sweepable({ app, setup, player, racer }) {
  const ofRacer = player.racerSheets[racer].flatMap(numbersIn);
  const ofProblem = setup.problemSheet
    .flatMap(numbersIn)
    .filter(({ key }) => !ofRacer.some((own) => own.key === key));
  return [...ofRacer, ...ofProblem].flatMap((entry) => {
    const { key: id, label, allowed, slider, value } = entry;
    const [key] = id.split(".");
    const isOfRacers = ofRacer.includes(entry);
    const ofLesson = app.controls
      .map(parseControl)
      .find((control) => control.key === key && control.from < control.to);
    const { from, to, isLog } = ofLesson ? { ...ofLesson, isLog: false } : (slider ?? USUAL_RANGE);
    const [warp, unwarp] = isLog ? [Math.log, Math.exp] : [Number, Number];
    const neat = (/** @type {number} */ exact) =>
      allowed.type === "number" && allowed.whole ? Math.round(exact) : Number(exact.toPrecision(3));
    const values = (/** @type {number} */ count) => [
      ...new Set(
        Array.from({ length: count }, (_, at) =>
          neat(unwarp(warp(from) + (at / (count - 1)) * (warp(to) - warp(from)))),
        ),
      ),
    ];
    return app.canSet(key, isOfRacers ? racer : undefined)
      ? { id, label, value: Number(value), isLog, isOfRacers, values }
      : [];
  });
}

/**
 * A config with a value for each swept setting. One of a racer is set in a curve for all that have it, and in a map
 * for the chosen one.
 * @param {Race} race
 * @param {Config} config
 * @param {Sweepable[]} settings
 * @param {number[]} values
 */
export async function withValues({ app, player, racer: chosen }, config, settings, values) {
  for (const [index, { id, isOfRacers }] of settings.entries()) {
    const [key, part] = id.split(".");
    const set = (/** @type {any} */ owner) => ({
      [key]: part ? { ...owner[key], [part]: values[index] } : values[index],
    });
    if (!isOfRacers) config = await app.runner.withProblemSettings(config, set(config.problem));
    for (const [racer, sheet] of player.racerSheets.entries()) {
      const hasIt = sheet.some((entry) => entry.key === key && entry.active) && app.canSet(key, racer);
      if (isOfRacers && hasIt && (settings.length === 1 || racer === chosen))
        config = withRacerSettings(config, racer, set(config.optimizers[racer]));
    }
  }
  return config;
}

/**
 * @param {Race} race
 * @param {Sweepable[]} settings
 * @returns {import("./job.js").Work<Grid>}
 */
export const sweepWork = (race, settings) => async (signal, report) => {
  const {
    app,
    player: { length },
    racer,
    setup,
  } = race;
  const { config } = app.experiment;
  const values = settings.map((setting) => setting.values(COUNTS[settings.length - 1]));
  const cells = (values[1] ?? [NaN]).flatMap((up) => values[0].map((across) => [across, up]));
  /** @type {Bridge<import("../../engine/session.js").Session>} */
  const bridge = new Bridge();
  const scores = /** @type {number[][]} */ ([]);
  const run = async (/** @type {number[]} */ cell) => {
    const all = await withValues(race, config, settings, cell);
    const needed = withoutRacers(all, (_, other) => settings.length > 1 && other !== racer);
    await runWatched(bridge, app.runner.endless.runnable(needed), length, signal);
    const [runs, ends] = [
      await bridge.call((session) => session.runs()),
      await bridge.call((session) => session.scoresAt(length)),
    ];
    return ends.map((end, index) => (runs[index].status === "diverged" ? NaN : end[setup.primaryScore]));
  };
  try {
    for (const cell of cells) {
      // A value that the engine refuses leaves its cell empty.
      scores.push(await run(cell).catch(() => []));
      signal.throwIfAborted();
      report({ values, scores: [...scores] });
    }
  } finally {
    bridge.stop();
  }
  return { values, scores };
};
