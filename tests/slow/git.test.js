// Installing from a git URL builds the committed source from nothing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../scripts/lib/shell.js";
import { RACE, RACE_RESULT, newProject } from "../support/project.js";

const project = newProject();

test("it installs from a git URL, and runs a race", async () => {
  await project.run("npm", ["install", "--no-audit", `git+${pathToFileURL(root)}`]);
  assert.equal(await project.node(RACE), RACE_RESULT);
});
