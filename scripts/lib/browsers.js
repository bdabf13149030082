// Finds the browsers that tests and benchmarks drive.

import { existsSync } from "node:fs";
import { posix, win32 } from "node:path";
import { attempt, output, say, stop } from "./shell.js";

/**
 * For each: the variable that names it, its Debian package, its names on the PATH, and where macOS and Windows
 * install it. Tests that need an optional one are skipped without it.
 */
const PROGRAMS = {
  chromium: {
    variable: "CHROMIUM",
    debian: "chromium",
    names: ["chromium", "chromium-browser", "google-chrome", "chrome"],
    mac: "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    windows: "Google/Chrome/Application/chrome.exe",
  },
  chromedriver: { variable: "CHROMEDRIVER", debian: "chromium-driver", names: ["chromedriver"] },
  firefox: {
    variable: "FIREFOX",
    debian: "firefox-esr",
    names: ["firefox-esr", "firefox"],
    mac: "/Applications/Firefox.app/Contents/MacOS/firefox",
    windows: "Mozilla Firefox/firefox.exe",
    isOptional: true,
  },
  webkit: {
    variable: "WEBKIT_DRIVER",
    debian: "webkit2gtk-driver",
    names: ["WebKitWebDriver"],
    isOptional: true,
  },
  xvfb: { variable: "XVFB", debian: "xvfb", names: ["Xvfb"], isOptional: true },
};

/** @typedef {keyof typeof PROGRAMS} Program */
/** @typedef {{ variable: string, debian: string, names: string[], mac?: string, windows?: string, isOptional?: boolean }} Entry */
const entry = (/** @type {Program} */ program) => /** @type {Entry} */ (PROGRAMS[program]);

/**
 * The paths at which a program is sought, in order.
 * @param {Program} program
 */
export function placesOf(program, platform = process.platform, env = process.env) {
  const { names, mac, windows } = entry(program);
  const isWindows = platform === "win32";
  const { join, delimiter } = isWindows ? win32 : posix;
  const folders = (env.PATH ?? "").split(delimiter);
  const onPath = names.flatMap((name) =>
    folders.map((folder) => join(folder, isWindows ? `${name}.exe` : name)),
  );
  if (!isWindows) return mac ? [...onPath, mac] : onPath;
  const homes = [env.ProgramFiles, env["ProgramFiles(x86)"], env.LOCALAPPDATA];
  return [...onPath, ...homes.flatMap((home) => (home && windows ? join(home, windows) : []))];
}

/**
 * The path of a program, if it is installed.
 * @param {Program} program
 */
export function find(program) {
  return process.env[entry(program).variable] ?? placesOf(program).find(existsSync);
}

/** Installs the browsers where that needs no password, and otherwise says how. */
export function ensureBrowsers() {
  const missing = () => /** @type {Program[]} */ (Object.keys(PROGRAMS)).filter((program) => !find(program));
  const packages = missing().map((program) => entry(program).debian);
  if (packages.length > 0 && process.getuid?.() === 0 && output("apt-get", ["--version"])) {
    say(`Installing ${packages.join(", ")}`);
    attempt("apt-get", ["update", "-qq"]);
    const args = ["install", "-y", "-qq", "--no-install-recommends", "fonts-dejavu-core", ...packages];
    attempt("apt-get", args, { DEBIAN_FRONTEND: "noninteractive" });
  }
  for (const program of missing()) {
    const { variable, debian, isOptional } = entry(program);
    const remedy = `Install ${program} (on Debian: sudo apt-get install ${debian}), or set ${variable} to its path.`;
    if (isOptional) say(`The tests that need ${program} will be skipped. ${remedy}`);
    else stop(`The tests need a browser. ${remedy}`);
  }
}
