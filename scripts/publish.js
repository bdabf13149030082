// node scripts/publish.js SITE vX.Y.Z: adds the built version to a site's folder, and puts the newest at its root.
// A version that is there is never replaced, since course pages point at it.

import { cpSync, existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root, say, stop } from "./lib/shell.js";

const FILES = ["index.html", "descent-lab.js", "index.js", "widget.js", "LICENSES.txt"];

const [site, tag] = process.argv.slice(2);
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
if (!site || tag !== `v${version}`)
  stop(`Usage: node scripts/publish.js SITE v${version}. The tag must match package.json.`);

if (existsSync(join(site, tag))) say(`${tag} is published already, and stays as it is`);
else for (const file of FILES) cpSync(join(root, "dist", file), join(site, tag, file));

const versions = readdirSync(site).filter((name) => /^v\d+\.\d+\.\d+$/.test(name));
const [newest] = versions.sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
cpSync(join(site, newest), site, { recursive: true });
