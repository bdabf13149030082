// What the CRF lab runs in the race's worker. Each function is given the race first.

import * as files from "./files.js";

export { labelFile } from "./files.js";

/** @type {(race: unknown, images: File[], masks: File[]) => ReturnType<typeof files.readTrainingData>} */
export const readTrainingData = (_, images, masks) => files.readTrainingData(images, masks);

/** @type {(race: unknown, dropped: File[]) => ReturnType<typeof files.sortFiles>} */
export const sortFiles = (_, dropped) => files.sortFiles(dropped);
