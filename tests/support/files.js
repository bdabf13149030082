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

/** Files that independent programs wrote, with the values that went in: see fixtures/kinds/make.py. */
export const kinds = JSON.parse(fixture("../kinds/expected.json"));

/** Checks what came of reading the file `name` of those in colour: its pages, or `{ message }`. */
export function checkKind(name, outcome) {
  const { refuse, pages, values, tolerance = 0, axes, profileBytes } = kinds.files[name];
  if (refuse) return assert.ok(outcome.message.includes(refuse), `${name}: ${outcome.message}`);
  assert.deepEqual([outcome.message, outcome.length], [undefined, pages], name);
  const { width, height, channels, data, metadata } = outcome.at(-1);
  assert.deepEqual(
    [width, height, channels, metadata?.axes, metadata?.profile?.length],
    [21, 19, values[0].length, axes, profileBytes],
    name,
  );
  kinds.probes.forEach(([x, y], probe) =>
    values[probe].forEach((value, channel) => {
      const found = data[(y * width + x) * channels + channel];
      const isRight = value === null ? Number.isNaN(found) : Math.abs(found - value) <= tolerance;
      assert.ok(isRight, `${name} has ${found} for ${value} at ${x}, ${y}, channel ${channel}`);
    }),
  );
}
