import { bindings } from "./init.js";

/** A seed that nobody can know beforehand. */
export const secretSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];

/**
 * Whether an update rule follows a reference on hidden problems. Equivalent textbook forms pass. The code runs on this
 * thread, with all its rights, so code that you do not trust belongs in the page's checker.
 * @param {string} code That of a custom rule.
 * @param {import("#config").Optimizer} reference A racer's settings.
 * @param {{ seed?: number }} [options] Without a seed, the problems are new each time.
 * @returns {import("#wasm").Check} A wrong rule also has a `departure`, with both paths.
 */
export function checkRule(code, reference, { seed = secretSeed() } = {}) {
  const engine = bindings();
  const test = engine.ruleTest(reference, seed);
  const expected = engine.rulePaths(test, reference);
  try {
    return engine.comparePaths(expected, pathsOfCode(test, code));
  } catch (error) {
    return { correct: false, message: /** @type {Error} */ (error).message };
  }
}

/**
 * What some code does on the hidden problems. Throws if it cannot be compiled.
 * @internal
 * @param {import("#wasm").RuleTest} test
 * @param {string} code
 */
export function pathsOfCode(test, code) {
  try {
    return bindings().rulePaths(test, { kind: "custom", code });
  } catch (cause) {
    throw new Error(/** @type {Error} */ (cause).message.replace(/^optimizers\[0\]\.code/, "The code"), {
      cause,
    });
  }
}
