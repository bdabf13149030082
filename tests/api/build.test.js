// What the build writes, and how its scripts would run on Windows.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { placesOf } from "../../scripts/lib/browsers.js";
import { invocation, root } from "../../scripts/lib/shell.js";
import { programFolders } from "../../scripts/lib/toolchain.js";

const read = (path) => readFileSync(join(root, path), "utf8");
const isQuickBuild = read("build/payload.js").split("\n")[0].endsWith("quick");

test(
  "the one-file page is under 3.5 MB, gzipped",
  { skip: isQuickBuild && "a quick build is larger" },
  () => {
    const { length } = gzipSync(read("dist/index.html"));
    assert.ok(length < 3_500_000, `it is ${length} bytes`);
  },
);

test("the package and the one-file page carry the notice of each library that they hold", () => {
  const sectionsOf = (text) => [...text.matchAll(/^== (.*) ==\n\n([^]*?)(?=^== |\*\/|(?![^]))/gm)];
  const textOf = (sections, name) =>
    sections.flatMap(([, titles, text]) => (` ${titles}`.includes(` ${name} `) ? text : [])).join("");
  // What only native builds link is not in the page.
  const crates = [
    ...read("Cargo.toml").matchAll(/^\[(?!.*not\().*(?<!-)dependencies\]\n((?:.+\n)+)/gm),
  ].flatMap(([, table]) => table.match(/^(?!descent-lab)[\w-]+/gm) ?? []);
  assert.ok(crates.includes("ndarray") && crates.includes("web-sys"));
  for (const file of ["dist/LICENSES.txt", "dist/index.html"]) {
    const sections = sectionsOf(read(file));
    for (const name of [...crates, "libm", "standard", "lit-html", "comlink", "zune-jpeg", "weezl"]) {
      assert.match(
        textOf(sections, name),
        /Permission is|Redistribution and use|Apache License/,
        `${name} in ${file}`,
      );
    }
    assert.match(read(file), /Landsat/);
  }
});

test("on Windows, a path with a space reaches npm whole, and Chrome is sought where it installs", () => {
  assert.deepEqual(invocation("npm", ["ci", "--prefix", "C:\\My code\\lab\\"], "win32"), {
    command: 'npm "ci" "--prefix" "C:\\My code\\lab\\\\"',
    args: [],
    shell: true,
  });
  const env = { PATH: "C:\\bin;D:\\tools", ProgramFiles: "C:\\Program Files" };
  assert.ok(
    placesOf("chromium", "win32", env).includes("C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe"),
  );
  assert.ok(placesOf("chromedriver", "win32", env).includes("D:\\tools\\chromedriver.exe"));
});

test("on Windows, conda-forge's programs are sought in Library/bin", () => {
  assert.ok(programFolders("rust", "win32").includes(join("rust", "Library", "bin")));
  assert.deepEqual(programFolders("rust", "linux"), [join("rust", "bin")]);
});
