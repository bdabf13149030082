// One picture saved in many ways, and what reading each file must give.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { correlation } from "./pictures.js";

export const fixture = (name) => readFileSync(new URL(`../fixtures/files/${name}`, import.meta.url));
export const expected = JSON.parse(fixture("expected.json"));

const picture = new Uint16Array(Uint8Array.from(fixture(expected.picture)).buffer);
const CAUSES = {
  "it is empty": /is empty/,
  "it is not an image": /is not an image/,
  "it is incomplete or damaged": /incomplete or damaged/,
  "it is over the stated size limit": /too large.*20000 × 20000.*limit/,
};

/** Checks what came of reading the file `name`: an image, or `{ message }`. */
export function checkReading(name, outcome) {
  const { refuse, minCorrelation, minLevels = 2 } = expected.files[name];
  if (refuse) return assert.match(outcome.message, CAUSES[refuse]);
  assert.deepEqual(
    [outcome.message, outcome.width, outcome.height],
    [undefined, expected.width, expected.height],
    name,
  );
  assert.ok(correlation(outcome.data, picture) >= minCorrelation, name);
  assert.ok(new Set(outcome.data).size >= minLevels, name);
}
