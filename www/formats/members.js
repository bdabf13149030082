// Checks the members of an object that came from a link, a file or a page.

/** @typedef {[test: (value: any) => boolean, allowed: string]} Rule */

/** @param {unknown} value */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {Rule} */
export const OBJECT = [isObject, "an object"];

/** @type {(longest: number) => Rule} */
export const text = (longest) => [
  (value) => typeof value === "string" && value.length <= longest,
  `text of at most ${longest} characters`,
];

/** @type {(least: number, most: number) => Rule} */
export const whole = (least, most) => [
  (value) => Number.isInteger(value) && value >= least && value <= most,
  `a whole number from ${least} to ${most}`,
];

/** @type {(...names: string[]) => Rule} */
export const oneOf = (...names) => [(value) => names.includes(value), `one of: ${names.join(", ")}`];

/** @type {(test: Rule[0], allowed: string) => Rule} No list in a format needs over 100 entries. */
export const listOf = (test, allowed) => [
  (value) => Array.isArray(value) && value.length <= 100 && value.every(test),
  allowed,
];

/**
 * Throws unless every member has a rule and keeps to it.
 * @param {any} given
 * @param {Record<string, Rule>} rules
 * @param {string} owner What holds the members, as in "its lesson's".
 * @param {string[]} required
 */
export function checkMembers(given, rules, owner, required = []) {
  for (const key of new Set([...Object.keys(given), ...required])) {
    if (!Object.hasOwn(rules, key)) {
      const known = Object.keys(rules).join(", ");
      throw new Error(`${owner} "${key.slice(0, 40)}" is an unknown member (the members are: ${known})`);
    }
    const [test, allowed] = rules[key];
    const isLeftOut = given[key] === undefined && !required.includes(key);
    if (!isLeftOut && !test(given[key])) throw new Error(`${owner} ${key} must be ${allowed}`);
  }
}

/**
 * Whether a value has every member of another, at every depth. Lists must match in length too.
 * @param {any} value
 * @param {unknown} wanted
 * @returns {boolean}
 */
export function includes(value, wanted) {
  if (value === wanted || wanted === undefined) return true;
  if (!(wanted instanceof Object) || !(value instanceof Object)) return Object.is(value, wanted);
  if ("length" in wanted) {
    const list = /** @type {unknown[]} */ (wanted);
    return value.length === list.length && list.every((part, index) => includes(value[index], part));
  }
  return Object.entries(wanted).every(([key, part]) => includes(value[key], part));
}
