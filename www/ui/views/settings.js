// The settings: the few that the lesson is about, and in the workbench all the rest on demand.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { allows, parseControl } from "../../formats/lesson.js";
import { lookOf } from "../draw/palette.js";
import { editor } from "./editor.js";
import { field, numberEntry } from "./field.js";
import { swatch } from "./parts.js";

/** @import { Race } from "../app.js" */
/** @import { Entry } from "./field.js" */

/**
 * The settings of the problem and of the race.
 * @param {Race} race
 * @returns {Entry[]}
 */
function entriesOf({ setup, player }) {
  const help = "Where the timeline ends, in iterations or in cost, whichever is kept equal.";
  const length = numberEntry("length", "Length of the run", player.length, { help });
  return [...setup.problemSheet, ...setup.raceSheet, length].filter(({ active }) => active);
}

/**
 * The control of a setting of the problem or the race. Racers may have their own values of some, such as a CRF's
 * loss. The controls then show what each racer really runs with.
 * @param {Race} race
 * @param {Entry} entry
 * @param {import("./field.js").Style} style
 */
function raceField(race, entry, style) {
  const { app, player } = race;
  const isOverridden = player.racerSheets.some((sheet) =>
    sheet.some(({ key, value, active }) => active && key === entry.key && value !== entry.value),
  );
  if (isOverridden) return racerFields(race, entry.key, style).map(([, template]) => template);
  return app.lab?.fields?.[entry.key]?.(race, entry) ?? field(entry, (set, how) => app.set(set, how), style);
}

/**
 * A setting with the slider that its control asks for.
 * @param {Entry} entry
 * @param {string} control
 */
function within(entry, control) {
  const { from, to } = parseControl(control);
  return from < to ? { ...entry, slider: { from, to, isLog: false } } : entry;
}

/** The keys in which racers have differed. Their controls stay apart, so that none merges with another in a drag. */
class SplitControls {
  /** @type {unknown} */
  lesson;
  /** @type {Set<string>} */
  keys = new Set();
}

/**
 * The controls of a racers' setting: one for all that have it if they agree, and otherwise one for each.
 * @param {Race} race
 * @param {string} control
 * @param {import("./field.js").Style} style
 * @returns {[string, unknown][]}
 */
function racerFields(race, control, style) {
  const { app, player, labels, theme } = race;
  const { key, racer: only } = parseControl(control);
  const having = player.racerSheets.flatMap((sheet, racer) => {
    const entry = sheet.find((entry) => entry.key === key && (entry.active || key === "code"));
    return entry && (only ?? racer) === racer ? [{ racer, entry: within(entry, control) }] : [];
  });
  if (key === "code") return having.map(({ racer }) => [`code@${racer}`, editor(race, racer)]);
  const split = app.part(SplitControls);
  if (split.lesson !== app.experiment.lesson)
    Object.assign(split, { lesson: app.experiment.lesson, keys: new Set() });
  if (new Set(having.map(({ entry }) => JSON.stringify(entry.value))).size > 1) split.keys.add(control);
  const groups = split.keys.has(control) || having.length === 0 ? having.map((one) => [one]) : [having];
  return groups.map((group) => {
    const { racer, entry } = group[0];
    const racers = group.map(({ racer }) => racer);
    // A setting that the problem has too is set there, if it is for all racers.
    const isForAll = only === undefined && groups.length === 1 && key in race.config.problem;
    const owner = group.length === 1 && labels.length > 1 ? labels[racer] : undefined;
    const label =
      owner === undefined
        ? entry.label
        : html`${swatch(lookOf(theme, racer))}${entry.label}${entry.label.startsWith(owner) ? "" : ` of ${owner}`}`;
    return [
      `${control}@${racer}`,
      field(entry, (set, how) => app.set(set, isForAll ? how : { ...how, racers }), {
        ...style,
        owner,
        label,
      }),
    ];
  });
}

/**
 * The controls that the lesson or the page names.
 * @param {Race} race
 */
export function namedControls(race) {
  const { app, isLesson } = race;
  const entries = entriesOf(race);
  const style = { isBrief: isLesson && !app.lesson?.homework };
  // In the workbench, each racer's row has its own settings.
  const hasRows = !isLesson && app.shows("racers") && app.shows("edit") && !app.experiment.controls;
  /** @type {[string, unknown][]} */
  const all = app.controls.flatMap((control) => {
    const { key, racer } = parseControl(control);
    const entry = entries.find((entry) => entry.key === key && racer === undefined);
    return entry
      ? [[control, raceField(race, within(entry, control), style)]]
      : hasRows
        ? []
        : racerFields(race, control, style);
  });
  return all.length > 0
    ? repeat(
        all,
        ([key]) => key,
        ([, template]) => template,
      )
    : undefined;
}

/** @param {Race} race */
export function settings(race) {
  const { app, setup, theme } = race;
  const few = namedControls(race);
  const hasAll = app.shows("settings");
  if (!few && !hasAll) return nothing;
  const rest = () => {
    const entries = entriesOf(race).filter(({ key }) => !allows(app.controls, key));
    return html`<details>
      <summary>All settings</summary>
      <div class="stack">
        ${repeat(
          entries,
          ({ key }) => key,
          (entry) => raceField(race, entry, { hasHelp: true }),
        )}
        ${entriesOf(race).some(({ key }) => key === "seed") ? html`<button @click=${() => app.set({ seed: undefined })}>Draw a new seed</button>` : nothing}
      </div>
    </details>`;
  };
  return html`<div class="card settings stack" role="group" aria-label="Settings">
    ${few}${hasAll ? guard([setup, app.document, theme, race.player.length], rest) : nothing}
  </div>`;
}
