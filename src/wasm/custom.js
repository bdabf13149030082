// Compiles and runs a student's update rule, and finds the line of whatever goes wrong in it.

/** An indirect eval runs in the global scope, so the code sees nothing of this file. */
const evaluate = globalThis.eval;
const NAME = "my-rule.js";

/** @param {string} code */
function syntaxErrorOf(code) {
  try {
    evaluate(`"use strict"; throw null; ${code}`);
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
function withLine(thrown) {
  if (!(thrown instanceof Error)) return new Error(String(thrown));
  const line = thrown.stack?.split(`${NAME}:`)[1];
  return line ? new Error(`line ${parseInt(line)}: ${thrown.message}`) : thrown;
}

/**
 * @param {string} code
 * @returns {Function} the `step` that it defines
 */
export function compileRule(code) {
  const mistake = syntaxErrorOf(code);
  if (mistake) throw new Error(`line ${lineOfSyntaxError(code, mistake)}: ${mistake}`);
  let step;
  try {
    step = evaluate(`"use strict"; ${code}\n;typeof step === "function" && step\n//# sourceURL=${NAME}`);
  } catch (thrown) {
    throw withLine(thrown);
  }
  if (!step) throw new Error("it must define a function named step");
  return step;
}

/**
 * Makes one step on a copy of the state, so that a rule which changes its state in place still rewinds.
 * @param {Function} step
 * @param {Float64Array} x
 * @param {Float64Array} gradient
 * @param {unknown} state
 * @param {number} t
 * @param {number} stepSize
 * @param {() => number} random
 */
export function runRule(step, x, gradient, state, t, stepSize, random) {
  const count = x.length;
  let result;
  try {
    result = step({ x: [...x], gradient: [...gradient], state: structuredClone(state), t, stepSize, random });
  } catch (thrown) {
    throw withLine(thrown);
  }
  const next = Array.from(result?.x?.length === count ? result.x : []);
  if (next.length !== count || next.some((value) => typeof value !== "number")) {
    throw new Error(`step must return { x, state }, where x is a list of ${count} numbers`);
  }
  return { x: next, state: result.state };
}
