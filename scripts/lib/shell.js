// Running programs, and stopping with a remedy.

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** The top of the checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/** npm is a script on Windows, which only a shell can start. @param {string} program */
const needsShell = (program) => process.platform === "win32" && program === "npm";

/** Progress goes to stderr, since npm reads stdout when it packs. @param {string} text */
export function say(text) {
  console.error(`▸ ${text}`);
}

/**
 * @param {string} remedy
 * @returns {never}
 */
export function stop(remedy) {
  console.error(`\n✗ ${remedy}`);
  process.exit(1);
}

/**
 * Runs a program with its output shown, and says whether it succeeded.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} [env]
 */
export function attempt(program, args, env = {}) {
  const options = { cwd: root, env: { ...process.env, ...env }, shell: needsShell(program) };
  return spawnSync(program, args, { ...options, stdio: "inherit" }).status === 0;
}

/**
 * Runs a program, and stops if it fails.
 * @param {string} program
 * @param {string[]} args
 */
export function run(
  program,
  args,
  remedy = `"${program} ${args.join(" ")}" failed. Its messages are above.`,
) {
  if (!attempt(program, args)) stop(remedy);
}

/**
 * What a program prints, or undefined if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 */
export function output(program, args) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * Runs a program that an npm package of this project provides.
 * @param {string} program
 * @param {string[]} args
 */
export function runTool(program, args) {
  run("npm", ["exec", "--no", "--", program, ...args]);
}
