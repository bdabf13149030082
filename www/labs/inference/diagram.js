// A tiny field as a diagram, with each pixel's numbers and each message, and one message worked out by hand.

import { html, nothing } from "lit";
import { UNLABELLED } from "#limits";
import { scoreChart } from "../../ui/views/curves.js";
import { table } from "../../ui/views/parts.js";
import { chip } from "../crf/tiles.js";

/** @import { Race } from "../../ui/app.js" */
/** @import { DiagramNumbers, InferenceScene, InferenceView, WorkedMessage } from "#wasm" */

const FREE = UNLABELLED;
const SHADES = ["dark", "light"];
/** A belief is marked as wrong when it is further than this from the truth, so that two decimals show it. */
const VISIBLE_ERROR = 0.01;

const nameOf = (/** @type {number} */ pixel) => String.fromCharCode(65 + pixel);
const decimal = (/** @type {number} */ value, digits = 2) => value.toFixed(digits);

/**
 * The chosen racer's answer, and the message that is worked out.
 * @param {Race} race
 */
function shown({ frame, racer, view }) {
  const { beliefs, messages } = /** @type {InferenceView} */ (frame.view).answers[racer];
  const chosen = messages.find(({ from, to }) => `${from} ${to}` === view.message) ?? messages.at(0);
  return { beliefs, messages, chosen };
}

/**
 * @param {Race} race
 * @param {DiagramNumbers} numbers
 */
export function diagram(race, { evidence, exact }) {
  const { app, setup } = race;
  const { beliefs, messages, chosen } = shown(race);
  const { fixed, colours, observed } = /** @type {InferenceScene} */ (setup.scene).image;
  const { width, height } = observed;
  /** Pixels stand in the odd rows and columns, and an edge midway between its two. @param {number[]} ends */
  const place = (...ends) => {
    const sum = (/** @type {(pixel: number) => number} */ of) => 1 + of(ends[0]) + of(ends.at(-1) ?? 0);
    return `--column: ${sum((pixel) => pixel % width)}; --row: ${sum((pixel) => Math.floor(pixel / width))}`;
  };
  const bar = (/** @type {string} */ name, /** @type {number[]} */ [dark], className = "") =>
    html`<p class=${className}><span>${name}</span>${decimal(dark)}</p>
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
        <path d="M0 0h1v1H0z" fill="rgb(${colours[1]})" />
        <path d="M0 0h${dark}v1H0z" fill="rgb(${colours[0]})" />
      </svg>`;
  const node = (/** @type {number[]} */ belief, /** @type {number} */ pixel) => {
    const label = fixed[pixel];
    const isWrong = Math.abs(belief[0] - exact[pixel][0]) > VISIBLE_ERROR;
    const next = label === FREE ? 0 : label === 0 ? 1 : FREE;
    const state = label === FREE ? "free" : `fixed ${SHADES[label]}`;
    return html`<div class="node framed ${label === FREE ? "" : "fixed"}" .style=${place(pixel)}>
      <p>
        <b>${nameOf(pixel)}</b>${label === FREE ? nothing : html`<span>${chip(colours[label])} fixed</span>`}
      </p>
      <svg class="pixel" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
        <path d="M0 0h1v1H0z" fill="rgb(${colours[1]})" />
        <path d="M0 0h1v1H0z" fill="rgb(${colours[0]})" opacity=${belief[0]} />
      </svg>
      ${bar("own", evidence[pixel])}${bar("belief", belief, isWrong ? "belief wrong" : "belief")}${bar("exact", exact[pixel])}
      <button
        class="cover"
        aria-label="Pixel ${nameOf(pixel)}, ${state}. Press to ${next === FREE ? "free it" : `fix it ${SHADES[next]}`}."
        ?disabled=${!app.canSet("fixed")}
        @click=${() => app.set({ fixed: [...fixed].with(pixel, next) })}
      ></button>
    </div>`;
  };
  const arrow = (/** @type {WorkedMessage} */ message) => {
    const { from, to, now } = message;
    return html`<div class="message ${to > from ? "onward" : "back"}">
      <span>${decimal(now[0])}</span>
      <svg viewBox="-10 -10 20 20" aria-hidden="true">
        <path
          d="M-9 0H8M2-6l6 6l-6 6"
          fill="none"
          stroke=${race.theme.ink}
          stroke-width=${1 + 5 * Math.abs(now[0] - 0.5)}
        />
      </svg>
      <button
        class="cover"
        aria-label="Work out the message from ${nameOf(from)} to ${nameOf(to)}"
        aria-pressed=${message === chosen}
        @click=${() => app.choose({ panel: "byHand", view: { message: `${from} ${to}` } })}
      ></button>
    </div>`;
  };
  const edge = (/** @type {WorkedMessage} */ onward) => {
    const back = messages.filter(({ from, to }) => from === onward.to && to === onward.from);
    return html`<div
      class="edge ${onward.to - onward.from === width ? "upright" : ""}"
      .style=${place(onward.from, onward.to)}
    >
      ${[onward, ...back].map(arrow)}
    </div>`;
  };
  return html`<div
      class="diagram ${height === 1 ? "chain" : ""}"
      .style="--across: ${width}; --down: ${height}"
    >
      <div>${beliefs.map(node)}${messages.filter(({ from, to }) => from < to).map(edge)}</div>
    </div>
    <div class="row">
      <small>
        Each number is a probability of ${chip(colours[0])} dark, and not ${chip(colours[1])} light. A belief
        is
        <b class="wrong">underlined</b> while it differs from the exact one.
      </small>
    </div>`;
}

/**
 * The arithmetic of the chosen message's next value.
 * @param {Race} race
 */
export function byHand(race) {
  const { diagram: numbers } = /** @type {InferenceScene} */ (race.setup.scene);
  const { messages, chosen } = shown(race);
  if (!numbers || !chosen)
    return html`<p class="empty">Loopy BP's messages show here, on an image of up to 16 pixels.</p>`;
  const { from, to, product, sums, next } = chosen;
  const row = (/** @type {unknown} */ name, /** @type {number[]} */ values) => [
    name,
    ...values.map((value) => decimal(value, 3)),
  ];
  const incoming = messages.filter((message) => message.to === from && message.from !== to);
  const rows = [
    row(`${nameOf(from)}'s own evidence`, numbers.evidence[from]),
    ...incoming.map((message) => row(`× the message from ${nameOf(message.from)}`, message.now)),
    row("= product", product),
    row(`${decimal(numbers.agreement)} × same label + other label`, sums),
    row(html`<b>Rescaled: next message</b>`, next),
  ];
  const title = `From ${nameOf(from)} to ${nameOf(to)}`;
  return html`${table(title, [html`<b>${title}</b>`, ...SHADES], rows)}${scoreChart(race, race.setup.primaryScore)}`;
}
