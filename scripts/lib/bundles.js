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
 * Temml's extensions are written for a global `temml`.
 * @type {import("esbuild").Plugin}
 */
const temmlExtensions = {
  name: "temml-extensions",
  setup(build) {
    build.onLoad({ filter: /temml.contrib/ }, ({ path }) => ({
      contents: `import temml from "temml/temml.js";\n${readFileSync(path, "utf8")}`,
    }));
  },
};

/**
 * In the page's bundles, these modules name what stands beside them, in place of holding a second copy.
 * @type {Record<string, string>}
 */
const BESIDE = {
  "#built/engine": "descentLabEngine",
  "#built/payload": "descentLabPayload",
  "#built/trial-worker": "() => `(${descentLabEngine})().serveTrials()`",
};

/** @type {import("esbuild").Plugin} */
const namingWhatIsBeside = {
  name: "beside",
  setup(build) {
    build.onResolve({ filter: /^#built\// }, ({ path }) => ({ path, namespace: "beside" }));
    build.onLoad({ filter: /./, namespace: "beside" }, ({ path }) => ({
      contents: `export default ${BESIDE[path]}`,
    }));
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
    target: "es2022",
    define: {
      DESCENT_LAB_VERSION: JSON.stringify(JSON.parse(read("package.json")).version),
    },
    minify: true,
    legalComments: "none",
    loader: { ".webp": "binary" },
    ...options,
    write: false,
    metafile: true,
  });
  for (const path of Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs))) {
    bundled.all.add(path);
    if (isInPage) bundled.inPage.add(path);
  }
  // A browser reads a classic script in its host page's encoding, which may be any. It also reads ASCII faster.
  // esbuild has escaped all but regular expressions and tagged templates.
  return outputFiles[0].text.replace(
    /[^\0-\x7f]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * A bundle as the body of a function that returns its exports. The function's own text can then start a
 * worker or fill a downloaded page, with no second copy of the code.
 * @param {string} entry
 */
async function functionBody(entry) {
  const code = await bundle(entry, {
    format: "iife",
    globalName: "exported",
    plugins: [cssAsText, temmlExtensions, namingWhatIsBeside],
  });
  // "<!--" would change how HTML reads the rest of an inline script.
  return `${code.replaceAll("<!--", "\\x3C!--")}\nreturn exported`;
}

export async function buildApi() {
  say("Bundling the package");
  const worker = await bundle("www/api/trial-worker.js", { format: "iife" });
  write("build/trial-worker.js", `export default () => ${JSON.stringify(worker)};\n`);
  write("dist/index.js", NOTICE + (await bundle("www/api/index.js", { format: "esm" })));
  const command = await bundle("www/command/index.js", { format: "esm", external: ["node:*"] });
  write("dist/command.js", `#!/usr/bin/env node\n${NOTICE}${command}`);
  chmodSync(join(root, "dist/command.js"), 0o755);
}

export async function buildPage() {
  say("Bundling the page");
  const payload = `const descentLabPayload=${JSON.stringify((await import("#built/payload")).default)};`;
  const engine = `function descentLabEngine(descentLabPayload){${await functionBody("www/engine/index.js")}}`;
  // Tests of the page's logic run it in Node, with no bundler.
  write("build/engine.js", `export default ${engine}\n`);
  const body = await functionBody("www/ui/index.js");
  const crates = linkedCrates();
  // The notices stand inside the function, so that a downloaded page has them too.
  const notices = licencesOf(bundled.inPage, crates).replace(/\*\/|<[!/]/g, (end) => [...end].join(" "));
  // It takes the other two as arguments, so that its text still works after a user's bundler has renamed them.
  const parts = "descentLabPayload,descentLabEngine";
  const page = `(function descentLabScript(${parts}){${body}\n/*!\n${notices}*/})(${parts})`;
  const whole = `(()=>{${payload}\n${engine}\nreturn ${page}})()`;
  // Most pages never use the global, and setting it up would delay their first picture.
  const script = `${NOTICE}Object.defineProperty(globalThis,"DescentLab",{configurable:true,get:${whole}.api});\n`;

  write("dist/element.js", `${NOTICE}export const { DescentLabElement } = ${whole};\n`);
  write("dist/widget.js", `${NOTICE}${whole};\n${await bundle("www/ui/widget.js", { format: "esm" })}`);
  write("dist/descent-lab.js", script);
  write("dist/LICENSES.txt", licencesOf(bundled.all, crates));
  write(
    "dist/index.html",
    read("index.html").replace(/<script src=.*<\/script>/, () => `<script>${script}</script>`),
  );
}
