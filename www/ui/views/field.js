// The control of one setting, made from what the engine declares of it.

import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { options, withValue } from "./parts.js";

/** @typedef {Omit<import("../../api/types.js").Entry, "value"> & { value: any }} Entry */
/** @typedef {(value: any) => Promise<boolean>} Commit Says whether the value was taken. */

const SLIDER_STEPS = 100;

/** Text that is not a number goes to the engine as it is, which says what is allowed. @param {string} text */
const parsed = (text) =>
  text.trim() !== "" && Number.isFinite(Number(text.replace("−", "-")))
    ? Number(text.replace("−", "-"))
    : text;

/** @param {number} value */
const shown = (value) => String(Number(value.toPrecision(15)));

/**
 * A box for text. After an edit it shows the value in force, whether or not the edit was taken.
 * @param {string} name
 * @param {string} text
 * @param {(text: string) => Promise<boolean>} commit
 */
function box(name, text, commit, className = "number") {
  const change = withValue(
    async (typed, input) => (input.value = (await commit(typed)) ? input.value : text),
  );
  return html`<input
    class=${className}
    aria-label=${name}
    spellcheck="false"
    .value=${text}
    @change=${change}
  />`;
}

/**
 * A slider with a box beside it. The box follows a drag, and the value is committed at its end.
 * @param {Entry} entry
 * @param {Commit} commit
 * @param {string} name
 */
export function numberControl({ allowed, slider, value }, commit, name) {
  const input = box(name, shown(value), (text) => commit(parsed(text)));
  if (!slider || allowed.type !== "number") return input;
  const { from, to, isLog } = slider;
  const [warp, unwarp] = isLog ? [Math.log, Math.exp] : [Number, Number];
  const steps = allowed.whole && !isLog ? Math.max(Math.min(to - from, SLIDER_STEPS), 1) : SLIDER_STEPS;
  const valueAt = (/** @type {string} */ position) => {
    const exact = unwarp(warp(from) + (Number(position) / steps) * (warp(to) - warp(from)));
    const neat = allowed.whole ? Math.round(exact) : Number(exact.toPrecision(isLog ? 2 : 3));
    return Math.max(allowed.min, Math.min(allowed.max, neat));
  };
  const position = Math.round((steps * (warp(value) - warp(from))) / (warp(to) - warp(from))) || 0;
  const follow = withValue((position, range) => {
    /** @type {HTMLInputElement} */ (range.nextElementSibling).value = shown(valueAt(position));
  });
  const settle = withValue(async (moved, range) => {
    if (valueAt(moved) === value || (await commit(valueAt(moved)))) return;
    range.value = String(position);
    /** @type {HTMLInputElement} */ (range.nextElementSibling).value = shown(value);
  });
  return html`<input
      type="range"
      aria-label="${name}, slider"
      aria-valuetext=${shown(value)}
      max=${steps}
      .value=${String(Math.max(0, Math.min(steps, position)))}
      @input=${follow}
      @change=${settle}
    />${input}`;
}

/**
 * @param {string} label
 * @param {boolean} isChecked
 * @param {(isChecked: boolean) => unknown} commit
 */
export function checkbox(label, isChecked, commit) {
  const change = withValue((_, input) => commit(input.checked));
  return html`<label class="check"
    ><input type="checkbox" .checked=${live(isChecked)} @change=${change} />${label}</label
  >`;
}

/**
 * @param {Entry} entry
 * @param {Commit} commit
 * @param {string} name
 */
function control(entry, commit, name) {
  const { allowed, value, nullMeans, slider } = entry;
  switch (allowed.type) {
    case "number": {
      const middle = Number(Math.sqrt((slider?.from ?? 1) * (slider?.to ?? 1)).toPrecision(1));
      const none = nullMeans
        ? checkbox(nullMeans, value === null, (isNull) => commit(isNull ? null : (entry.default ?? middle)))
        : nothing;
      return html`${value === null ? nothing : numberControl(entry, commit, name)}${none}`;
    }
    case "numbers":
      return allowed.names.map((part, index) => {
        const set = (/** @type {string} */ text) => commit(value.with(index, parsed(text)));
        return html`<label class="part"
          ><span>${part}</span>${box(`${name}: ${part}`, shown(value[index]), set)}</label
        >`;
      });
    case "choice": {
      const pairs = allowed.options.map(({ key, label }) => [key, label]);
      const all = value === null ? [["", "Your own"], ...pairs] : pairs;
      return html`<select aria-label=${name} @change=${withValue(commit)}>
        ${options(all, value ?? "")}
      </select>`;
    }
    default:
      return box(name, value, commit, "text");
  }
}

/**
 * The labelled controls of some settings.
 * @param {Entry[]} entries
 * @param {(set: Record<string, any>) => Promise<boolean>} commit
 * @param {{ owner?: string, hasHelp?: boolean }} [how] `owner` names whose settings they are, for screen readers.
 * @returns {unknown}
 */
export function fields(entries, commit, { owner, hasHelp = false } = {}) {
  const field = (/** @type {Entry} */ entry) => {
    const { key, label, help, allowed, value } = entry;
    const set = (/** @type {unknown} */ next) => commit({ [key]: next });
    if (allowed.type === "group")
      return fields(allowed.entries, (part) => set({ ...value, ...part }), { owner, hasHelp });
    const hint = hasHelp ? html`<small>${help}</small>` : nothing;
    if (allowed.type === "flag")
      return html`<div class="field" title=${help}>${checkbox(label, value, set)}${hint}</div>`;
    return html`<div class="field" title=${help}>
      <span>${label}</span>
      <div class="control ${allowed.type}">
        ${control(entry, set, owner ? `${label} of ${owner}` : label)}
      </div>
      ${hint}
    </div>`;
  };
  return repeat(
    entries.filter((entry) => entry.active),
    (entry) => entry.key,
    field,
  );
}
