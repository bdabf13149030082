// A row for each racer: its step, its score, what is wrong with it, and its settings on demand.

import { html, nothing } from "lit";
import { guard } from "lit/directives/guard.js";
import { withoutRacers } from "../../formats/experiment.js";
import { lookOf } from "../draw/palette.js";
import { addRacer, editRacer, setRacer } from "../state/edits.js";
import { number, remedy, scored, trouble } from "../words.js";
import { editor } from "./editor.js";
import { fields, numberControl } from "./field.js";
import { iconButton, options, swatch, withValue } from "./parts.js";

/** @import { Race } from "../app.js" */

/** What tells two scores in one row apart. @type {Record<string, string>} */
const SHORT_NAMES = { nll: "NLL", pixelError: "wrong" };

/**
 * A few words on how a racer is doing.
 * @param {Race} race
 * @param {number} racer
 */
function standing({ setup, frame, clock }, racer) {
  const [{ status, iteration }, trace] = [frame.runs[racer], frame.traces[racer]];
  const { goal } = setup.about;
  const arrival = goal === null ? -1 : trace.scores[0].findIndex((score) => score < goal);
  return [
    status !== "running" && `${status} at ${clock.words(frame.runs[racer][setup.full.clock])}`,
    status === "running" &&
      arrival >= 0 &&
      `first reached the goal at ${clock.words(trace[setup.full.clock][arrival])}`,
    status === "running" &&
      arrival < 0 &&
      setup.full.clock === "cost" &&
      `${number(iteration)} ${iteration === 1 ? "step" : "steps"}`,
  ]
    .filter(Boolean)
    .join("; ");
}

/**
 * A racer's mid-run changes, and what is going wrong with it.
 * @param {Race} race
 * @param {number} racer
 */
function notes({ app, lab, player, setup, frame }, racer) {
  const canEdit = app.shows("edit");
  const diagnosis = frame.diagnoses[racer];
  const fromStart = (/** @type {Record<string, unknown>} */ set) =>
    lab.edit((config) => setRacer(config, racer, set), { keepsTime: true });
  const changeNote = (/** @type {import("#config").Change} */ change) => {
    const words = Object.entries(change.set).map(([key, value]) => {
      const label = player.racerSheets[racer].find((entry) => entry.key === key)?.label ?? key;
      return `${label} → ${value instanceof Object ? Object.values(value).join(", ") : String(value).slice(0, 40)}`;
    });
    const drop = () =>
      lab.edit((config) => ({ ...config, changes: setup.full.changes.filter((other) => other !== change) }), {
        keepsTime: true,
      });
    return html`<p class="note">
      From iteration ${number(change.iteration)}: ${words.join("; ")}
      ${
        canEdit
          ? html`<button @click=${() => fromStart(change.set)}>Use from the start</button
              ><button @click=${drop}>Drop this change</button>`
          : nothing
      }
    </p>`;
  };
  const cure = diagnosis?.remedy;
  const { count: solves = 0, unconverged: unsettled = 0 } = frame.solves[racer] ?? {};
  const doubt = `Inference did not converge in ${number(unsettled)} of ${number(solves)} calls.`;
  return html`${unsettled > 0 ? html`<p class="note">${doubt}</p>` : nothing}
  ${setup.full.changes.filter((change) => change.racer === racer).map(changeNote)}
  ${
    diagnosis
      ? html`<p class="note trouble">
          ${trouble(diagnosis, frame.runs[racer], setup.about.scores[0])}
          ${cure && canEdit ? html`<button @click=${() => fromStart(cure)}>${remedy(cure)}</button>` : nothing}
        </p>`
      : nothing
  }`;
}

/**
 * @param {Race} race
 * @param {number} racer
 */
function settings({ app, lab, player, setup, labels }, racer) {
  const sheet = player.racerSheets[racer];
  const own = lab.config?.optimizers[racer];
  const help = setup.rules.find(({ key }) => key === own?.kind)?.help;
  const entries = sheet.filter(({ key }) => !["kind", "stepSize", "code"].includes(key));
  const code = own?.kind === "custom" ? (own.code ?? "") : undefined;
  const draft = () => app.drafts.get(code ?? "") ?? code ?? "";
  return html`<div class="sheet">
    <p class="wide">${help}</p>
    ${
      code === undefined
        ? nothing
        : editor(
            draft(),
            (typed) => (app.drafts.set(code, typed), app.changed()),
            async () => (await editRacer(lab, racer, { code: draft() })) && app.drafts.delete(code),
          )
    }
    ${guard([sheet], () =>
      fields(entries, (set) => editRacer(lab, racer, set), { owner: labels[racer], hasHelp: true }),
    )}
  </div>`;
}

/**
 * @param {Race} race
 * @param {number} racer
 */
function row(race, racer) {
  const { app, lab, player, setup, labels, theme, latest } = race;
  const [label, isOpen, canEdit] = [labels[racer], app.choices.openRacer === racer, app.shows("edit")];
  const step = player.racerSheets[racer].find(({ key }) => key === "stepSize");
  const duplicate = () =>
    lab.edit((config) => addRacer(config, config.optimizers[racer], label, labels), { keepsTime: true });
  const remove = () => {
    app.choose({ openRacer: -1 });
    lab.edit((config) => withoutRacers(config, (_, index) => index === racer), { keepsTime: true });
  };
  const stepControl = () =>
    step &&
    (canEdit
      ? numberControl(step, (stepSize) => editRacer(lab, racer, { stepSize }), `Step λ of ${label}`)
      : number(Number(step.value)));
  return html`<li>
    <div class="racer">
      <button
        class="name"
        aria-pressed=${player.view.racer === racer}
        title="Show this racer in the pictures"
        @click=${() => player.show({ racer })}
      >
        ${swatch(lookOf(theme, racer))}<span>${label || `Racer ${racer + 1}`}</span>
      </button>
      <div class="control"><small>step λ</small>${guard([step, canEdit], stepControl)}</div>
      <span class="score"
        >${setup.about.scores
          .slice(0, 2)
          .map(
            (score, index) =>
              html`<span title=${score.label}
                ><b>${scored(latest(racer, index), score)}</b> <small>${SHORT_NAMES[score.key]}</small></span
              >`,
          )}</span
      >
      <small class="standing">${standing(race, racer)}</small>
      ${
        canEdit
          ? html`<span class="actions">
              ${iconButton("edit", `Edit ${label}`, () => app.choose({ openRacer: isOpen ? -1 : racer }), {
                isExpanded: isOpen,
              })}
              ${iconButton("copy", `Duplicate ${label}`, duplicate)}
              ${iconButton("close", `Remove ${label}`, remove, { isDisabled: labels.length === 1 })}
            </span>`
          : nothing
      }
    </div>
    ${notes(race, racer)}${isOpen && canEdit ? settings(race, racer) : nothing}
  </li>`;
}

/** @param {Race} race */
export function racers(race) {
  const { app, lab, setup, labels } = race;
  const add = withValue(async (key) => {
    const { key: kind, label: name } = /** @type {any} */ (setup.rules.find((rule) => rule.key === key));
    const isAdded = await lab.edit((config) => addRacer(config, { kind }, name, labels), { keepsTime: true });
    if (isAdded && kind === "custom") app.choose({ openRacer: labels.length });
  });
  const rules = setup.rules.map(({ key, label: name }) => [key, key === "custom" ? "Write your own…" : name]);
  return html`<div class="card racers" role="group" aria-label="Racers">
    <ul>
      ${labels.map((_, racer) => row(race, racer))}
    </ul>
    ${
      app.shows("edit")
        ? html`<div class="row">
            <select
              aria-label="Rule of a new racer"
              @change=${withValue((newRule) => app.choose({ newRule }))}
            >
              ${options(rules, app.choices.newRule)}
            </select>
            <button value=${app.choices.newRule} @click=${add}>Add racer</button>
          </div>`
        : nothing
    }
  </div>`;
}
