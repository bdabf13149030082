// Bundles the JavaScript. Every bundle holds all that it needs, so none makes a request.

import { build } from "esbuild";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, say } from "./shell.js";
import { slimTiff } from "./slim-tiff.js";

const read = (/** @type {string} */ path) => readFileSync(join(root, path), "utf8");
const write = (/** @type {string} */ path, /** @type {string} */ text) =>
  writeFileSync(join(root, path), text);

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
async function bundle(entry, options) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    target: "es2022",
    loader: { ".css": "text" },
    define: { DESCENT_LAB_VERSION: JSON.stringify(JSON.parse(read("package.json")).version) },
    legalComments: "eof",
    plugins: [slimTiff],
    ...options,
    write: false,
  });
  return outputFiles[0].text;
}

/**
 * A bundle as the source of one function that returns its exports. The function's own text can then start a
 * worker or fill a downloaded page, with no second copy of the code.
 * @param {string} name
 * @param {string} entry
 */
async function bundleAsFunction(name, entry) {
  const code = await bundle(entry, { format: "iife", globalName: "exported" });
  // "<!--" would change how HTML reads the rest of an inline script.
  return `function ${name}(){${code.replaceAll("<!--", "\\x3C!--")}\nreturn exported}`;
}

export async function buildApi() {
  say("Bundling the package");
  const worker = await bundle("www/api/trial-worker.js", { format: "iife" });
  write("build/trial-worker.js", `export default ${JSON.stringify(worker)};\n`);
  write("dist/index.js", await bundle("www/api/index.js", { format: "esm" }));
}

export async function buildPage() {
  say("Bundling the page");
  write("build/engine.js", `export default ${await bundleAsFunction("engine", "www/engine/index.js")}\n`);
  const started = `(${await bundleAsFunction("descentLabScript", "www/ui/index.js")})()`;
  write("dist/element.js", `export const { DescentLabElement } = ${started};\n`);
  const classic = `globalThis.DescentLab = ${started}.api();\n`;
  write("dist/descent-lab.js", classic);
  write(
    "dist/index.html",
    read("index.html").replace(/<script src=.*<\/script>/, () => `<script>${classic}</script>`),
  );
}
