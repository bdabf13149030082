export type Answer = {
    value: number | null;
    gradient: Float64Array;
};
/** @param {unknown} thrown */
export declare function withLine(thrown: unknown): Error;
/**
 * @param {string} code
 * @param {string} [name] It must be an identifier.
 * @returns {Function} the function of that name that it defines
 */
export declare function compileRule(code: string, name?: string): Function;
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
export declare function runRule(step: Function, x: Float64Array, here: Answer, state: unknown, t: number, stepSize: number, random: () => number, answerAt: (point: Float64Array) => Answer | null): {
    x: any[];
    state: any;
};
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
export declare function runMethod(step: Function, states: Uint32Array, sizes: Uint32Array, state: unknown, t: number, random: () => number, scoresAt: (node: unknown, states: unknown[]) => Float64Array | string, scoreAt: (states: unknown[]) => number | string): {
    states: number[];
    state: any;
};
