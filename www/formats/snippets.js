// The HTML that puts an experiment in someone else's page.

import { toJson } from "./config.js";
import { readLesson, writeLesson } from "./lesson-file.js";

/** @import { Experiment } from "./experiment.js" */

/** @param {string} text */
const escaped = (text) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

/** The type of a script that holds a lesson inside the element. A browser neither runs nor shows it. */
export const LESSON_TYPE = "text/markdown";

/** What would end a script's text, or change how HTML reads the rest of it, after any backslashes. */
const SCRIPT_END = /<(\\*(?:\/script|!--))/gi;

/**
 * Reads the lesson in a script inside the element.
 * @param {string} text
 */
export function readInlineLesson(text) {
  return readLesson(text.replace(SCRIPT_END, (_, rest) => `<${rest.replace("\\", "")}`));
}

/**
 * An experiment as the element takes it: the text of each of an instructor's lessons, and all else as attributes.
 * @param {Experiment} experiment
 */
function partsOf({ config, lesson, course, length, time, layout, heading, text, panels, controls }) {
  const all = course ?? (lesson ? [lesson] : []);
  const ids = all.filter((lesson) => typeof lesson === "string");
  const lessons = all.filter((lesson) => typeof lesson === "object").map(writeLesson);
  // An instructor's lesson holds its race, so that is repeated only if it has been edited since.
  const isRaceInLesson = typeof lesson === "object" && lesson.config === config;
  const race = {
    lesson: ids.length > 0 ? ids : undefined,
    ...(!isRaceInLesson && { length, time, config: toJson(config) }),
  };
  const given = Object.entries({ layout, heading, text, panels, controls, ...race }).filter(
    ([, value]) => value !== undefined,
  );
  return {
    attributes: Object.fromEntries(given.map(([name, value]) => [name, [value].flat().join(" ")])),
    lessons,
  };
}

/** @param {Experiment} experiment */
function element(experiment) {
  const { attributes, lessons } = partsOf(experiment);
  // Inside single quotes the JSON keeps its own double ones, and stays readable.
  const quoted = Object.entries(attributes).map(([name, value]) =>
    name === "config"
      ? `\n  config='${escaped(value).replaceAll("&#34;", '"')}'`
      : `\n  ${name}="${escaped(value)}"`,
  );
  const scripts = lessons.map(
    (text) => `\n<script type="${LESSON_TYPE}">\n${text.replace(SCRIPT_END, "<\\$1")}</script>\n`,
  );
  return `<descent-lab${quoted.join("")}\n>${scripts.join("")}</descent-lab>`;
}

/**
 * A directive for MyST and Jupyter Book 2, which print raw HTML as text.
 * @param {Experiment} experiment
 * @param {string} release
 */
export function mystSnippet(experiment, release) {
  return [
    "```{anywidget} " + `${release}widget.js`,
    JSON.stringify(partsOf(experiment), null, 2),
    "```",
  ].join("\n");
}

/**
 * @param {Experiment} experiment
 * @param {string} release The address of one version's folder.
 */
export function elementSnippet(experiment, release) {
  return `<script src="${escaped(release)}descent-lab.js" defer></script>\n${element(experiment)}`;
}

/**
 * @param {string} fragment From `writeLink`.
 * @param {string} release
 * @param {string} title
 * @param {number} height What the page needs in a column 800 pixels wide, for hosts that never resize a frame.
 */
export function iframeSnippet(fragment, release, title, height) {
  const source = escaped(`${release}index.html${fragment}`);
  return `<iframe src="${source}" title="${escaped(title)}" width="100%" height="${height}" style="border:0" allow="clipboard-write" loading="lazy"></iframe>`;
}

/**
 * A whole page that needs nothing else.
 * @param {Experiment} experiment
 * @param {string} title
 * @param {string} script A bundler may have rewritten it, so what would end its tag is escaped here.
 */
export function offlinePage(experiment, title, script) {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>${escaped(title)}</title>
<main>${element(experiment)}</main>
<script>${script.replace(/<(?=\/script|!--)/gi, "\\x3C")}</script>
</html>
`;
}

/**
 * The folder of an address as it was typed, which may be that of a page or a script in it.
 * @param {string} typed
 */
export function releaseIn(typed) {
  return typed
    .trim()
    .replace(/[?#].*$/s, "")
    .replace(/(?<=[^/])\/[^/]*\.(html?|js)$/i, "")
    .replace(/\/?$/, "/");
}

/**
 * Whether an address is one that only its own machine or network can reach.
 * @param {URL} address
 */
export function isPrivate({ protocol, hostname }) {
  const privateHosts = {
    ipv4: /^(127|10|0|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))(\.\d+)+$/,
    ipv6: /^\[(::1?|f[cde].*)\]$/,
    withNoDomain: /^[^.[]*$/,
    inReservedDomain: /\.(localhost|local|lan|internal|test|example)$/,
  };
  return !protocol.startsWith("http") || Object.values(privateHosts).some((host) => host.test(hostname));
}
