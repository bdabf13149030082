// What the CRF lab runs in the race's worker.

import { readTrainingData as read } from "../../engine/training-data.js";

export { labelFile } from "../../engine/training-data.js";

/** @type {(race: unknown, images: File[], masks: File[]) => ReturnType<typeof read>} */
export const readTrainingData = (_, images, masks) => read(images, masks);
