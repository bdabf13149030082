// Bundles the JavaScript. Every bundle holds all that it needs, so none makes a request.

import { build, transform } from "esbuild";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { licencesOf, linkedCrates } from "./licences.js";
import { root, say } from "./shell.js";

const read = (/** @type {string} */ path) => readFileSync(join(root, path), "utf8");

/**
 * A file that is up to date is left alone, since a server or a test may be reading it.
 * @param {string} path
 * @param {string} text
 */
function write(path, text) {
  if (!existsSync(join(root, path)) || read(path) !== text) writeFileSync(join(root, path), text);
}

const NOTICE = "/*! Descent Lab, MIT. LICENSES.txt has the licences of its libraries and sample images. */\n";

/** The files that the bundles so far hold: those of the page, and all. */
const bundled = { inPage: new Set(), all: new Set() };

/** @type {import("esbuild").Plugin} */
const cssAsText = {
  name: "css-as-text",
  setup(build) {
    build.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path, "utf8"), { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    });
  },
};

/**
 * @param {string} entry
 * @param {import("esbuild").BuildOptions} options
 */
async function bundle(entry, options) {
  // The page's scripts are the classic ones.
  const isInPage = options.format === "iife";
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    minify: true,
    target: "es2022",
    define: {
      DESCENT_LAB_VERSION: JSON.stringify(JSON.parse(read("package.json")).version),
      DESCENT_LAB_IN_PAGE: String(isInPage),
    },
    legalComments: "eof",
    loader: { ".webp": "binary" },
    plugins: [cssAsText],
    ...options,
    write: false,
    metafile: true,
  });
  for (const path of Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs))) {
    bundled.all.add(path);
    if (isInPage) bundled.inPage.add(path);
  }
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
  write("dist/index.js", NOTICE + (await bundle("www/api/index.js", { format: "esm" })));
  const command = await bundle("www/command/index.js", { format: "esm", external: ["node:*"] });
  write("dist/command.js", `#!/usr/bin/env node\n${NOTICE}${command}`);
  chmodSync(join(root, "dist/command.js"), 0o755);
}

export async function buildPage() {
  say("Bundling the page");
  write("build/engine.js", `export default ${await bundleAsFunction("engine", "www/engine/index.js")}\n`);
  const script = await bundleAsFunction("descentLabScript", "www/ui/index.js");
  const crates = linkedCrates();
  // The notices stand inside the function, so that a downloaded page has them too.
  const notices = licencesOf(bundled.inPage, crates).replace(/\*\/|<[!/]/g, (end) => [...end].join(" "));
  const started = `(${script.slice(0, -1)}\n/*!\n${notices}*/})()`;
  write("dist/element.js", `${NOTICE}export const { DescentLabElement } = ${started};\n`);
  write("dist/widget.js", `${NOTICE}${started};\n${await bundle("www/ui/widget.js", { format: "esm" })}`);
  const classic = `${NOTICE}globalThis.DescentLab = ${started}.api();\n`;
  write("dist/descent-lab.js", classic);
  write("dist/LICENSES.txt", licencesOf(bundled.all, crates));
  write(
    "dist/index.html",
    read("index.html").replace(/<script src=.*<\/script>/, () => `<script>${classic}</script>`),
  );
}
