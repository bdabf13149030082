// Where the playground is served from, which links and snippets point at.

/** The address of this script, if a script tag loaded it. It is known only while the script first runs. */
const script = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src;

/**
 * The playground's page: this one, or the one beside the script. An element from a bundle knows of none.
 * @param {boolean} isStandalone
 */
export function playground(isStandalone) {
  if (isStandalone) return Object.assign(new URL(location.href), { hash: "" });
  return script?.match(/^(http|file).*\/descent-lab\.js/) ? new URL("index.html", script) : undefined;
}

/**
 * The folder that keeps this version for good, as the published site lays it out.
 * @param {boolean} isStandalone
 */
export function releaseFolder(isStandalone) {
  const page = playground(isStandalone);
  const folder = page?.protocol.startsWith("http")
    ? new URL(".", page).href
    : "https://your-site.example/descent-lab/";
  return `${folder.replace(/v\d+\.\d+\.\d+\/$/, "")}v${DESCENT_LAB_VERSION}/`;
}

/**
 * @typedef {object} Context Where the app stands.
 * @property {import("../draw/palette.js").Theme} theme
 * @property {boolean} isStandalone
 * @property {boolean} hasPainted Whether the browser has shown a race yet.
 */
