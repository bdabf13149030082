// Running programs, and stopping with a remedy.

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** The top of the checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/**
 * How to start a program. npm is a script on Windows, which only a shell can start, and that splits at spaces.
 * @param {string} program
 * @param {string[]} args
 * @returns {{ command: string, args: string[], shell: boolean }}
 */
export function invocation(program, args, platform = process.platform) {
  if (platform !== "win32" || program !== "npm") return { command: program, args, shell: false };
  // A backslash just before the closing quote would escape it, so each of those is doubled.
  const quoted = args.map((arg) => `"${arg.replace(/\\+$/, "$&$&")}"`);
  return { command: [program, ...quoted].join(" "), args: [], shell: true };
}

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
  const start = invocation(program, args);
  const options = { cwd: root, env: { ...process.env, ...env }, shell: start.shell };
  return spawnSync(start.command, start.args, { ...options, stdio: "inherit" }).status === 0;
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
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8", maxBuffer: Infinity });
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
