// What the command is asked to do.

import { parseArgs } from "node:util";
import { bindings } from "../api/init.js";
import { TRANSFORM_NAMES } from "../api/write-transform.js";

export const USAGE = `Usage:
  descent-lab align FIXED MOVING... --out DIR
  descent-lab align STACK --out DIR`;

/** @param {string[][]} choices The key and the label of each. The first is the default. */
function listOf([[usual], ...others]) {
  return `${usual} (the default), ${others
    .map(([key]) => key)
    .join(", ")
    .replace(/, (?=\w+$)/, " or ")}`;
}

/** @param {import("#wasm").AlignChoices} choices */
const helpFor = ({ stackModels, interpolations }) => `${USAGE}

The first form moves each MOVING image, or each image in a MOVING folder, onto FIXED.
The second aligns the pages of a TIFF, or the images in a folder, to one another.
It reads PNG, TIFF and JPEG. A TIFF is saved as a TIFF, and the others as PNG.

Options:
  -o, --out DIR          The folder to write to. It is made if it is missing.
  --overwrite            Replace files that are in DIR already. An input is never replaced.
  --model NAME           ${listOf(stackModels)}.
                         With FIXED, also deformable, which auto tries where no matrix will do.
  --interpolation NAME   ${listOf(interpolations)}.
                         The default is nearest for masks, and else cubic.
  --json                 Print the results as JSON.
  -h, --help             Print this.
  --version              Print the version.

With FIXED:
  --mask FILE            Match only where this image, of FIXED's size, is not 0.
  --expand               Enlarge each canvas to hold both images.
  --transform FORMAT     Save each motion as json (the default), itk, or a map for OpenCV's remap.

With STACK:
  --reference N          The frame that stays fixed, counted from 0 (the default).
  --channel N            The channel that the motion is found on, counted from 0 (the default).

The exit status is 0 if all was aligned, 1 if any file or frame was not, and 2 for a wrong command.`;

/** The command was not given rightly, so nothing is done. */
export class UsageError extends Error {}

const OPTIONS = /** @type {const} */ ({
  out: { type: "string", short: "o" },
  overwrite: { type: "boolean" },
  model: { type: "string" },
  interpolation: { type: "string" },
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
  mask: { type: "string" },
  expand: { type: "boolean" },
  transform: { type: "string" },
  reference: { type: "string" },
  channel: { type: "string" },
});

/** @typedef {Exclude<ReturnType<typeof readArguments>, string>["options"]} Options */

/**
 * The paths and the options, or else a text to print. The engine must have been started.
 * @param {string[]} args
 */
export function readArguments(args) {
  const { values, positionals } = parse(args);
  const [command, ...paths] = positionals;
  if (values.help || args.length === 0) return helpFor(bindings().alignChoices());
  if (values.version) return DESCENT_LAB_VERSION;
  if (command !== "align") throw new UsageError(`The only command is "align".`);
  if (paths.length === 0) throw new UsageError("Name the images to align.");
  if (!values.out) throw new UsageError("Name a folder for the results, with --out.");
  const isStack = paths.length === 1;
  const misplaced = (isStack ? ["mask", "expand", "transform"] : ["reference", "channel"]).find(
    (key) => key in values,
  );
  if (misplaced)
    throw new UsageError(`--${misplaced} is only for ${isStack ? "FIXED and MOVING images" : "a STACK"}.`);

  /** @type {(name: "model" | "interpolation" | "transform", choices: string[][]) => string} */
  const oneOf = (name, choices) => {
    const keys = choices.map(([key]) => key);
    const found = keys.find((key) => key === (values[name] ?? keys[0]));
    if (found) return found;
    throw new UsageError(`--${name} is "${values[name]}", but must be one of ${keys.join(", ")}.`);
  };
  const index = (/** @type {"reference" | "channel"} */ name) => {
    if (/^\d+$/.test(values[name] ?? "0")) return Number(values[name] ?? 0);
    throw new UsageError(`--${name} is "${values[name]}", but must be a whole number, 0 or more.`);
  };
  const { out, mask, overwrite = false, json = false, expand = false } = values;
  const { pairModels, stackModels, interpolations } = bindings().alignChoices();
  const options = {
    ...{ out, mask, overwrite, json, expand },
    model: /** @type {import("../api/align.js").Model} */ (
      oneOf("model", isStack ? stackModels : pairModels)
    ),
    interpolation: /** @type {import("../api/warp.js").WarpOptions["interpolation"]} */ (
      oneOf("interpolation", interpolations)
    ),
    transform: /** @type {keyof typeof TRANSFORM_NAMES} */ (
      oneOf("transform", Object.entries(TRANSFORM_NAMES))
    ),
    reference: index("reference"),
    channel: index("channel"),
  };
  return { paths, options };
}

/** @param {string[]} args */
function parse(args) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    throw new UsageError(/** @type {Error} */ (error).message);
  }
}
