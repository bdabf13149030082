// Mutated links and files, through the readers and on into the engine. FUZZ_SEED picks other mutations.
// Each must open and run, or be refused with an error of ours. A TypeError or a trap would be a bug.

import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync, inflateSync } from "node:zlib";
import { createRace, init } from "../../dist/index.js";
import { codeIn, withoutRacers } from "../../www/formats/config.js";
import { readFile } from "../../www/formats/file.js";
import { readLink } from "../../www/formats/link.js";
import { fixture } from "../support/formats.js";
import { randoms } from "../support/pictures.js";

await init();
const random = randoms(Number(process.env.FUZZ_SEED ?? 1));
const pick = (list) => list[Math.floor(random() * list.length)];
const ODD = [
  null,
  true,
  0,
  -1,
  0.5,
  7,
  1e9,
  1e308,
  -1e-320,
  "",
  "x",
  "custom",
  "crf",
  "\ud800",
  [],
  [null],
  [[]],
  {},
  { kind: "sgd" },
  { code: "1" },
  { length: 1e9 },
];

/** Replaces, removes or adds one member, at any depth. */
function mutateValue(json) {
  const whole = JSON.parse(json);
  let [holder, key] = [whole, pick(Object.keys(whole))];
  while (holder[key] instanceof Object && Object.keys(holder[key]).length > 0 && random() < 0.8)
    [holder, key] = [holder[key], pick(Object.keys(holder[key]))];
  if (random() < 0.15) delete holder[key];
  else
    holder[random() < 0.1 ? pick(["constructor", "code", "data", "toJSON"]) : key] = structuredClone(
      pick(ODD),
    );
  return JSON.stringify(whole);
}

/** Replaces a few characters, or cuts the text short. */
function mutateText(text) {
  const at = Math.floor(random() * text.length);
  return (
    text.slice(0, at) +
    pick(["", "0", "e9", '"', "%", "[", "-", "\0", "😀"]) +
    (random() < 0.1 ? "" : text.slice(at + pick([0, 1, 5])))
  );
}

async function fuzz(count, mutate, read) {
  let opened = 0;
  for (let turn = 0; turn < count; turn++) {
    const input = mutate();
    try {
      const { config } = await read(input);
      // This is what "Go on without it" does.
      const safe =
        codeIn(config).length > 0 ? withoutRacers(config, (racer) => racer.kind === "custom") : config;
      if (codeIn(safe).length > 0) continue;
      const race = createRace(safe);
      race.step(3);
      assert.ok(race.runs.flatMap(({ params }) => params).every(Number.isFinite));
      race.free();
      opened++;
    } catch (error) {
      const isOurs = (error) => error.constructor === Error;
      assert.ok(
        isOurs(error) && !/Cannot read prop|is not a function/.test(error.message),
        `${error.stack}\n${input.slice(-900)}`,
      );
    }
  }
  assert.ok(opened > count / 100, `only ${opened} opened, so the engine was hardly reached`);
}

test("links", async () => {
  const data = fixture("link.txt").replace("#config=", "");
  const json = String(inflateSync(Buffer.from(data.slice(2), "base64url")));
  const pack = (json) => `1.${deflateSync(json).toString("base64url")}`;
  const mutations = [
    () => mutateText(data),
    () => pack(mutateText(json)),
    () => pack(mutateValue(json)),
    () => pack(mutateValue(mutateValue(json))),
  ];
  await fuzz(20_000, () => pick(mutations)(), readLink);
});

test("files", async () => {
  const json = fixture("experiment.json");
  const mutations = [() => mutateText(json), () => mutateValue(json), () => mutateValue(mutateValue(json))];
  await fuzz(
    20_000,
    () => pick(mutations)(),
    (text) => readFile(new Blob([text])),
  );
});
