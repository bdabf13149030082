// npm run reproduce: reruns the experiments of both sources, and writes their tables and plots to results/.
// With --update it also puts the tables into docs/findings.md.

import { join } from "node:path";
import { root, say } from "./lib/shell.js";
import { ensurePackages } from "./lib/toolchain.js";

if (!process.argv.includes("--no-build")) await import("./build.js");
ensurePackages(join(root, "scripts/reproduce"));

// These need the build and the packages.
const { Report } = await import("./reproduce/report.js");
const { registrationExperiments } = await import("./reproduce/registration.js");
const { ruleExperiments } = await import("./reproduce/rules.js");
const { crfExperiments } = await import("./reproduce/crf.js");

const began = performance.now();
const report = new Report(join(root, "results"));
for (const experiments of [registrationExperiments, ruleExperiments, crfExperiments])
  await experiments(report);

const stale = report.compare(join(root, "docs/findings.md"), { update: process.argv.includes("--update") });
say(`Wrote results/ in ${Math.round((performance.now() - began) / 1000)} s. Start at results/README.md`);
say(
  stale.length > 0
    ? `docs/findings.md differed in: ${stale.join(", ")}`
    : "docs/findings.md has these very tables",
);
