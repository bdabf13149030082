// Inside one step: the formula with this step's numbers in it, as the engine reports them.

import { html, nothing } from "lit";
import { drawLine, drawing } from "../draw/canvas.js";
import { number } from "../words.js";
import { options, pictureCanvas, table, withValue } from "./parts.js";

/** @import { StepReport } from "../../api/types.js" */

const SCALED = "All but the shifts are scaled so that one unit moves the image about a pixel.";

/** @param {number | undefined} value */
const digits = (value) =>
  value === undefined ? "–" : String(Number(value.toPrecision(6))).replaceAll("-", "−");

/**
 * One line of a formula, in symbols and then in numbers.
 * @param {string} line
 * @param {StepReport} step
 * @param {number} parameter
 */
function formulaLine(line, { before, after }, parameter) {
  const valueOf = (/** @type {string} */ symbol, /** @type {string} */ prime) => {
    const values = (prime ? after : before).find((term) => term.symbol === symbol)?.values ?? [];
    return values[values.length === 1 ? 0 : parameter];
  };
  const TERM = /\{(.+?)('?)\}/g;
  const [result, expression] = line.split(" = ");
  const inNumbers = (/** @type {string} */ text, isBracketed = true) =>
    text.replace(TERM, (_, symbol, prime) =>
      isBracketed && valueOf(symbol, prime) < 0
        ? `(${digits(valueOf(symbol, prime))})`
        : digits(valueOf(symbol, prime)),
    );
  return html`<li>
    <span class="symbols">${line.replace(TERM, (_, symbol, prime) => symbol + (prime && "′"))}</span>
    <span>= ${inNumbers(expression)} = <b>${inNumbers(result, false)}</b></span>
  </li>`;
}

/**
 * The downhill directions of two gradients, and the move, as arrows in the plane of two parameters.
 * @param {[number[], string, number[]][]} arrows Each vector, its colour and its dash.
 * @param {number[]} axes
 * @param {string} grid
 * @returns {import("../draw/canvas.js").Draw}
 */
const drawArrows = (arrows, axes, grid) => (context, width, height) => {
  const [x, y] = [width / 2, height / 2];
  drawLine(
    context,
    [
      [0, y],
      [width, y],
    ],
    { colour: grid },
    1,
  );
  drawLine(
    context,
    [
      [x, 0],
      [x, height],
    ],
    { colour: grid },
    1,
  );
  const planar = arrows.map(([vector]) => axes.map((axis) => vector[axis]));
  const scale = (0.9 * x) / Math.max(...planar.map((vector) => Math.hypot(...vector)), 1e-300);
  arrows.forEach(([, colour, dash], index) => {
    const [across, up] = planar[index].map((part) => -part * scale);
    const [tip, angle] = [/** @type {[number, number]} */ ([x + across, y - up]), Math.atan2(-up, across)];
    const barb = (/** @type {number} */ turn) =>
      /** @type {[number, number]} */ ([
        tip[0] - 8 * Math.cos(angle + turn),
        tip[1] - 8 * Math.sin(angle + turn),
      ]);
    drawLine(context, [[x, y], tip], { colour, dash }, 2);
    drawLine(context, [barb(-0.5), tip, barb(0.5)], { colour }, 2);
  });
};

/** @param {import("../app.js").Race} race */
export function stepPanel({ app, player, setup, frame, labels, theme }) {
  const { racer } = player.view;
  const { params } = setup.about;
  const parameter = Math.min(app.choices.parameter, params.length - 1);
  const { step } = frame;
  const pickers = html`<div class="row">
    <select aria-label="Racer" @change=${withValue((racer) => player.show({ racer: Number(racer) }))}>
      ${options([...labels.entries()], racer)}
    </select>
    <label class="inline"
      >for
      <select
        aria-label="Formula for"
        @change=${withValue((index) => app.choose({ parameter: Number(index) }))}
      >
        ${options([...params.entries()], parameter)}
      </select></label
    >
    <small
      >${step ? `Iteration ${number(step.iteration)}, about to be made. ′ marks a value after it.` : ""}</small
    >
  </div>`;
  if (!step)
    return html`${pickers}
      <p class="empty">
        ${
          frame.runs[racer].status === "running"
            ? ""
            : "This racer has stopped. Rewind to look inside its last steps."
        }
      </p>`;

  const vector = (/** @type {string} */ symbol) =>
    step.before.find((term) => term.symbol === symbol)?.values ?? [];
  const isOwn = (/** @type {import("../../api/types.js").Term} */ { symbol, values }) =>
    values.length === params.length && !"xpg".includes(symbol);
  const looksAhead = vector("p").some((at, index) => at !== vector("x")[index]);
  const rows = /** @type {[string, (number | null)[] | null][]} */ ([
    ["x, parameters", vector("x")],
    ["p, point asked about", looksAhead ? vector("p") : null],
    ["g, this sample's gradient", vector("g")],
    ["full gradient", step.fullGradient],
    ...step.after.filter(isOwn).map(({ symbol, name, values }) => [`${symbol}′, ${name}`, values]),
    ["move, x′ − x", step.change],
    ["effective step, −move / g", step.effectiveStep],
  ]).flatMap(([name, values]) => (values ? [[name, ...values.map(number)]] : []));
  const axes = [parameter, (parameter + 1) % params.length].sort((a, b) => a - b);
  /** @type {[number[], string, number[]][]} */
  const arrows = [
    [vector("g"), theme.accent, []],
    [step.fullGradient ?? vector("g"), theme.ink, [4, 3]],
  ];
  const drawn = frame.view && "drawn" in frame.view ? frame.view.drawn : [];
  const constants = [...step.before.filter(({ values }) => values.length === 1)].map(
    ({ symbol, name }) => `${symbol}: ${name}`,
  );
  return html`${pickers}
    <div class="inside">
      ${
        step.skipped
          ? html`<p class="empty">
              This sample gives no gradient: it misses the overlap, or is flat. The step is skipped.
            </p>`
          : html`<ol class="formula">
              ${step.formula.map((line) => formulaLine(line, step, parameter))}
            </ol>`
      }
      <figure>
        <canvas
          class="square"
          role="img"
          aria-label="The sample's gradient beside the full one. The table gives both."
          ${drawing([step, theme, parameter], drawArrows(arrows, axes, theme.line))}
        ></canvas>
        <small
          >Downhill in ${params[axes[0]]} and ${params[axes[1]]}: by this sample (solid) and in full
          (dashed)</small
        >
      </figure>
    </div>
    ${
      drawn.length > 0
        ? html`<div class="row">
            <div class="inputs">
              ${drawn.map(
                (picture, index) =>
                  html`<span>${pictureCanvas(picture, `Image ${step.items[index] + 1}`)}</span>`,
              )}
            </div>
            <small
              >This step draws
              ${step.items.length === 1 ? `image ${step.items[0] + 1}` : `${step.items.length} images`}.</small
            >
          </div>`
        : nothing
    }
    ${table("This step's numbers", ["Term", ...params], rows)}
    <small>${constants.join("; ")}. ${setup.full.problem.kind === "registration" ? SCALED : ""}</small>`;
}
