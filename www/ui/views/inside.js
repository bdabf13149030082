// Inside one step: the rule, typeset with this step's numbers in it, as the engine reports them.

import { html, nothing } from "lit";
import { arrow } from "../draw/marks.js";
import { plot } from "../draw/plot.js";
import { formula } from "../markdown.js";
import { number } from "../words.js";
import { inline, racerSelect, select, table } from "./parts.js";

/** @import { StepReport, Term } from "../../api/types.js" */
/** @import { Race } from "../app.js" */

const TERM = /\{(.+?)('?)\}/g;
/** The textbooks' letters for what a rule's formula calls x and λ. @type {Record<string, string>} */
const LETTERS = { x: "θ", λ: "η" };

/** @param {string} symbol */
function symbolInTex(symbol) {
  const [first, ...rest] = symbol;
  return /^[a-z]{2,}$/i.test(symbol) ? `\\mathrm{${symbol}}` : (LETTERS[first] ?? first) + rest.join("");
}

/** @param {number | undefined} value */
const numberInTex = (value) =>
  value === undefined
    ? "?"
    : String(Number(value.toPrecision(6)))
        .replace(/e\+?(.*)/, " \\times 10^{$1}")
        .replace("Infinity", "\\infty");

/**
 * A part of a rule's formula in TeX.
 * @param {string} text
 * @param {(symbol: string, isAfter: boolean) => string} write Gives the TeX of a term.
 */
function inTex(text, write) {
  // Terms are set aside first, so that the braces of the TeX are not taken for theirs.
  /** @type {string[]} */
  const terms = [];
  return text
    .replace(TERM, (_, symbol, prime) => `#${terms.push(write(symbol, prime !== "")) - 1}`)
    .replace(/[a-z]{2,}/gi, "\\operatorname{$&}")
    .replaceAll("·", "\\cdot")
    .replace(/√\(([^()]*)\)/g, "\\sqrt{$1}")
    .replace(/#(\d+)/g, (_, index) => `{${terms[index]}}`);
}

/** The rule's lines, and one more if the race then projects its result. @param {StepReport} step */
const linesOf = ({ formula, unprojected }) =>
  unprojected
    ? [...formula.map((line) => line.replace("{x'} =", "{z'} =")), "{x'} = project({z'})"]
    : formula;

/** @type {(step: StepReport) => StepReport} */
const withProjection = (step) => ({
  ...step,
  formula: linesOf(step),
  after: [...step.after, { symbol: "z", name: "", values: step.unprojected ?? [] }],
});

/**
 * One line of a formula, in symbols and then in numbers.
 * @param {string} line
 * @param {StepReport} step
 * @param {number} parameter
 */
function formulaLine(line, { before, after, formula: lines }, parameter) {
  const valueOf = (/** @type {string} */ symbol, /** @type {boolean} */ isAfter) => {
    const values = (isAfter ? after : before).find((term) => term.symbol === symbol)?.values ?? [];
    return numberInTex(values[values.length === 1 ? 0 : parameter]);
  };
  // What changes from step to step carries the step's number, as in the lessons.
  const timed = (/** @type {string} */ symbol, /** @type {boolean} */ isAfter) => {
    const changes = symbol === "g" || lines.some((line) => line.startsWith(`{${symbol}'}`));
    return changes ? `{${symbolInTex(symbol)}}_{${isAfter ? "t+1" : "t"}}` : symbolInTex(symbol);
  };
  const bracketed = (/** @type {string} */ value) => (/^-|times/.test(value) ? `(${value})` : value);
  const [result, expression] = line.split(" = ");
  return html`<li>
    <span class="symbols">${formula(inTex(line, timed))}</span>
    <span class="scroller" tabindex="0"
      >${formula(`= ${inTex(expression, (...term) => bracketed(valueOf(...term)))} =`)}
      <b>${formula(inTex(result, valueOf))}</b></span
    >
  </li>`;
}

/**
 * The way downhill by this sample's gradient and by the full one, in the plane of two parameters.
 * @param {Race} race
 * @param {number[][]} gradients
 * @param {number[]} axes
 */
function directions({ setup, frame, theme }, gradients, axes) {
  const planar = gradients.map((gradient) => axes.map((axis) => -gradient[axis]));
  const reach = 1.5 * Math.max(...planar.flat().map(Math.abs)) || 1;
  const [x, y] = axes.map((axis) => ({
    range: /** @type {[number, number]} */ ([-reach, reach]),
    label: setup.about.params[setup.shownParams[axis]],
    format: () => "",
  }));
  const looks = [
    { name: "sample", colour: theme.danger },
    { name: "full", colour: theme.ink, isDashed: true },
  ];
  const over = (/** @type {import("../draw/plot.js").Area} */ area) =>
    planar.map(([across, up], index) =>
      arrow([area.x(0), area.y(0)], [area.x(across), area.y(up)], looks[index], theme),
    );
  return html`<figure class="chart">
    <figcaption>The way downhill</figcaption>
    ${plot("This sample's gradient beside the full one. The table gives both.", [frame, theme, ...axes], () => ({ theme, x, y, isMap: true, draw: () => [], over }))}
  </figure>`;
}

/** @param {Race} race */
export function inside(race) {
  const { app, setup, frame, labels, racer } = race;
  const names = setup.shownParams.map((index) => setup.about.params[index]);
  const { step } = frame;
  const parameter = Math.min(app.choices.parameter, names.length - 1);
  const pickers = html`<div class="row">
    ${racerSelect(race, "Racer")}
    ${inline(
      "for",
      select("Formula for", [...names.entries()], parameter, (index) =>
        app.choose({ parameter: Number(index) }),
      ),
    )}
    <small
      >${step ? `${labels[racer]} has made t = ${number(step.iteration - 1)} steps. This is its next.` : ""}</small
    >
  </div>`;
  const stopped =
    frame.runs[racer].status === "running"
      ? ""
      : "This racer has stopped. Rewind to look inside its last steps.";
  if (!step)
    return html`${pickers}
      <p class="empty">${stopped}</p>`;

  const vector = (/** @type {string} */ symbol) =>
    step.before.find((term) => term.symbol === symbol)?.values ?? [];
  const named = (/** @type {string} */ tex, /** @type {string} */ name) => html`${formula(tex)}, ${name}`;
  const isState = (/** @type {Term} */ { symbol, values }) =>
    values.length === names.length && symbol !== "x";
  const looksAhead = vector("p").some((at, index) => at !== vector("x")[index]);
  const rows = /** @type {[unknown, (number | null)[] | null][]} */ ([
    [named("θ_t", "parameters"), vector("x")],
    [named("p", "point asked about"), looksAhead ? vector("p") : null],
    [named("g_t", "this sample's gradient"), vector("g")],
    ["full gradient", step.fullGradient],
    ...step.after
      .filter(isState)
      .map(({ symbol, name, values }) => [named(`{${symbolInTex(symbol)}}_{t+1}`, name), values]),
    ["after the step, before the projection", step.unprojected],
    [named("θ_{t+1} - θ_t", "the move"), step.change],
    ["effective step: −move / gradient", step.effectiveStep],
  ]).flatMap(([name, values]) => (values ? [[name, ...values.map(number)]] : []));
  const [gap, mu] = ["gap", "μ"].map(
    (symbol) => step.after.find((term) => term.symbol === symbol)?.values[0],
  );
  const axes = [parameter, (parameter + 1) % names.length].sort((a, b) => a - b);
  const constants = step.before.filter(
    ({ symbol, values }) => values.length === 1 && !"xpg".includes(symbol),
  );
  return html`${pickers}
    <div class="inside">
      ${
        step.skipped
          ? html`<p class="empty">This sample gives no gradient, so the step is skipped.</p>`
          : html`<ol class="formula">
              ${linesOf(step).map((line) => formulaLine(line, withProjection(step), parameter))}
            </ol>`
      }
      ${names.length > 1 && !step.skipped ? directions(race, [vector("g"), ...(step.fullGradient ? [step.fullGradient] : [])], axes) : nothing}
    </div>
    ${table("This step's numbers", ["Term", ...names], rows)}
    <small>${constants.map(({ symbol, name }) => html`${formula(symbolInTex(symbol))}: ${name}. `)}</small>
    ${gap === undefined ? nothing : html`<p>The Frank-Wolfe gap here is ${number(gap)}.</p>`}${mu ? html`<p>The barrier now has the weight μ = ${number(mu)}.</p>` : nothing}${app.lab?.inside?.(race)}`;
}
