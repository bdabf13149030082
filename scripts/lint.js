// npm run lint: the formatters and linters on all code, and the type checker on the source.

import { pythonWith } from "./lib/python.js";
import { run, runTool, say } from "./lib/shell.js";
import { TARGET } from "./lib/toolchain.js";

await import("./build.js");
say("rustfmt and clippy");
run("cargo", ["fmt", "--all", "--check"]);
for (const target of [["--workspace"], ["--target", TARGET]]) {
  run("cargo", ["clippy", "--locked", "--all-targets", ...target, "--", "-D", "warnings"]);
}
say("Prettier, ESLint and tsc");
runTool("prettier", ["--check", "."]);
runTool("eslint", ["--max-warnings=0", "."]);
runTool("tsc", ["-p", "tsconfig.json"]);
say("Ruff and mypy");
const python = pythonWith("lint", [
  "ruff",
  "mypy",
  "anywidget",
  "numpy",
  "types-tqdm",
  "pandas-stubs",
  "matplotlib",
]);
run(python, ["-m", "ruff", "check", "."]);
run(python, ["-m", "ruff", "format", "--check", "."]);
run(python, ["-m", "mypy", "--config-file", "python/pyproject.toml", "python/descent_lab"]);
