// An empty project outside the checkout, as a user of the package has.

import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";
import { invocation, root } from "../../scripts/lib/shell.js";

export const RACE = `import { createRace, init } from "descent-lab";
await init();
const race = createRace({ problem: { kind: "surface", condition: 1, start: [4, 2] }, optimizers: [{ kind: "sgd", stepSize: 0.5 }] });
race.step(2);
console.log(race.runs[0].params.join());`;
export const RACE_IN_PAGE = RACE.replace(/console.log\((.*)\)/, "document.title = $1");
/** On a round bowl, each step of 0.5 halves the distance. */
export const RACE_RESULT = "1,0.5";

export function newProject() {
  const folder = mkdtempSync(join(tmpdir(), "descent-lab-"));
  after(() => rmSync(folder, { recursive: true }));
  // What npm and the test runner tell their own children must not reach this project.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(config_local_prefix|package|lifecycle)|NODE_TEST)/.test(name),
    ),
  );
  const project = {
    folder,
    write: (name, content) => writeFileSync(join(folder, name), content),
    run(program, programArgs, cwd = folder) {
      const { command, args, shell } = invocation(program, programArgs);
      return promisify(execFile)(command, args, { cwd, env, shell, maxBuffer: 1e8 }).then(
        ({ stdout }) => stdout.trim(),
        (error) => Promise.reject(new Error(error.message + error.stdout)),
      );
    },
    async node(code) {
      project.write("script.js", code);
      return project.run(process.execPath, ["script.js"]);
    },
  };
  project.write("package.json", '{ "type": "module" }');
  return project;
}

/** A new project, with the tarball of this checkout installed. */
export async function projectWithPackage() {
  const project = newProject();
  const packed = await project.run(
    "npm",
    ["pack", "--silent", "--ignore-scripts", "--pack-destination", project.folder],
    root,
  );
  await project.run("npm", ["install", "--offline", "--no-audit", `./${packed.split("\n").at(-1)}`]);
  return project;
}
