// The HTML that puts an experiment in someone else's page.

import { toJson } from "./experiment.js";

/** @import { Experiment } from "./experiment.js" */

/** @param {string} text */
const escaped = (text) => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

/**
 * The element, with an attribute for each member of the experiment.
 * @param {Experiment} experiment
 */
function element({ config, ...shown }) {
  const given = Object.entries(shown).filter(([, value]) => value !== undefined);
  const attributes = given.map(([name, value]) => `\n  ${name}="${escaped([value].flat().join(" "))}"`);
  // Inside single quotes the JSON keeps its own double ones, and stays readable.
  return `<descent-lab${attributes.join("")}\n  config='${escaped(toJson(config)).replaceAll("&#34;", '"')}'\n></descent-lab>`;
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
 */
export function iframeSnippet(fragment, release, title) {
  const source = escaped(`${release}index.html${fragment}`);
  return `<iframe src="${source}" title="${escaped(title)}" width="100%" height="820" style="border:0" allow="clipboard-write" loading="lazy"></iframe>`;
}

/**
 * A whole page that needs nothing else.
 * @param {Experiment} experiment
 * @param {string} script A bundler may have rewritten it, so what would end its tag is escaped here.
 */
export function offlinePage(experiment, script) {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>${escaped(experiment.heading || "Descent Lab")}</title>
<main>${element(experiment)}</main>
<script>${script.replace(/<(?=\/script|!--)/gi, "\\x3C")}</script>
</html>
`;
}

/**
 * Whether an address is one that only its own machine or network can reach.
 * @param {URL} address
 */
export function isPrivate({ protocol, hostname }) {
  const local =
    /^(127|10|0|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))(\.\d+)+$|^\[(::1?|f[cde].*)\]$|^[^.[]*$|\.(localhost|local|lan|internal|test|example)$/;
  return !protocol.startsWith("http") || local.test(hostname);
}
