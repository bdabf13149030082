// A row for each racer: its step, its score, what is wrong with it, and its settings on demand.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { until } from "lit/directives/until.js";
import { lookOf } from "../draw/palette.js";
import { arrival, finishLine, firstToGoal } from "../standings.js";
import { addRacer, duplicateRacer, editConfig, removeRacer } from "../state/document.js";
import { ENDLESS } from "../state/endless-code.js";
import { ending, number, remedy, scored, trouble } from "../words.js";
import { editor } from "./editor.js";
import { exported } from "./exported.js";
import { fields, numberControl } from "./field.js";
import { grouped, iconButton, select, swatch } from "./parts.js";

/** @import { Race } from "../app.js" */

/**
 * A few words on how a racer is doing.
 * @param {Race} race
 * @param {number} racer
 */
function standing(race, racer) {
  const { config, frame, clock, latest, labels } = race;
  const run = frame.runs[racer];
  const time = arrival(race, racer);
  const goal = finishLine(race);
  const isFirst = labels.length > 1 && firstToGoal(race).includes(racer);
  const isShort = goal !== null && !(Number(latest(racer)) < goal);
  const words = [
    time !== undefined && `${isFirst ? "★ " : ""}reached the goal at ${clock.words(time)}`,
    run.status !== "running" &&
      `${ending(run)} at ${clock.words(run[config.clock])}${isShort && run.status === "converged" ? ", short of the goal" : ""}`,
  ].filter(Boolean);
  return (
    words.join("; ") ||
    (config.clock === "cost" ? `${number(run.iteration)} ${run.iteration === 1 ? "step" : "steps"}` : "")
  );
}

/**
 * What is going wrong with a racer, and a button that tries the likely remedy.
 * @param {Race} race
 * @param {number} racer
 */
function diagnosis({ app, config, frame, score, isLesson, labels }, racer) {
  const found = frame.diagnoses[racer];
  const owner = isLesson ? html`<b>${labels[racer]}:</b>` : nothing;
  if (app.runner.endless.isDisabled(config, racer))
    return html`<p class="note trouble" role="status">${owner} Your code was stopped: ${ENDLESS}</p>`;
  // That a racer is at rest short of the problem's goal says nothing of a homework's.
  const isBeside = found?.trouble === "settled" && app.lesson?.homework;
  // A lesson says only why a racer has stopped, and not even that for a line search that can do no better.
  const { error, reason } = frame.runs[racer];
  if (!found || isBeside || (isLesson && (!error || reason === "stuck"))) return nothing;
  const settings = app.shows("edit") && !isLesson ? found.remedy : null;
  return html`<p class="note trouble">
    ${owner} ${trouble(found, frame.runs[racer], score)}
    ${settings ? html`<button @click=${() => app.set(settings, { racers: [racer] })}>${remedy(settings)}</button>` : nothing}
  </p>`;
}

/** A lesson has no rows, but must still say when a student's code fails. @param {Race} race */
export const troubles = (race) => race.labels.map((_, racer) => diagnosis(race, racer));

/**
 * A racer's mid-run changes, and how its inference is doing.
 * @param {Race} race
 * @param {number} racer
 */
function notes({ app, player, config, frame }, racer) {
  const changeNote = (/** @type {import("#config").Change} */ change) => {
    const words = Object.entries(change.set).map(([key, value]) => {
      const label = player.racerSheets[racer].find((entry) => entry.key === key)?.label ?? key;
      return `${label} → ${value instanceof Object ? Object.values(value).join(", ") : String(value).slice(0, 40)}`;
    });
    const drop = editConfig((config) => ({
      ...config,
      changes: config.changes?.filter((other) => other !== change),
    }));
    const buttons = html`<button @click=${() => app.set(change.set, { racers: [racer] })}>
        Use from the start
      </button>
      <button @click=${() => app.edit(drop)}>Drop this change</button>`;
    return html`<p class="note">
      From iteration ${number(change.iteration)}: ${words.join("; ")} ${app.shows("edit") ? buttons : nothing}
    </p>`;
  };
  const { count = 0, unconverged = 0 } = frame.solves[racer] ?? {};
  const doubt = `Inference did not converge in ${number(unconverged)} of ${number(count)} calls.`;
  return html`${unconverged > 0 ? html`<p class="note">${doubt}</p>` : nothing}
  ${config.changes.filter((change) => change.racer === racer).map(changeNote)}`;
}

/**
 * The button that copies a racer's rule and schedule as Python, if PyTorch has that rule.
 * @param {Race} race
 * @param {number} racer
 */
async function pytorch({ app }, racer) {
  const code = await app.runner.call((session) => session.pytorch(racer)).catch(() => undefined);
  return code
    ? html`<p class="wide"><button @click=${() => app.exporter.copy(code, true)}>Copy as PyTorch</button></p>`
    : nothing;
}

/**
 * @param {Race} race
 * @param {number} racer
 */
function sheetOf(race, racer) {
  const { app, player, setup, config, labels } = race;
  const sheet = player.racerSheets[racer];
  const { kind } = config.optimizers[racer];
  const entries = sheet.filter(({ key }) => !["kind", "stepSize", "code"].includes(key));
  return html`<div class="sheet">
    <p class="wide">${setup.rules.find(({ key }) => key === kind)?.help}</p>
    ${kind === "custom" ? editor(race, racer) : nothing}
    ${guard([sheet], () => fields(entries, (set, how) => app.steer(racer, set, how), { owner: labels[racer], hasHelp: true }))}
    ${guard([sheet], () => until(pytorch(race, racer)))}${app.choices.drawer ? nothing : html`<div class="wide">${exported(app.exporter)}</div>`}
  </div>`;
}

/**
 * @param {Race} race
 * @param {number} racer
 */
function row(race, racer) {
  const { app, player, setup, labels, theme, latest } = race;
  const label = labels[racer];
  const isOpen = app.choices.openRacer === racer;
  const canEdit = app.shows("edit");
  const step = player.racerSheets[racer].find(({ key, active }) => key === "stepSize" && active);
  const remove = () => {
    app.choose({ openRacer: -1 });
    app.edit(removeRacer(racer));
  };
  const stepControl = () => {
    if (!step) return nothing;
    const control = canEdit
      ? numberControl(step, (stepSize, how) => app.steer(racer, { stepSize }, how), `Step size of ${label}`)
      : number(Number(step.value));
    return html`<small>step η</small>${control}`;
  };
  const score = (/** @type {import("../../api/types.js").Score} */ score, /** @type {number} */ index) =>
    score.role === "heldOut"
      ? nothing
      : html`<b title=${score.label}>${scored(latest(racer, index), score)}</b>`;
  const actions = () =>
    html`<span class="actions">
      ${iconButton("edit", `Edit ${label}`, () => app.choose({ openRacer: isOpen ? -1 : racer }), { isExpanded: isOpen })}
      ${iconButton("copy", `Duplicate ${label}`, () => app.edit(duplicateRacer(racer, labels)))}
      ${iconButton("close", `Remove ${label}`, remove, { isDisabled: labels.length === 1 })}
    </span>`;
  return html`<li>
    <div class="racer">
      <button
        class="name"
        aria-pressed=${race.racer === racer}
        title="Show this racer in the pictures"
        @click=${() => app.choose({ racer })}
      >
        ${swatch(lookOf(theme, racer))}<span>${label || `Racer ${racer + 1}`}</span>
      </button>
      <div class="control">${guard([step, canEdit, label], stepControl)}</div>
      <span class="score">${setup.about.scores.map(score)}</span>
      <small class="standing">${standing(race, racer)}</small>
      ${canEdit ? actions() : nothing}
    </div>
    ${notes(race, racer)}${diagnosis(race, racer)}${isOpen && canEdit ? sheetOf(race, racer) : nothing}
  </li>`;
}

/**
 * The menu of the rules that can run on this problem.
 * @param {Race} race
 */
function adder({ app, setup, labels }) {
  const rules = setup.rules.filter(({ available }) => available);
  const rule = rules.find(({ key }) => key === app.choices.newRule) ?? rules[0];
  const add = async () => {
    const isAdded = await app.edit(
      addRacer(/** @type {import("#config").Optimizer} */ ({ kind: rule.key }), rule.label, labels),
    );
    if (isAdded && rule.key === "custom") app.choose({ openRacer: labels.length });
  };
  const menu = grouped(
    rules,
    ({ key, group }) => (key === "custom" ? "Your own" : group),
    ({ key, label }) => [key, key === "custom" ? "Write your own…" : label],
  );
  return html`<div class="row">
    ${select("Rule of a new racer", menu, rule.key, (newRule) => app.choose({ newRule }))}
    <button @click=${add}>Add racer</button>
  </div>`;
}

/** @param {Race} race */
export function racers(race) {
  const heads = race.setup.about.scores.filter(({ role }) => role !== "heldOut").map(({ label }) => label);
  return html`<div class="card racers" role="group" aria-label="Racers">
    <small>Each racer's step size and its score now: ${heads.join("; ")}.</small>
    <ul>
      ${race.labels.map((_, racer) => row(race, racer))}
    </ul>
    ${race.app.shows("edit") ? adder(race) : nothing}
  </div>`;
}
