// The `descent-lab` command. Only Node runs this folder, and none of it is in the page.

import { mkdir } from "node:fs/promises";
import { init } from "../api/init.js";
import { USAGE, UsageError, readArguments } from "./arguments.js";
import { OutputFolder, listInputs } from "./files.js";
import { alignPairs } from "./pairs.js";
import { Reporter } from "./reporter.js";
import { alignStack } from "./stack.js";

const ALL_ALIGNED = 0;
const SOME_FAILED = 1;
const WRONG_USE = 2;

/** @param {string[]} args */
async function main(args) {
  await init();
  const request = readArguments(args);
  if (typeof request === "string") return (console.log(request), ALL_ALIGNED);
  const { paths, options } = request;
  const reporter = new Reporter(options.json);
  try {
    const groups = await Promise.all(paths.map(listInputs));
    await mkdir(options.out, { recursive: true });
    const inputs = [...groups.flatMap(({ files }) => files), ...(options.mask ? [options.mask] : [])];
    const job = { options, reporter, out: await OutputFolder.open(options.out, inputs, options.overwrite) };
    if (groups.length === 1) await alignStack(groups[0], job);
    else if (groups[0].isFolder)
      throw new UsageError(`The fixed image must be a file, and ${paths[0]} is a folder.`);
    else
      await alignPairs(
        paths[0],
        groups.slice(1).flatMap(({ files }) => files),
        job,
      );
  } catch (error) {
    if (error instanceof UsageError) throw error;
    reporter.fail(paths[0], error);
  }
  return reporter.finish() ? ALL_ALIGNED : SOME_FAILED;
}

process.exitCode = await main(process.argv.slice(2)).catch((error) => {
  if (!(error instanceof UsageError)) throw error;
  console.error(`${error.message}\n\n${USAGE}\n\nRun "descent-lab --help" for the options.`);
  return WRONG_USE;
});
