// Alignment as the page and the command do it by default.

import { register } from "./align.js";

/**
 * `register`, and then a bend as well where no matrix will do.
 * @type {typeof register}
 */
export function registerOrBend(fixed, moving, options = {}) {
  const straight = register(fixed, moving, options);
  if (!straight.bendable) return straight;
  const bent = register(fixed, moving, { ...options, model: "deformable", start: straight.best });
  return bent.status === "aligned" ? bent : straight;
}
