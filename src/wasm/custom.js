// Compiles and runs a student's update rule, sampler or decoder, and finds the line of whatever goes wrong in it.

/** @typedef {{ value: number | null, gradient: Float64Array }} Answer */

/** An indirect eval runs in the global scope, so the code sees nothing of this file. */
const runGlobally = globalThis.eval;
const NAME = "my-rule.js";
/** A line search that never ends is stopped after this many evaluations. */
const MOST_CALLS = 10_000;

/** @param {string} code */
function syntaxErrorOf(code) {
  try {
    runGlobally(`"use strict"; throw null; ${code}`);
  } catch (error) {
    return error instanceof SyntaxError ? error.message : undefined;
  }
}

/**
 * Engines give no line for a syntax error. It is the first from which every longer part of the code has it.
 * @param {string} code
 * @param {string} message
 */
function lineOfSyntaxError(code, message) {
  const lines = code.trimEnd().split("\n");
  let line = lines.length;
  while (line > 1 && syntaxErrorOf(lines.slice(0, line - 1).join("\n")) === message) line--;
  return line;
}

/** @param {unknown} thrown */
export function withLine(thrown) {
  if (!(thrown instanceof Error)) return new Error(String(thrown));
  const line = thrown.stack?.split(`${NAME}:`)[1];
  return line ? new Error(`line ${parseInt(line)}: ${thrown.message}`) : thrown;
}

/**
 * @param {string} code
 * @param {string} [name] It must be an identifier.
 * @returns {Function} the function of that name that it defines
 */
export function compileRule(code, name = "step") {
  const mistake = syntaxErrorOf(code);
  if (mistake) throw new Error(`line ${lineOfSyntaxError(code, mistake)}: ${mistake}`);
  let step;
  try {
    step = runGlobally(
      `"use strict"; ${code}\n;typeof ${name} === "function" && ${name}\n//# sourceURL=${NAME}`,
    );
  } catch (thrown) {
    throw withLine(thrown);
  }
  if (!step) throw new Error(`it must define a function named ${name}`);
  return step;
}

/**
 * Makes one step on a copy of the state, so that a rule which changes its state in place still rewinds.
 * @param {Function} step
 * @param {Float64Array} x
 * @param {Answer} here
 * @param {unknown} state
 * @param {number} t
 * @param {number} stepSize
 * @param {() => number} random
 * @param {(point: Float64Array) => Answer | null} answerAt
 */
export function runRule(step, x, here, state, t, stepSize, random, answerAt) {
  const [start, gradient] = [[...x], [...here.gradient]];
  const isPoint = (/** @type {any} */ list) =>
    list?.length === start.length && Array.from(list).every((value) => typeof value === "number");
  let calls = 0;
  const evaluate = (/** @type {number[]} */ point) => {
    if (!isPoint(point)) throw new Error(`evaluate takes a list of ${start.length} numbers`);
    if (++calls > MOST_CALLS) throw new Error(`one step may call evaluate at most ${MOST_CALLS} times`);
    const answer = answerAt(Float64Array.from(point));
    // An infinite value makes any line search back out of where the objective is not defined.
    if (!answer || Number.isNaN(answer.value)) return { value: Infinity, gradient: start.map(() => NaN) };
    return { value: answer.value, gradient: [...answer.gradient] };
  };
  let result;
  try {
    const { value } = here;
    result = step({
      x: start,
      value,
      gradient,
      state: structuredClone(state),
      t,
      stepSize,
      random,
      evaluate,
    });
  } catch (thrown) {
    throw withLine(thrown);
  }
  if (!isPoint(result?.x))
    throw new Error(`step must return { x, state }, where x is a list of ${start.length} numbers`);
  const next = Array.from(result.x);
  const bad = next.findIndex(Number.isNaN);
  // If the gradient was not finite, the racer has blown up and its code is not at fault.
  if (bad >= 0 && here.gradient.every(Number.isFinite))
    throw new Error(`step returned NaN in x[${bad}]. Look for a misspelt name, a missing state or 0 / 0.`);
  return { x: next, state: result.state };
}

/**
 * Makes one sweep of a sampler or a decoder, on a copy of its state. The engine's functions give a text to refuse.
 * @param {Function} step
 * @param {Uint32Array} states
 * @param {Uint32Array} sizes
 * @param {unknown} state
 * @param {number} t
 * @param {() => number} random
 * @param {(node: unknown, states: unknown[]) => Float64Array | string} scoresAt
 * @param {(states: unknown[]) => number | string} scoreAt
 */
export function runMethod(step, states, sizes, state, t, random, scoresAt, scoreAt) {
  /** @type {<T>(name: string, given: unknown, ask: (states: unknown[]) => T | string) => T} */
  const checked = (name, given, ask) => {
    const answer = Array.isArray(given) ? ask(given) : "it needs a list of all the states";
    if (typeof answer === "string") throw new Error(`${name}: ${answer}`);
    return answer;
  };
  let result;
  try {
    result = step({
      states: [...states],
      sizes: [...sizes],
      state: structuredClone(state),
      t,
      random,
      scoresOf: (/** @type {unknown} */ node, /** @type {unknown} */ given) => [
        ...checked("scoresOf", given, (list) => scoresAt(node, list)),
      ],
      score: (/** @type {unknown} */ given) => checked("score", given, scoreAt),
    });
  } catch (thrown) {
    throw withLine(thrown);
  }
  const next = Array.from(result?.states ?? []);
  if (!next.length || !next.every((value) => typeof value === "number"))
    throw new Error("step must return { states, state }, where states is a list of numbers");
  return { states: next, state: result.state };
}
