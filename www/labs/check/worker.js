// The steps of checking code. A grader has three of these workers: one runs the instructor's code, one a student's, and
// one only compares what they gave.

import { MOST_ZIP_BYTES } from "#limits";
import { compileRule, withLine } from "../../../src/wasm/custom.js";
import { pathsOfCode } from "../../api/coursework.js";
import { bindings, compiled } from "../../api/init.js";
import { createRace } from "../../api/race.js";

/** @import { Part } from "../../formats/assignment.js" */
/** @import { RuleTest } from "#wasm" */

/** The size of each hidden case, for values and for samples. */
const SIZES = { values: [1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6], samples: [1, 2, 4] };
/** This many draws show a difference of 3% in any share of them. */
const DRAWS = 20_000;
/** How far a number may be off by default, as a share of the largest in its result. Differences give fewer digits. */
const TOLERANCES = { values: 1e-6, gradient: 1e-5, samples: 0 };
/** A student's function drives its race for this many iterations by default. */
const USUAL_LENGTH = 100;

/**
 * Does some work with seeded random numbers. What it throws is given its line.
 * @template Result
 * @param {number[]} seed A seed, and the number of its stream.
 * @param {(random: () => number) => Result} work
 */
function withRandom([seed, stream], work) {
  const numbers = new (bindings().RandomNumbers)(seed, stream);
  try {
    return work(() => numbers.draw());
  } catch (thrown) {
    throw withLine(thrown);
  } finally {
    numbers.free();
  }
}

export class Service {
  /** @type {typeof compiled} */
  start(code) {
    return compiled(code);
  }

  free() {}

  /** The problems for a rule, and the reference's paths on them. @type {(reference: object, seed: number) => { test: RuleTest, expected: unknown }} */
  ruleCases(reference, seed) {
    const test = bindings().ruleTest(reference, seed);
    const expected = bindings().rulePaths(test, reference);
    const error = expected.find((path) => path.error)?.error;
    if (error) throw new Error(error);
    return { test, expected };
  }

  /** @type {typeof pathsOfCode} */
  rulePaths(test, code) {
    return pathsOfCode(test, code);
  }

  /** @type {(expected: unknown, given: unknown) => import("#wasm").Check} */
  comparePaths(expected, given) {
    return bindings().comparePaths(expected, given);
  }

  /**
   * The arguments of each call of a function, and what it should give.
   * @param {Part} part
   * @param {number} seed
   * @param {number[]} [sizes]
   */
  functionCases(part, seed, sizes = SIZES[part.check === "samples" ? "samples" : "values"]) {
    const inputs = compileRule(part.inputs ?? "", "inputs");
    const calls = withRandom([seed, 0], (random) => sizes.map((size) => inputs(random, size)));
    if (!calls.every(Array.isArray)) throw new Error("inputs must return a list of arguments");
    if (part.check !== "gradient")
      return { calls, expected: this.results(part, part.solution, calls, [seed, 1]) };
    const value = compileRule(part.inputs ?? "", "value");
    const slopes = (/** @type {unknown[]} */ [point, ...rest]) =>
      bindings().numericGradient(point, (/** @type {unknown} */ moved) =>
        value(moved, ...structuredClone(rest)),
      );
    return { calls, expected: calls.map(slopes) };
  }

  /**
   * What some code gives in each call. A sampler is given `random` after its inputs, and gives many draws.
   * @param {Pick<Part, "name" | "check">} part
   * @param {string} code
   * @param {unknown[][]} calls
   * @param {number[]} seed
   * @returns {any[]}
   */
  results({ name, check }, code, calls, seed) {
    const work = compileRule(code, name);
    return withRandom(seed, (random) =>
      structuredClone(calls).map((call) =>
        check === "samples"
          ? Array.from({ length: DRAWS }, () => structuredClone(work(...call, random)))
          : structuredClone(work(...call)),
      ),
    );
  }

  /** @type {(part: Part, cases: { calls: unknown[], expected: unknown[] }, given: any) => import("#wasm").Check} */
  compareResults({ name = "", check = "values", tolerance = TOLERANCES[check] }, { calls, expected }, given) {
    return check === "samples"
      ? bindings().compareSamples(name, calls, expected, given)
      : bindings().compareValues(name, calls, expected, given, tolerance);
  }

  /**
   * The curves of a race that a student's function drives. One that gives only a value is differenced.
   * @param {Part} part
   * @param {string} code
   */
  race({ name, race }, code) {
    const { objective, start = [], optimizers = [], length = USUAL_LENGTH } = race ?? {};
    const at = objective ? compileRule(`${code}\n;${objective}`, "objective") : compileRule(code, name);
    const evaluate = (/** @type {number[]} */ x) => {
      const result = at([...x]);
      return typeof result === "number"
        ? { value: result, gradient: bindings().numericGradient(x, at) }
        : result;
    };
    const driven = createRace(
      /** @type {any} */ ({ seed: 1, problem: { kind: "function", start, evaluate }, optimizers }),
    );
    try {
      driven.step(length);
      return driven.trace().map(({ iteration, value }, racer) => ({
        label: driven.config.optimizers[racer].label ?? "",
        x: iteration,
        y: value,
      }));
    } finally {
      driven.free();
    }
  }

  /** The value of a number as a person writes it, such as `2/3` or `1e-3`. @param {string} text */
  number(text) {
    return bindings().constantValue(text);
  }

  /** The files of a ZIP file, named by their paths. Only those that can be hand-ins are unpacked. @param {File} file */
  async unzip(file) {
    const bytes = new Uint8Array(await file.slice(0, MOST_ZIP_BYTES + 1).arrayBuffer());
    return bindings().unzip(bytes, [".json", ".txt", ".md"]);
  }

  /** @type {(paths: string[], texts: string[]) => Uint8Array<ArrayBuffer>} */
  zip(paths, texts) {
    return bindings().zip(paths, texts);
  }
}
