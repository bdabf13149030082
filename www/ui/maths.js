// TeX as MathML, with the macros and the equation numbers that a whole lesson shares.

// Temml's ready-made bundle would add its extension for chemistry, which is a sixth of its size.
import temml from "temml/temml.js";
import "temml/contrib/physics/physics.js";
import "temml/contrib/texvc/texvc.js";
import { offerScrolling } from "./host/scrolling.js";

/** @typedef {{ tex: string, isDisplay: boolean }} Formula */

/**
 * @typedef {object} Scope What the formulas of a lesson define.
 * @property {Record<string, unknown>} macros
 * @property {Map<string, string>} numbers The number or the tag of each labelled equation.
 */

/** No length in a formula is over this many em, or points, so that none can cover the page. */
const LONGEST_LENGTH = /** @type {[number, number]} */ ([20, 300]);

export const DEFINES = /\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|[gex]?def|let)(?![a-zA-Z])/;
export const LABEL = /\\label\s*\{([^}]*)\}/g;
export const REFERENCE = /\\(eq)?ref\s*\{([^}]*)\}/g;
const TAG = /\\tag\*?\s*\{([^}]*)\}/;

/**
 * Lets each definition replace any that there is. A lesson's macros are known before the formula that defines them is
 * set, and Temml has names of its own, such as `\R`, that LaTeX leaves free.
 * @param {string} tex
 */
const redefining = (tex) =>
  tex
    .replace(
      /\\DeclareMathOperator(\*?)\s*\{?(\\[a-zA-Z]+)\}?\s*\{([^}]*)\}/g,
      "\\def$2{\\operatorname$1{$3}}",
    )
    .replace(/\\(?:re)?newcommand\*?\s*(\{?\s*(\\[a-zA-Z]+))/g, "\\def$2{}\\renewcommand$1");

/**
 * Gives a tag to each line that has a label, and to each `equation`. No other line has a number.
 * @param {Formula[]} formulas
 * @param {Scope["numbers"]} [numbers] The tags are entered here, by label.
 * @returns {Formula[]}
 */
export function numbered(formulas, numbers = new Map()) {
  let count = 0;
  return formulas.map(({ tex, isDisplay }) => {
    if (!isDisplay) return { tex, isDisplay };
    const isEquation = tex.includes("\\begin{equation}");
    const bare = tex
      .replace(/\\(begin|end)\{equation\*?\}/g, "")
      .replace(/\\(begin|end)\{(align|alignat|gather)\}/g, "\\$1{$2*}");
    const lines = /\\begin\{(align|alignat|gather)\*/.test(bare) ? bare.split("\\\\") : [bare];
    const tagged = lines.map((line) => {
      const [labels, given] = [[...line.matchAll(LABEL)], line.match(TAG)?.[1]];
      if (labels.length === 0 && (!isEquation || given)) return line;
      const number = given ?? String(++count);
      for (const [, key] of labels) numbers.set(key, number);
      const tag = given ? "" : `\\tag{${number}}`;
      return lines.length > 1 || bare.includes("*}")
        ? line.replace(LABEL, tag)
        : line.replace(LABEL, "") + tag;
    });
    return { tex: tagged.join("\\\\"), isDisplay };
  });
}

/**
 * @param {Formula[]} formulas
 * @returns {Scope}
 */
export function scopeOf(formulas) {
  /** @type {Scope} */
  const scope = { macros: {}, numbers: new Map() };
  for (const { tex, isDisplay } of numbered(formulas, scope.numbers).filter(({ tex }) => DEFINES.test(tex))) {
    try {
      const options = { displayMode: isDisplay, macros: { ...scope.macros } };
      scope.macros = temml.definePreamble(redefining(tex).replace(REFERENCE, ""), options);
    } catch {
      // The formula shows its mistake where it stands.
    }
  }
  return scope;
}

/**
 * How a reference to an equation reads. Throws if no equation has its label.
 * @param {Scope | undefined} scope
 * @param {string} key
 * @param {boolean} hasBrackets
 */
export function referenceTo(scope, key, hasBrackets) {
  const number = scope?.numbers.get(key);
  if (number === undefined) throw new Error(`No equation has the label ${key}`);
  return hasBrackets ? `(${number})` : number;
}

/**
 * A formula as MathML. TeX that cannot be read is shown as it is, with the reason.
 * @param {string} tex
 * @param {Scope} [scope]
 */
export function typeset(tex, displayMode = false, scope = undefined) {
  const holder = Object.assign(document.createElement("span"), {
    className: displayMode ? "maths display" : "maths",
  });
  try {
    const source = redefining(tex).replace(
      REFERENCE,
      (_, eq, key) => `\\text{${referenceTo(scope, key, Boolean(eq))}}`,
    );
    const macros = { ...scope?.macros };
    const options = { displayMode, macros, throwOnError: true, maxSize: LONGEST_LENGTH };
    // Temml's own `render` refuses to work in a host page that has no doctype.
    holder.append(temml.__renderToMathMLTree(source, { ...options, wrap: "none" }).toNode());
    if (displayMode) offerScrolling(holder);
  } catch (error) {
    holder.classList.add("warning");
    holder.textContent = `${tex} (${/** @type {Error} */ (error).message.trim().split("\n")[0]})`;
  }
  return holder;
}
