// Races that are never freed. This takes about 3 GB.

import assert from "node:assert/strict";
import { test } from "node:test";
import { init } from "../../dist/index.js";
import { raceOn, saying } from "../support/races.js";

await init();

test("running out of memory is an error that names it, and freeing a race cures it", () => {
  const image = {
    width: 2048,
    height: 2048,
    data: Uint8Array.from({ length: 2048 ** 2 }, (_, at) => at % 251),
  };
  const another = () =>
    raceOn({ kind: "registration", images: { fixed: image, moving: image }, smoothing: 0 }, "sgd");
  const races = [];
  assert.throws(
    () => {
      for (;;) races.push(another());
    },
    saying("out of memory", "free()"),
  );
  races.pop().free();
  another().step(10);
});
