// What the Fit lab runs in the race's worker.

import { readTable as read } from "../../api/table.js";

/** @type {(race: unknown, ...values: Parameters<typeof read>) => ReturnType<typeof read>} */
export const readTable = (_, source, options) => read(source, options);
