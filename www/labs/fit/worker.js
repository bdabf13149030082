// What the Fit lab runs in the race's worker.

import { readTable } from "../../api/table.js";
import { firstChoice } from "./table.js";

/** @type {(race: unknown, name: string, ...values: Parameters<typeof readTable>) => Promise<import("./table.js").Chosen>} */
export const openTable = async (_, name, source, options) =>
  firstChoice(name, await readTable(source, options));
