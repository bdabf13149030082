// Brings what was saved in an earlier format up to the present one.
//
// Up to format 2, a formula with two readings was given one: e^2x was e²x, and sin x/2 was (sin x)/2. Such a formula is
// now refused, so a saved one gets the brackets that say what it meant.

import { isObject } from "./members.js";

/** The tokens of a formula of format 2. Longer names come first. */
const TOKEN = new RegExp(
  [
    String.raw`(?<number>[\d.]+(?:e[+-]?\d+)?)`,
    "(?<raised>[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+)",
    String.raw`(?:np\.|numpy\.|math\.|torch\.)?(?:(?<root>sqrt|√)|(?<several>min|max|pow)` +
      "|(?<call>abs|exp|ln|log10|log2|log|(?:arc|a)?(?:sin|cos|tan)h?|sigmoid|relu)|(?<name>pi|[xyeπ½¼]))",
    String.raw`(?<caret>\^|\*\*)`,
    "(?<minus>[-+−–])",
    "(?<times>[*/·⋅×∗÷])",
    String.raw`(?<open>[([{])`,
    String.raw`(?<close>[)\]}])`,
    String.raw`(?<other>\S)`,
  ].join("|"),
  "giu",
);

/**
 * A formula of format 2, with brackets around each argument and exponent that could be taken to reach further.
 * @param {string} text
 */
export function withBrackets(text) {
  const start = text.indexOf("=") + 1;
  const tokens = Array.from(text.slice(start).matchAll(TOKEN), ({ 0: written, index, groups = {} }) => ({
    kind: Object.keys(groups).find((kind) => groups[kind] !== undefined),
    written,
    at: start + index,
  }));
  /** Each character, with any brackets that it has gained. */
  const pieces = [...text.split(""), ""];
  let [next, bars] = [0, 0];
  const is = (/** @type {string[]} */ ...kinds) =>
    kinds.includes(tokens[next]?.kind ?? "") || kinds.includes(tokens[next]?.written);
  const takes = (/** @type {string[]} */ ...kinds) => is(...kinds) && ++next > 0;
  const end = () => tokens[next - 1].at + tokens[next - 1].written.length;
  const enclose = (/** @type {number} */ first) => {
    pieces[tokens[first].at] = `(${pieces[tokens[first].at]}`;
    pieces[end() - 1] += ")";
  };
  const hasFactor = () => is("name", "root", "call", "several", "open") || (is("|") && bars === 0);

  /** Reads up to the closing sign, and past it. @param {number} inner */
  function enclosed(inner) {
    const outer = bars;
    bars = inner;
    do factor();
    while (takes("minus", "times", ",") || hasFactor());
    bars = outer;
    next++;
  }

  function factor() {
    while (takes("minus"));
    if (takes("open")) enclosed(0);
    else if (takes("|")) enclosed(1);
    else if (takes("several")) (next++, enclosed(0));
    else if (is("root", "call")) call();
    else if (!takes("number", "name")) throw new SyntaxError();
    takes("°");
    if (is("raised") && tokens[next + 1]?.kind === "caret") {
      // In x²^y, the second power was that of the 2.
      const { at, written } = tokens[next];
      pieces.fill("", at, at + written.length)[at] = `^${written.normalize("NFKC")}`;
    }
    takes("raised");
    if (!takes("caret")) return;
    const first = next;
    factor();
    const isTight = tokens[next]?.at === end() && hasFactor();
    if (tokens[next - 1].kind !== "close" && (isTight || (is("/") && tokens[first].written === "1")))
      enclose(first);
  }

  function call() {
    const isRoot = tokens[next++].kind === "root";
    if (takes("caret")) next++;
    else takes("raised");
    // A space before a bracket now leaves it open what a power after it is of.
    pieces.fill("", end(), tokens[next].at);
    if (takes("(")) return enclosed(0);
    const first = next;
    do factor();
    while (!isRoot && is("name"));
    enclose(first);
  }

  try {
    enclosed(0);
    return next > tokens.length ? pieces.join("") : text;
  } catch {
    // It was no formula then either, and the engine will say why.
    return text;
  }
}

/**
 * Changes an experiment or a lesson that has just been read and checked, in place.
 * @template {object} Saved
 * @param {Saved} saved
 * @param {number} version
 */
export function migrated(saved, version) {
  const { config, setups = [], lesson, course = [] } = /** @type {any} */ (saved);
  if (version > 2) return saved;
  for (const { problem } of [config, ...setups])
    if (typeof problem?.formula === "string") problem.formula = withBrackets(problem.formula);
  for (const inner of [lesson, ...course].filter(isObject)) migrated(inner, version);
  return saved;
}
