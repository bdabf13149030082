// Small pieces that many views use.

import { group as groupBy } from "d3-array";
import { html, nothing } from "lit";
import { drawPicture, drawing } from "../draw/canvas.js";
import { lookOf } from "../draw/palette.js";
import { bound } from "./control.js";

const ICONS = {
  play: "M5 3l11 7l-11 7z",
  pause: "M5 3h3.5v14H5zM11.5 3H15v14h-3.5z",
  step: "M4 4l9 6l-9 6zM14 4h2.5v12H14z",
  reset: "M3.5 4H6v12H3.5zM16 4l-9 6l9 6z",
  previous: "M12.6 3L14 4.4L8.4 10l5.6 5.6l-1.4 1.4l-7-7z",
  next: "M7.4 3L6 4.4l5.6 5.6L6 15.6L7.4 17l7-7z",
  undo: "M8 3v3.5h3.5a5.25 5.25 0 0 1 0 10.5H7v-2h4.5a3.25 3.25 0 0 0 0-6.5H8V12L3 7.5z",
  redo: "M12 3v3.5H8.5a5.25 5.25 0 0 0 0 10.5H13v-2H8.5a3.25 3.25 0 0 1 0-6.5H12V12l5-4.5z",
  restart: "M10 3a7 7 0 1 1-7 7h2a5 5 0 1 0 1.5-3.5L9 9H3V3l2 2a7 7 0 0 1 5-2z",
  edit: "M3 14l8.5-8.5l3 3L6 17H3zM12.5 4.5l2-2l3 3l-2 2z",
  copy: "M3 3h10v2H5v8H3zM7 7h10v10H7zM9 9v6h6V9z",
  close: "M4 5.4L5.4 4L10 8.6L14.6 4L16 5.4L11.4 10l4.6 4.6l-1.4 1.4L10 11.4L5.4 16L4 14.6L8.6 10z",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  return html`<svg class="icon" viewBox="0 0 20 20" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {(event: Event) => unknown} onClick
 * @param {{ isDisabled?: boolean, isExpanded?: boolean }} [state]
 */
export function iconButton(name, label, onClick, { isDisabled = false, isExpanded } = {}) {
  return html`<button
    class="quiet"
    aria-label=${label}
    title=${label}
    aria-expanded=${isExpanded ?? nothing}
    ?disabled=${isDisabled}
    @click=${onClick}
  >
    ${icon(name)}
  </button>`;
}

/**
 * A button that opens and closes a drawer.
 * @param {import("../app.js").App} app
 * @param {string} name
 * @param {unknown} label
 */
export function drawerButton(app, name, label, className = "") {
  return html`<button
    class=${className}
    data-drawer=${name}
    aria-expanded=${app.choices.drawer === name}
    @click=${() => app.toggleDrawer(name)}
  >
    ${label}
  </button>`;
}

/** @param {import("../draw/palette.js").Look} look */
export function swatch({ colour, dash, shape }) {
  return html`<svg class="swatch" viewBox="-18 -6 36 12" aria-hidden="true">
    <path d="M-18 0h36" stroke=${colour} stroke-width="2" stroke-dasharray=${dash.join(" ") || "none"} />
    <path d=${shape} fill=${colour} />
  </svg>`;
}

/** The key to the racers' looks, for a picture that does not name them. @param {import("../app.js").Race} race */
export function legend({ labels, theme }) {
  return html`<div class="legend">
    ${labels.map((label, racer) => html`<span>${swatch(lookOf(theme, racer))}${label}</span>`)}
  </div>`;
}

/**
 * A row of buttons, of which one is pressed.
 * @param {string} name
 * @param {string[][]} options The key and the words of each.
 * @param {string | undefined} chosen
 * @param {(key: string) => unknown} onChoose
 */
export function choices(name, options, chosen, onChoose, className = "choices") {
  const button = (/** @type {string[]} */ [key, label]) =>
    html`<button aria-pressed=${key === chosen} @click=${() => onChoose(key)}>${label}</button>`;
  return html`<div class=${className} role="group" aria-label=${name}>${options.map(button)}</div>`;
}

/**
 * The options of a list.
 * @param {(string | number)[][]} all The key and the words of each.
 */
function options(all) {
  return all.map(([key, label]) => html`<option value=${key}>${label}</option>`);
}

/**
 * A list to choose from.
 * @param {string} name
 * @param {(string | number)[][] | { grouped: Record<string, (string | number)[][]> }} all The key and the words of each.
 * @param {string | number} chosen
 * @param {(key: string) => unknown} commit
 */
export function select(name, all, chosen, commit) {
  const group = (/** @type {[string, (string | number)[][]]} */ [label, members]) =>
    label ? html`<optgroup label=${label}>${options(members)}</optgroup>` : options(members);
  return html`<select aria-label=${name} ${bound({ value: String(chosen), commit: (key) => commit(key) })}>
    ${Array.isArray(all) ? options(all) : Object.entries(all.grouped).map(group)}
  </select>`;
}

/** The list that chooses the racer which the pictures show. @type {(race: import("../app.js").Race, name: string) => unknown} */
export const racerSelect = ({ app, labels, racer }, name) =>
  select(name, [...labels.entries()], racer, (index) => app.choose({ racer: Number(index) }));

/** A control with a word before it. @type {(word: string, control: unknown) => unknown} */
export const inline = (word, control) => html`<label class="inline">${word} ${control}</label>`;

/**
 * A box for a name, a formula or a list, which commits when it is entered or left.
 * @param {string} name
 * @param {string} value
 * @param {(text: string) => unknown} commit
 */
export const textBox = (name, value, commit, placeholder = "") =>
  html`<input
    class="text"
    aria-label=${name}
    placeholder=${placeholder}
    spellcheck="false"
    autocapitalize="off"
    ${bound({ value, commit: (text) => commit(text) })}
  />`;

/** The same under its name. @type {typeof textBox} */
export const lineField = (label, ...rest) =>
  html`<label class="field"><span>${label}</span>${textBox(label, ...rest)}</label>`;

/**
 * @param {string} label
 * @param {boolean} isChecked
 * @param {(isChecked: boolean) => unknown} commit
 */
export function checkbox(label, isChecked, commit) {
  const binding = { value: isChecked, commit: (/** @type {boolean} */ isChecked) => commit(isChecked) };
  return html`<label class="check"><input type="checkbox" ${bound(binding)} />${label}</label>`;
}

/**
 * A labelled box for words, which commits as they are typed.
 * @param {string} label
 * @param {string | undefined} value
 * @param {(text: string, how: { gesture?: object }) => unknown} commit
 * @param {{ rows?: number, longest?: number, placeholder?: string }} [shape]
 */
export function textField(label, value = "", commit, { rows = 1, longest = 200, placeholder = "" } = {}) {
  const binding = bound({ value, commit, isLive: true });
  const box =
    rows > 1
      ? html`<textarea
          aria-label=${label}
          rows=${rows}
          maxlength=${longest}
          placeholder=${placeholder}
          ${binding}
        ></textarea>`
      : html`<input
          class="text"
          aria-label=${label}
          maxlength=${longest}
          placeholder=${placeholder}
          ${binding}
        />`;
  return html`<label class="field"><span>${label}</span>${box}</label>`;
}

/**
 * A button that picks files.
 * @param {string} label
 * @param {(files: File[]) => unknown} onPick
 * @param {{ accept?: string, multiple?: boolean, isFolder?: boolean }} [kinds]
 */
export function filePicker(
  label,
  onPick,
  { accept = "image/*,.tif,.tiff", multiple = false, isFolder = false } = {},
) {
  const pick = (/** @type {Event} */ { target }) => {
    const input = /** @type {HTMLInputElement} */ (target);
    const files = [...(input.files ?? [])];
    // The same file may then be picked again.
    input.value = "";
    if (files.length > 0) onPick(files);
  };
  return html`<label class="button"
    >${label}<input
      class="unseen"
      type="file"
      accept=${accept}
      ?multiple=${multiple}
      ?webkitdirectory=${isFolder}
      @change=${pick}
  /></label>`;
}

/**
 * A canvas that shows one picture.
 * @param {import("#wasm").Picture} picture
 * @param {string} description
 */
export function pictureCanvas(picture, description) {
  return html`<canvas
    class="square"
    role="img"
    aria-label=${description}
    ${drawing([picture], (context, width, height) => drawPicture(context, picture, width, height))}
  ></canvas>`;
}

/**
 * A table that scrolls by itself where it is too wide.
 * @param {string} name
 * @param {unknown[]} header
 * @param {unknown[][]} rows The first cell of each names it.
 */
export function table(name, header, rows) {
  return html`<div class="scroller" tabindex="0" role="group" aria-label=${name}>
    <table>
      <thead>
        <tr>
          ${header.map((cell) => html`<th scope="col">${cell}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          ([first, ...rest]) =>
            html`<tr>
              <th scope="row">${first}</th>
              ${rest.map((cell) => html`<td>${cell}</td>`)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
}

/** @param {string | undefined} text */
export function alert(text) {
  return text ? html`<p class="error" role="alert">${text}</p>` : nothing;
}

/**
 * The options of a list, under the headings of their groups.
 * @template Member
 * @param {Member[]} members
 * @param {(member: Member) => string} groupOf
 * @param {(member: Member) => string[]} optionOf
 */
export function grouped(members, groupOf, optionOf) {
  const groups = Array.from(groupBy(members, groupOf), ([name, within]) => [name, within.map(optionOf)]);
  return { grouped: Object.fromEntries(groups) };
}
