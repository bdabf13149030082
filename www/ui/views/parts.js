// Small pieces that many views use.

import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import { drawPicture, drawing } from "../draw/canvas.js";

const ICONS = {
  play: "M5 3l11 7l-11 7z",
  pause: "M5 3h3.5v14H5zM11.5 3H15v14h-3.5z",
  step: "M4 4l9 6l-9 6zM14 4h2.5v12H14z",
  reset: "M3.5 4H6v12H3.5zM16 4l-9 6l9 6z",
  edit: "M3 14l8.5-8.5l3 3L6 17H3zM12.5 4.5l2-2l3 3l-2 2z",
  copy: "M3 3h10v2H5v8H3zM7 7h10v10H7zM9 9v6h6V9z",
  close: "M4 5.4L5.4 4L10 8.6L14.6 4L16 5.4L11.4 10l4.6 4.6l-1.4 1.4L10 11.4L5.4 16L4 14.6L8.6 10z",
};

/** Where each arrow key points on the screen. @type {Record<string, number[] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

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

/** @param {import("../draw/palette.js").Look} look */
export function swatch({ colour, dash, shape }) {
  return html`<svg class="swatch" viewBox="-18 -6 36 12" aria-hidden="true">
    <path d="M-18 0h36" stroke=${colour} stroke-width="2" stroke-dasharray=${dash.join(" ") || "none"} />
    <path d=${shape} fill=${colour} />
  </svg>`;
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
 * The options of a select.
 * @param {(string | number)[][]} all The key and the words of each.
 * @param {string | number | undefined} chosen
 */
export function options(all, chosen) {
  return all.map(
    ([key, label]) => html`<option value=${key} .selected=${live(key === chosen)}>${label}</option>`,
  );
}

/**
 * A listener that hands on the value of its control.
 * @param {(value: string, control: HTMLInputElement) => unknown} use
 */
export function withValue(use) {
  return (/** @type {Event} */ { target }) =>
    use(/** @type {HTMLInputElement} */ (target).value, /** @type {HTMLInputElement} */ (target));
}

/**
 * A button that picks files.
 * @param {string} label
 * @param {(files: File[]) => unknown} onPick
 * @param {{ accept?: string, multiple?: boolean }} [kinds]
 */
export function filePicker(label, onPick, { accept = "image/*,.tif,.tiff", multiple = false } = {}) {
  const pick = withValue((_, input) => {
    const files = [...(input.files ?? [])];
    // The same file may then be picked again.
    input.value = "";
    if (files.length > 0) onPick(files);
  });
  return html`<label class="button"
    >${label}<input class="unseen" type="file" accept=${accept} ?multiple=${multiple} @change=${pick}
  /></label>`;
}

/**
 * A canvas that shows one picture.
 * @param {import("../../engine/pictures.js").Picture} picture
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
