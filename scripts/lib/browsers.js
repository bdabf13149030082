// Finds the browsers that tests and benchmarks drive.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { attempt, output, say, stop } from "./shell.js";

/** For each: the variable that names it, its Debian package, and what it is called or where it lies. */
const PROGRAMS = {
  chromium: [
    "CHROMIUM",
    "chromium",
    [
      "chromium",
      "chromium-browser",
      "google-chrome",
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ],
  ],
  chromedriver: ["CHROMEDRIVER", "chromium-driver", ["chromedriver"]],
  firefox: [
    "FIREFOX",
    "firefox-esr",
    ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"],
  ],
};

/** @typedef {keyof typeof PROGRAMS} Program */
const entry = (/** @type {Program} */ program) =>
  /** @type {[string, string, string[]]} */ (PROGRAMS[program]);

/**
 * The path of a program, if it is installed.
 * @param {Program} program
 */
export function find(program) {
  const [variable, , names] = entry(program);
  const folders = ["", ...(process.env.PATH ?? "").split(delimiter)];
  return (
    process.env[variable] ??
    names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync)
  );
}

/** Installs the browsers where that needs no password, and otherwise says how. Firefox is optional. */
export function ensureBrowsers() {
  const missing = () => /** @type {Program[]} */ (Object.keys(PROGRAMS)).filter((program) => !find(program));
  const packages = missing().map((program) => entry(program)[1]);
  if (packages.length > 0 && process.getuid?.() === 0 && output("apt-get", ["--version"])) {
    say(`Installing ${packages.join(", ")}`);
    attempt("apt-get", ["update", "-qq"]);
    const args = ["install", "-y", "-qq", "--no-install-recommends", "fonts-dejavu-core", ...packages];
    attempt("apt-get", args, { DEBIAN_FRONTEND: "noninteractive" });
  }
  for (const program of missing()) {
    const [variable, debian] = entry(program);
    const remedy = `Install ${program} (on Debian: sudo apt-get install ${debian}), or set ${variable} to its path.`;
    if (program === "firefox") say(`The Firefox tests will be skipped. ${remedy}`);
    else stop(`The tests need a browser. ${remedy}`);
  }
}
