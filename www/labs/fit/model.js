// A racer's model in the table's own units: its equation, its weights, and what it predicts for a new row.

import { html, nothing } from "lit";
import { Job } from "../../ui/state/job.js";
import { alert, select, table, textField } from "../../ui/views/parts.js";
import { precise, readNumber } from "../../ui/words.js";

/** @import { FitInput, FitScene, FitView, Prediction } from "#wasm" */
/** @import { Race } from "../../ui/app.js" */

/** An equation with more terms than this would not fit its line. */
const MOST_TERMS = 12;
const PREDICTED_DIGITS = 6;

/**
 * A racer's weights with these indices, with the digits that it takes to use them.
 * @param {Race} race
 * @param {number} racer
 * @param {number[]} indices
 */
export function shownWeights({ frame }, racer, indices) {
  const { weights = [] } = frame.runs[racer];
  return indices.map((index) => precise(weights[index], /** @type {FitView} */ (frame.view).digits[racer]));
}

/**
 * The chosen racer's model, if it is a short weighted sum.
 * @param {Race} race
 */
export function equation(race) {
  const { setup, labels, racer } = race;
  const { terms: features, classes, target, hasMargin } = /** @type {FitScene} */ (setup.scene);
  const count = setup.about.params.length;
  if (count !== features.length + 1 || count > MOST_TERMS) return nothing;
  const terms = shownWeights(race, racer, [...setup.about.params.keys()]).map(
    (weight, at) =>
      `${weight.replace(/^−?/, (minus) => `${minus || "+"} `)}${at < features.length ? ` · ${features[at]}` : ""}`,
  );
  const left = classes.length > 0 ? `${hasMargin ? "score" : "log odds"} of ${classes[1]}` : target;
  return html`<small class="equation"
    >${labels[racer]}: ${left} = ${terms.join(" ").replace(/^\+ /, "")}</small
  >`;
}

/**
 * A step is made in the scaled parameters. This gives the weights that they stand for.
 * @param {Race} race
 */
export function unscaledWeights(race) {
  const { setup, racer } = race;
  const { about, shownParams } = setup;
  if (shownParams.every((index) => about.params[index] === about.weights[index])) return nothing;
  const row = ["In the table's units", ...shownWeights(race, racer, shownParams)];
  return table(
    "The weights before this step",
    ["Before this step", ...shownParams.map((index) => about.weights[index])],
    [row],
  );
}

/** What has been typed for each column, by its name. @extends {Map<string, string>} */
class NewRow extends Map {
  constructor() {
    super();
  }
}

/** @extends {Job<(Prediction | null)[]>} */
class Predictions extends Job {}

/**
 * A form for a new row, and what each racer now predicts for it.
 * @param {Race} race
 */
export function predictor({ app, setup, frame, labels }) {
  const { inputs, target, classes } = /** @type {FitScene} */ (setup.scene);
  const typed = app.part(NewRow);
  const textOf = (/** @type {FitInput} */ { name, categories, example }) => {
    const text = typed.get(name) ?? String(example);
    return categories.length === 0 || categories.includes(text) ? text : String(example);
  };
  const control = (/** @type {FitInput} */ input) => {
    const { name, categories } = input;
    const commit = (/** @type {string} */ text) => (typed.set(name, text), app.changed());
    const options = categories.map((category) => [category, category]);
    return categories.length > 0
      ? html`<label class="field"><span>${name}</span>${select(name, options, textOf(input), commit)}</label>`
      : textField(name, textOf(input), commit);
  };
  const row = inputs.map((input) =>
    input.categories.length > 0 ? textOf(input) : (readNumber(textOf(input)) ?? null),
  );
  const job = app.job(Predictions);
  const { error } = job.ensure([frame, JSON.stringify(row)], async () =>
    app.runner.call((session) => session.ask("fit", "predict", row)),
  );
  const cells = (/** @type {Prediction | null | undefined} */ prediction) => {
    const { value = "–", probabilities = {} } = prediction ?? {};
    const chances = classes.map((name) =>
      name in probabilities ? `${(100 * probabilities[name]).toFixed(1)}%` : "–",
    );
    return [typeof value === "number" ? precise(value, PREDICTED_DIGITS) : value, ...chances];
  };
  const answer = () =>
    table(
      "Predictions",
      ["Racer", target, ...classes.map((name) => `Chance of ${name}`)],
      labels.map((label, racer) => [label, ...cells(job.newest?.[racer])]),
    );
  const lacking = inputs[row.indexOf(null)];
  return html`<p>Give a new row in the table's own units. Each racer predicts it from where it stands now.</p>
    <div class="new-row">${inputs.map(control)}</div>
    <div role="status">
      ${lacking ? html`<p class="warning">Give a plain number for ${lacking.name}, such as 1500 or 1.5.</p>` : error ? alert(error) : answer()}
    </div>`;
}
