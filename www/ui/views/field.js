// The control of one setting, made from what the engine declares of it.

import { html, nothing } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { number, readNumber } from "../words.js";
import { bound } from "./control.js";
import { checkbox, select, textBox } from "./parts.js";

/** @typedef {Omit<import("../../api/types.js").Entry, "value" | "default"> & { value: any, default: any }} Entry */
/** @typedef {(value: any, how?: { gesture?: object }) => unknown} Commit */

/**
 * @typedef {object} Style
 * @property {string} [owner] Whose settings they are, for screen readers.
 * @property {boolean} [hasHelp]
 * @property {boolean} [isBrief] Whether a slider stands with its value alone, and no box to type in.
 */

const SLIDER_STEPS = 200;

/** @param {number} value */
const shown = (value) => String(Number(value.toPrecision(15)));

/**
 * A setting that the page declares itself.
 * @param {string} key
 * @param {string} label
 * @param {number} value
 * @param {Partial<Entry>} more
 * @returns {Entry}
 */
export function numberEntry(key, label, value, more) {
  const allowed = /** @type {const} */ ({ type: "number", min: -Infinity, max: Infinity, whole: false });
  return {
    key,
    label,
    value,
    allowed,
    default: value,
    help: "",
    active: true,
    slider: null,
    nullMeans: null,
    ownType: null,
    ...more,
  };
}

/**
 * A box for a number. Text that is not one goes to the engine as it is, which says what is allowed.
 * @param {string} name
 * @param {number} value
 * @param {Commit} commit
 */
export function numberBox(name, value, commit) {
  const binding = {
    value: shown(value),
    commit: (/** @type {string} */ text) => commit(readNumber(text) ?? text),
  };
  return html`<input class="number" aria-label=${name} spellcheck="false" ${bound(binding)} />`;
}

/**
 * A slider that commits as it is dragged, with its value beside it.
 * @param {Entry} entry
 * @param {Commit} commit
 * @param {string} name
 */
export function numberControl({ allowed, slider, value }, commit, name, isBrief = false) {
  if (!slider || allowed.type !== "number") return numberBox(name, value, commit);
  const { from, to, isLog } = slider;
  const [warp, unwarp] = isLog ? [Math.log, Math.exp] : [Number, Number];
  const steps = allowed.whole && !isLog ? Math.max(Math.min(to - from, SLIDER_STEPS), 1) : SLIDER_STEPS;
  const valueAt = (/** @type {string} */ position) => {
    const exact = unwarp(warp(from) + (Number(position) / steps) * (warp(to) - warp(from)));
    const neat = allowed.whole ? Math.round(exact) : Number(exact.toPrecision(3));
    return Math.max(allowed.min, Math.min(allowed.max, neat));
  };
  const position = Math.round((steps * (warp(value) - warp(from))) / (warp(to) - warp(from))) || 0;
  /** @type {import("./control.js").Binding} */
  const binding = {
    value: String(Math.max(0, Math.min(steps, position))),
    isLive: true,
    standsFor: (position) => valueAt(position) === value,
    commit: (position, how) => commit(valueAt(position), how),
  };
  return html`<input
      type="range"
      aria-label="${name}, slider"
      aria-valuetext=${shown(value)}
      max=${steps}
      ${bound(binding)}
    />
    ${isBrief ? html`<span class="value">${number(value)}</span>` : numberBox(name, value, commit)}`;
}

/**
 * @param {Entry} entry
 * @param {Commit} commit
 * @param {string} name
 * @param {boolean} isBrief
 */
function control(entry, commit, name, isBrief) {
  const { allowed, value, nullMeans, slider } = entry;
  switch (allowed.type) {
    case "number": {
      const middle = Number(Math.sqrt((slider?.from ?? 1) * (slider?.to ?? 1)).toPrecision(1));
      const none = (/** @type {boolean} */ isNull) => commit(isNull ? null : (entry.default ?? middle));
      return html`${value === null ? nothing : numberControl(entry, commit, name, isBrief)}${
        nullMeans && (value === null || !isBrief) ? checkbox(nullMeans, value === null, none) : nothing
      }`;
    }
    case "numbers":
      return allowed.names.map((part, index) => {
        const box = numberBox(`${name}: ${part}`, value[index], (typed) => commit(value.with(index, typed)));
        return html`<label class="part"><span>${part}</span>${box}</label>`;
      });
    case "choice": {
      const all = allowed.options.map(({ key, label }) => [key, label]);
      return select(name, value === null ? [["", "Your own"], ...all] : all, value ?? "", commit);
    }
    default:
      return textBox(name, value ?? "", commit);
  }
}

/**
 * The labelled control of one setting.
 * @param {Entry} entry
 * @param {(set: Record<string, any>, how?: { gesture?: object }) => unknown} commit
 * @param {Style & { label?: unknown }} [style]
 * @returns {unknown}
 */
export function field(entry, commit, style = {}) {
  const { key, help, allowed, value } = entry;
  const { owner, hasHelp, isBrief = false, label = entry.label } = style;
  /** @type {Commit} */
  const set = (next, how) => commit({ [key]: next }, how);
  if (allowed.type === "group")
    return fields(allowed.entries, (part, how) => set({ ...value, ...part }, how), {
      ...style,
      label: undefined,
    });
  const hint = hasHelp ? html`<small>${help}</small>` : nothing;
  if (allowed.type === "flag")
    return html`<div class="field" title=${help}>${checkbox(entry.label, value, set)}${hint}</div>`;
  return html`<div class="field" title=${help}>
    <span>${label}</span>
    <div class="control ${allowed.type}">
      ${control(entry, set, owner ? `${entry.label} of ${owner}` : entry.label, isBrief)}
    </div>
    ${hint}
  </div>`;
}

/** @type {(entries: Entry[], commit: Parameters<typeof field>[1], style?: Parameters<typeof field>[2]) => unknown} */
export function fields(entries, commit, style) {
  const active = entries.filter((entry) => entry.active);
  return repeat(
    active,
    (entry) => entry.key,
    (entry) => field(entry, commit, style),
  );
}
